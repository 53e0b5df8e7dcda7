/** Jupyter notebooks as the model reads them: each cell's source, and the start of its text output. */
import { ellipsis, isRecord, parseJson } from "../util";

const OUTPUT_LINES = 10;
const OUTPUT_LINE_CHARACTERS = 200;
const CELL_TYPES = ["code", "markdown", "raw"];

export interface Cell {
  type: string;
  source: string;
  /** As they are shown. */
  outputLines: string[];
}

export const isNotebook = (path: string): boolean => /\.ipynb$/i.test(path);

/** The format allows a text as one string or as a list of its lines. */
function joined(text: unknown): string | undefined {
  const parts = [text].flat();
  return parts.every((part) => typeof part === "string") ? parts.join("") : undefined;
}

/** The cells, or why the text is no notebook. */
export function cellsOf(text: string): Cell[] | string {
  const notebook = parseJson(text);
  if (!isRecord(notebook)) return "it is not a JSON object";
  if (!Array.isArray(notebook.cells)) return 'it has no list "cells"';
  const cells: Cell[] = [];
  for (const cell of notebook.cells) {
    const { cell_type: type, source: written, outputs = [] } = isRecord(cell) ? cell : {};
    const source = joined(written);
    if (!CELL_TYPES.includes(String(type)) || source === undefined || !Array.isArray(outputs))
      return `cell ${cells.length + 1} needs a "cell_type" (${CELL_TYPES.join(", ")}) and a "source"`;
    cells.push({ type: String(type), source, outputLines: linesOfOutputs(outputs) });
  }
  return cells;
}

function linesOfOutputs(outputs: unknown[]): string[] {
  const lines = outputs.filter(isRecord).flatMap(({ text, data, ename, evalue }) => {
    if (ename) return `${ename}: ${evalue}`.split(/\r\n?|\n/);
    const forms = isRecord(data) ? data : {};
    const image = Object.keys(forms).find((type) => type.startsWith("image/"));
    const plain = image ? undefined : joined(text ?? forms["text/plain"]);
    return plain?.trimEnd().split(/\r\n?|\n/) ?? `[${image ?? Object.keys(forms)[0] ?? "output"}, not shown]`;
  });
  const more = lines.length > OUTPUT_LINES ? [`[${lines.length - OUTPUT_LINES} more lines]`] : [];
  return [...lines.slice(0, OUTPUT_LINES), ...more].map((line) => `#> ${ellipsis(line, OUTPUT_LINE_CHARACTERS)}`);
}

/** A notebook as its cells. Any other file, and a notebook that is broken, as it is. */
export function readableText(path: string, text: string): string {
  const cells = isNotebook(path) ? cellsOf(text) : "";
  if (typeof cells === "string" || !cells.length) return text;
  return cells
    .flatMap(({ type, source, outputLines }, index) => [`# %% cell ${index + 1} (${type})`, source, ...outputLines])
    .join("\n");
}
