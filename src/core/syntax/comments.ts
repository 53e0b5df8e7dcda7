/** Says which item a comment belongs to, by where it stands. */
import { countUpTo, marginAt } from "../text/positions";
import type { Range } from "./item";

export class Comments {
  readonly all: Range[];

  constructor(
    private readonly text: string,
    ranges: Range[],
  ) {
    // Some grammars count the line's end as part of a comment.
    this.all = ranges.map(({ start, end }) => ({ start, end: this.trimmed(start, end) }));
  }

  /** Where the comments directly above `offset` begin. */
  leadOf(offset: number): number {
    let lead = offset;
    for (let index = this.countBefore(offset) - 1; index >= 0; index--) {
      const { start, end } = this.all[index] as Range;
      const isAdjacent = lead - end < 200 && /^[ \t]*\n?[ \t]*$/.test(this.text.slice(end, lead));
      const isOfFile = /^(#!|\/\/!|\/\*!|#.*coding[:=])/.test(this.text.slice(start, Math.min(end, start + 40)));
      if (!isAdjacent || isOfFile || marginAt(this.text, start) === undefined) break;
      lead = start;
    }
    return lead;
  }

  /**
   * A node that ends by indentation also takes the blank lines after it, and the comments of what follows.
   * A one-liner may take the remark on its line.
   */
  endOfCode(start: number, nodeEnd: number): number {
    let end = this.trimmed(start, nodeEnd);
    for (let index = this.countBefore(end) - 1; this.all[index]?.end === end; index--) {
      const comment = this.all[index] as Range;
      const margin = marginAt(this.text, comment.start);
      const isInside =
        margin === undefined
          ? this.text.lastIndexOf("\n", comment.start) >= start
          : margin.length > (marginAt(this.text, start)?.length ?? 0);
      if (isInside || comment.start <= start) break;
      end = this.trimmed(start, comment.start);
    }
    return end;
  }

  private countBefore(offset: number): number {
    return countUpTo(this.all, offset - 1, ({ start }) => start);
  }

  private trimmed(start: number, end: number): number {
    let at = end;
    while (at > start && /\s/.test(this.text[at - 1] ?? "")) at--;
    return at;
  }
}
