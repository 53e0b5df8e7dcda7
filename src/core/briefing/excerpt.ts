/** The lines of one file that a briefing shows. */

import { estimateTokens } from "../context/tokens";
import type { LineRange, ShownLines } from "../log/events";
import { lengthOf, type Piece, type Source } from "../project/pieces";
import { ellipsis } from "../util";

/** A longer file is shown by its pieces, where the task points at any. */
export const SHORT_FILE_LINES = 120;
const MAX_LINE_LENGTH = 400;
/** A longer list of line numbers costs as much to read as a function. */
const MAX_NUMBERED_RUNS = 6;
/** A comment or docstring of up to so many lines is always shown. */
const SHORT_COMMENT_LINES = 3;

/** Which long comments are shown: all, those inside a definition, or none. */
export type Comments = "all" | "inner" | "none";

export class Excerpt {
  /** Each line that is shown, with the rank of the lead that brought it. A line that only gives context has none. */
  private readonly shown = new Map<number, number | undefined>();
  /** Lines inside a shown definition that are left out without leaving a gap. */
  private readonly skipped = new Set<number>();

  constructor(readonly source: Source) {}

  get isEmpty(): boolean {
    return !this.shown.size;
  }

  get whole(): LineRange {
    return { first: 1, last: this.source.lines.length };
  }

  /** The tokens that showing these lines would add. */
  costOf(ranges: LineRange[]): number {
    const fresh = this.numbersIn(ranges).filter((line) => !this.shown.has(line));
    return fresh.length ? estimateTokens(`${fresh.map((line) => this.lineAt(line)).join("\n")}\n`) : 0;
  }

  add(ranges: LineRange[], rank?: number): void {
    for (const line of this.numbersIn(ranges)) this.shown.set(line, this.shown.get(line) ?? rank);
  }

  skip(range: LineRange): void {
    for (const line of this.numbersIn([range])) this.skipped.add(line);
  }

  /** `remark` says which lines these are, unless they are all. */
  render(): { text: string; remark?: string; shown: ShownLines[] } {
    const { lines } = this.source;
    const numbers = [...this.shown.keys()].sort((a, b) => a - b);
    const isBlank = (first: number, last: number): boolean => !lines.slice(first - 1, last).some((line) => line.trim());
    const runs = runsOf(numbers, (run, line) => isBlank(run.last + 1, line - 1));
    const shown = runsOf(
      numbers,
      (run, line) => run.last + 1 === line && this.shown.get(run.last) === this.shown.get(line),
    );
    const ranked = shown.map((run) => ({ ...run, rank: this.shown.get(run.first) }));
    const [only, second] = runs;
    if (only && !second && isBlank(1, only.first - 1) && isBlank(only.last + 1, lines.length))
      return { text: this.textOf(this.whole), shown: ranked };
    const text = runs.map((run, at) => (at && !this.skipped.has(run.first - 1) ? "\n" : "") + this.textOf(run));
    const labels = runs.map(({ first, last }) => (last > first ? `${first}-${last}` : String(last)));
    const which = runs.length > MAX_NUMBERED_RUNS ? "some lines" : `lines ${labels.join(", ")}`;
    return { text: text.join("\n"), remark: `only ${which} of ${lines.length}`, shown: ranked };
  }

  private textOf(range: LineRange): string {
    return this.numbersIn([range])
      .map((line) => this.lineAt(line))
      .join("\n");
  }

  /** A short file is rewritten whole, so none of its lines may be cut. */
  private lineAt(line: number): string {
    const text = this.source.lines[line - 1] ?? "";
    return this.source.lines.length > SHORT_FILE_LINES ? ellipsis(text, MAX_LINE_LENGTH) : text;
  }

  private numbersIn(ranges: LineRange[]): number[] {
    const numbers = ranges.flatMap((range) => Array.from({ length: lengthOf(range) }, (_, at) => range.first + at));
    return [...new Set(numbers)].filter((line) => line >= 1 && line <= this.source.lines.length);
  }
}

function runsOf(numbers: number[], continues: (run: LineRange, line: number) => boolean): LineRange[] {
  const runs: LineRange[] = [];
  for (const line of numbers) {
    const run = runs.at(-1);
    if (run && continues(run, line)) run.last = line;
    else runs.push({ first: line, last: line });
  }
  return runs;
}

/** A piece's own lines, the comment above it, and the docstring that is left out of it, if any. */
export function partsOf(
  piece: Piece,
  comments: Comments,
): { code: LineRange[]; above: LineRange[]; skipped?: LineRange } {
  const { lead, first, last, docstring } = piece;
  const comment = { first: lead, last: first - 1 };
  const above = comments === "all" || lengthOf(comment) <= SHORT_COMMENT_LINES ? [comment] : [];
  if (comments !== "none" || !docstring || lengthOf(docstring) <= SHORT_COMMENT_LINES || docstring.first === first)
    return { code: [{ first, last }], above };
  const code = [
    { first, last: docstring.first - 1 },
    { first: docstring.last + 1, last },
  ];
  return { code, above, skipped: docstring };
}
