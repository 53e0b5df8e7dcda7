/** Edits the source of a notebook's cells, and leaves every other byte of its JSON alone. */
import { findNodeAtLocation, parseTree } from "jsonc-parser";
import { followLineEnds, withLf } from "./line-ends";
import { type Replaced, replaceIn } from "./matching";
import { type Cell, cellsOf, readableText } from "./notebook";
import { applyHunksTo } from "./patch";
import { refusePlaceholder } from "./placeholder";

type Hunks = Parameters<typeof applyHunksTo>[1];

/** Private-use characters stand around the lines between two sources, so that lines count as they do in a read. */
const [GAP_START, GAP_END] = ["\ue000", "\ue001"];
const GAP = new RegExp(`${GAP_START}\\n*${GAP_END}`);
const MARKS = new RegExp(`[${GAP_START}${GAP_END}]+`, "g");

const CELL_LINE = /^# %% cell \d+ \(\w+\)\r?$/m;
const NO_NEW_CELLS =
  'Nothing was changed: a "# %% cell" line only shows where a cell starts. To add or remove a cell, change the JSON.';

/** Like `applyHunksTo`, on the text that a read shows. Hunks that fit only the JSON are applied to that. */
export function patchCells(path: string, text: string, hunks: Hunks): ReturnType<typeof applyHunksTo> {
  const cells = cellsOf(text);
  if (typeof cells === "string" || !cells.length) return applyHunksTo(text, hunks);
  const patched = applyHunksTo(`${withLf(readableText(path, text))}\n`, hunks);
  if ("miss" in patched) {
    const inJson = applyHunksTo(text, hunks);
    return "miss" in inJson ? patched : inJson;
  }
  const [lead, ...parts] = patched.text.split(CELL_LINE);
  if (lead || parts.length !== cells.length) throw new Error(NO_NEW_CELLS);
  const sources: string[] = [];
  for (const [index, part] of parts.entries()) {
    const end = ["", ...(cells[index]?.outputLines ?? []), ""].join("\n");
    if (!part.endsWith(end))
      return { miss: 'the "#>" lines are output. They cannot be changed, and no code follows them.' };
    sources.push(part.slice(1, -end.length));
  }
  return { ...patched, text: withSources(text, cells, sources) };
}

/** Like `replaceIn`, on the sources. Text that only the JSON holds, such as a kernel's name, is replaced there. */
export function replaceInCells(text: string, target: string, replacement: string, all: boolean): Replaced {
  const cells = cellsOf(text);
  if (typeof cells === "string") return replaceIn(text, target, replacement, all);
  const sources = cells.map(({ source }, index) => {
    const outputs = "\n".repeat(cells[index - 1]?.outputLines.length ?? 0);
    return `${GAP_START}${outputs}${GAP_END}\n${withLf(source)}\n`;
  });
  const replaced = replaceIn(sources.join(""), target, replacement, all);
  if ("miss" in replaced) {
    const isJson = /"\s*[:,\]}]/.test(target) && text.includes(target);
    if (isJson && !cells.some(({ source }) => source.includes(target)))
      return replaceIn(text, target, replacement, all);
    const miss = replaced.miss.replace(MARKS, "(between cells)");
    return {
      miss: `${miss}\nIn a notebook, old_string is text from one cell's source, without "# %%" and "#>" lines.`,
    };
  }
  const [lead, ...parts] = replaced.text.split(GAP);
  if (lead || parts.length !== cells.length) return { miss: "an edit must stay within one cell." };
  const next = parts.map((part) => part.replace(/^\n/, "").replace(/\n$/, ""));
  return { ...replaced, text: withSources(text, cells, next) };
}

/** Each changed source is written in the form that it had: one string or a list, with its spacing and its escapes. */
export function withSources(text: string, cells: Cell[], sources: string[]): string {
  const tree = parseTree(text);
  let result = text;
  for (const [index, next] of [...sources.entries()].reverse()) {
    const old = cells[index]?.source ?? "";
    const source = followLineEnds(old, withLf(next));
    const node = tree && source !== old && findNodeAtLocation(tree, ["cells", index, "source"]);
    if (!node) continue;
    refusePlaceholder(old, source);
    if (CELL_LINE.test(source) && !CELL_LINE.test(old)) throw new Error(NO_NEW_CELLS);
    const slice = ({ offset, length }: typeof node): string => text.slice(offset, offset + length);
    const items = node.children ?? [];
    const spellings = new Map(items.map((item) => [item.value, slice(item)]));
    const lines = source.match(/[^\n]*\n|[^\n]+/g) ?? [];
    const [, opening = "", closing = ""] = /^\[(\s*)[\s\S]*?(\s*)\]$/.exec(slice(node)) ?? [];
    const list = lines.map((line) => spellings.get(line) ?? JSON.stringify(line)).join(`,${opening}`);
    const written = node.type === "string" ? JSON.stringify(source) : list ? `[${opening}${list}${closing}]` : "[]";
    result = result.slice(0, node.offset) + written + result.slice(node.offset + node.length);
  }
  return result;
}
