/** The changes to a file's text. All that no splice covers stays, byte for byte. */
import { countUpTo, marginAt } from "../../text/positions";
import type { Item, Outline, Range } from "../item";
import { Unmergeable } from "./unmergeable";

export interface Splice extends Range {
  text: string;
}

export function spliced(text: string, splices: readonly Splice[]): string {
  const parts: string[] = [];
  let at = 0;
  // At one offset, insertions come before a replacement, and in the order in which they were made.
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (splice.start < at) throw new Unmergeable("it changes the same code twice. Give each definition once");
    parts.push(text.slice(at, splice.start), splice.text);
    at = splice.end;
  }
  return parts.join("") + text.slice(at);
}

export const insertion = (at: number, text: string): Splice => ({ start: at, end: at, text });

/** What follows an item on its line and belongs to it. */
export interface Tail {
  /** A comma, a semicolon or a label's colon, with the offset after it. */
  mark: string;
  afterMark: number;
  comment?: Range;
  end: number;
  /** Nothing else follows on the line. */
  endsLine: boolean;
}

const NEAR = 200;

export function tailOf({ text, comments }: Outline, { end }: Item): Tail {
  const [marked = "", mark = ""] = /^[ \t]*([,;:])/.exec(text.slice(end, end + NEAR)) ?? [];
  const afterMark = end + marked.length;
  const skipSpace = (offset: number): number =>
    offset + (/^[ \t]*/.exec(text.slice(offset, offset + NEAR))?.[0].length ?? 0);
  const isLineEnd = (offset: number): boolean => (text[skipSpace(offset)] ?? "\n") === "\n";
  const next = comments[countUpTo(comments, afterMark - 1, ({ start }) => start)];
  const comment = next?.start === skipSpace(afterMark) && isLineEnd(next.end) ? next : undefined;
  const last = comment?.end ?? afterMark;
  return { mark, afterMark, comment, end: isLineEnd(last) ? skipSpace(last) : last, endsLine: isLineEnd(last) };
}

/** Takes out a run of neighbours with their comments, and the gap on one side of them. */
export function removal(file: Outline, first: Item, last: Item, previous?: Item): Splice[] {
  const { text } = file;
  const tail = tailOf(file, last);
  const margin = marginAt(text, first.lead);
  // The last member of a list has no comma, so the one that becomes the last must lose its own.
  const before = previous && !tail.mark && last.parent?.separator ? tailOf(file, previous) : undefined;
  const comma = previous && before?.mark ? [{ start: previous.end, end: before.afterMark, text: "" }] : [];
  if (margin === undefined || !tail.endsLine) {
    const start = before?.end ?? first.lead;
    return [...comma, { start, end: tail.end + Number(text[tail.end] === " " && !before), text: "" }];
  }
  let [start, end] = [first.lead - margin.length, Math.min(text.length, tail.end + 1)];
  const gapAbove = (): boolean => text[start - 1] === "\n" && text[start - 2] === "\n";
  if (gapAbove() && previous) while (gapAbove()) start--;
  else if (!previous) while (text[end] === "\n") end++;
  return [...comma, { start, end, text: "" }];
}
