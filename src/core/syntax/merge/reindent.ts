/** Moves a block's text to the indentation of its place in the file. */
import { countUpTo, indentOf } from "../../text/positions";
import { definitionsOf, type Range, textOf } from "../item";
import type { Sides } from "./sides";

export class Reindenter {
  private readonly docstrings: Set<number>;
  /** One level of the block's indentation, and of the file's, where only one of them is a tab. */
  private readonly steps?: [from: string, to: string];

  constructor(private readonly sides: Sides) {
    this.docstrings = new Set(definitionsOf(sides.block).flatMap(({ doc }) => doc?.start ?? []));
    const [from, to] = [stepOf(sides.block.text), stepOf(sides.file.text)];
    if (from && to && (from === "\t") !== (to === "\t")) this.steps = [from, to];
  }

  /** The range's first line has no indentation of its own. `replaced` is the file's text that it stands in for. */
  moved(range: Range, from: string, to: string, replaced = ""): string {
    const text = textOf(this.sides.block, range);
    if (from === to && !this.steps) return text;
    const known = new Set(replaced.split("\n").slice(1));
    let offset = range.start;
    const lines = text.split("\n").map((line, index) => {
      const string = this.stringAround(offset);
      offset += line.length + 1;
      if (!index || !line.trim() || !line.startsWith(from)) return line;
      const shifted = to + line.slice(from.length);
      if (string)
        return this.movesWithCode(string, from, to, known) && !(known.has(line) && !known.has(shifted))
          ? shifted
          : line;
      // A preprocessor's directives stand at the margin, however deep the code around them is.
      if (/^#\s*(if|el|endif|pragma|define)/.test(line) && this.sides.language.name !== "python") return line;
      return to + this.converted(line.slice(from.length));
    });
    return lines.join("\n");
  }

  /** A string's indentation is part of its value, so it moves only if it is prose, or the file shows that it was moved. */
  private movesWithCode(string: Range, from: string, to: string, known: Set<string>): boolean {
    const lines = (): string[] => textOf(this.sides.block, string).split("\n").slice(1);
    return (
      this.docstrings.has(string.start) ||
      lines().some((line) => line.trim() && known.has(to + line.slice(from.length)))
    );
  }

  private stringAround(offset: number): Range | undefined {
    const { strings } = this.sides.block;
    const string = strings[countUpTo(strings, offset - 1, ({ start }) => start) - 1];
    return string && offset < string.end ? string : undefined;
  }

  private converted(line: string): string {
    const { steps } = this;
    return steps ? line.replace(/^[ \t]+/, (space) => space.replaceAll(...steps)) : line;
  }
}

/** Undefined for a text that has no indentation, or both kinds. */
function stepOf(text: string): string | undefined {
  const indents = [...new Set((text.match(/^[ \t]+[^\s*]/gm) ?? []).map(indentOf))].sort((a, b) => a.length - b.length);
  const tabbed = indents.filter((indent) => indent.startsWith("\t")).length;
  if (tabbed) return tabbed === indents.length ? "\t" : undefined;
  return indents[0];
}
