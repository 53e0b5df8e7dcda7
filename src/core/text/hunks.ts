import { sum } from "../util";
import { commonLines, type Pair } from "./diff";

/** Replaces `removed` lines from line `start` (from 0) by `added`. Lines keep their line ends. */
export interface Hunk {
  start: number;
  removed: string[];
  added: string[];
}

export function splitLines(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
}

export function hunksBetween(before: string, after: string): Hunk[] {
  return hunksOfArrays(splitLines(before), splitLines(after));
}

export function hunksOfArrays(old: string[], next: string[]): Hunk[] {
  let head = 0;
  while (head < old.length && old[head] === next[head]) head++;
  let tail = 0;
  while (tail < Math.min(old.length, next.length) - head && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const [removed, added] = [old.slice(head, old.length - tail), next.slice(head, next.length - tail)];
  const end: Pair = [removed.length, added.length];
  const hunks: Hunk[] = [];
  let [i, j] = [0, 0];
  for (const [x, y] of [...commonLines(removed, added), end]) {
    if (x > i || y > j) hunks.push({ start: head + i, removed: removed.slice(i, x), added: added.slice(j, y) });
    [i, j] = [x + 1, y + 1];
  }
  return hunks;
}

/** `hunks` must be in order, and not overlap. */
export function applyHunks(before: string, hunks: readonly Hunk[]): string {
  const lines = splitLines(before);
  let text = "";
  let line = 0;
  for (const hunk of hunks) {
    text += lines.slice(line, hunk.start).join("") + hunk.added.join("");
    line = hunk.start + hunk.removed.length;
  }
  return text + lines.slice(line).join("");
}

export function countChanges(hunks: readonly Hunk[]): { added: number; removed: number } {
  return { added: sum(hunks.map((hunk) => hunk.added.length)), removed: sum(hunks.map((hunk) => hunk.removed.length)) };
}

export function formatHunks(hunks: readonly Hunk[]): string {
  const marked = (sign: string, lines: string[]): string[] => lines.map((line) => sign + line.replace(/[\r\n]+$/, ""));
  return hunks
    .flatMap(({ start, removed, added }) => [`@@ line ${start + 1}`, ...marked("- ", removed), ...marked("+ ", added)])
    .join("\n");
}

/** Makes `base` -> `ours` on top of `theirs`, which also came from `base`. Undefined where the two changes collide. */
export function merge(base: string, ours: string, theirs: string): string | undefined {
  const mine = hunksBetween(base, ours);
  const known = new Set(mine.map((hunk) => JSON.stringify(hunk)));
  const others = hunksBetween(base, theirs).filter((hunk) => !known.has(JSON.stringify(hunk)));
  const all = [...mine, ...others].sort((a, b) => a.start - b.start);
  const collides = all.some((hunk, index) => {
    const previous = all[index - 1];
    if (!previous) return false;
    const joinsLines = !/(^|[\r\n])$/.test(previous.added.at(-1) ?? "");
    return hunk.start === previous.start || hunk.start < previous.start + previous.removed.length || joinsLines;
  });
  return collides ? undefined : applyHunks(base, all);
}
