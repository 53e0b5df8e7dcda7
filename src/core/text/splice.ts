/** Replaces a file's lines from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  lines: string[];
}

export function spliced(lines: readonly string[], splices: readonly Splice[]): string[] {
  const parts: string[][] = [];
  let at = 0;
  // At one line, insertions come before a replacement, and in the order in which they were made.
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    parts.push(lines.slice(at, Math.max(at, splice.start)), splice.lines);
    at = Math.max(at, splice.end);
  }
  return [...parts, lines.slice(at)].flat();
}
