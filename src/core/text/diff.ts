/** Pairs up the lines that two texts share, in time that grows with their length and not with its square. */
import { diffArrays } from "diff";

/** Positions in the old and the new text. Both rise from one pair to the next. */
export type Pair = [old: number, next: number];

/** The shortest diff costs the square of its length, so it is sought only up to this many differing lines. */
const MAX_EDITS = 500;
/** Two runs of this many lines never differ by more than that. */
const WINDOW = 100;

export function commonLines(old: string[], next: string[]): Pair[] {
  const pairs = shortest(old, next);
  if (pairs) return pairs;
  // Most of a large change is usually lines that the other side lacks, and those can pair with nothing.
  const [inOld, inNext] = [new Set(old), new Set(next)];
  const oldAt = [...old.keys()].filter((index) => inNext.has(old[index] ?? ""));
  const nextAt = [...next.keys()].filter((index) => inOld.has(next[index] ?? ""));
  const [a, b] = [oldAt.map((index) => old[index] ?? ""), nextAt.map((index) => next[index] ?? "")];
  return (shortest(a, b) ?? betweenAnchors(a, b)).map(([i, j]) => [oldAt[i] ?? 0, nextAt[j] ?? 0]);
}

function shortest(old: string[], next: string[]): Pair[] | undefined {
  if (!old.length || !next.length) return [];
  const parts = diffArrays(old, next, { maxEditLength: MAX_EDITS });
  const pairs: Pair[] = [];
  let [i, j] = [0, 0];
  for (const { added, removed, count } of parts ?? []) {
    if (added) j += count;
    else if (removed) i += count;
    else for (let n = 0; n < count; n++) pairs.push([i++, j++]);
  }
  return parts && pairs;
}

/** As in patience diff: lines that occur once on each side fix the alignment, and the rest is compared between them. */
function betweenAnchors(old: string[], next: string[]): Pair[] {
  const pairs: Pair[] = [];
  let [i, j] = [0, 0];
  const end: Pair = [old.length, next.length];
  for (const anchor of [...anchorsOf(old, next), end]) {
    for (const [x, y] of byWindows(old.slice(i, anchor[0]), next.slice(j, anchor[1]))) pairs.push([i + x, j + y]);
    if (anchor !== end) pairs.push(anchor);
    [i, j] = [anchor[0] + 1, anchor[1] + 1];
  }
  return pairs;
}

/** The longest run of such lines that is in the same order on both sides. */
function anchorsOf(old: string[], next: string[]): Pair[] {
  const [inOld, inNext] = [old, next].map((lines) => {
    const positions = new Map<string, number>();
    for (const [index, line] of lines.entries()) positions.set(line, positions.has(line) ? -1 : index);
    return positions;
  });
  type Link = { pair: Pair; previous?: Link };
  /** For each length, the run of that length which ends earliest. */
  const runs: Link[] = [];
  for (const [line, i] of inOld ?? []) {
    const j = inNext?.get(line) ?? -1;
    if (i < 0 || j < 0) continue;
    let [low, high] = [0, runs.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((runs[middle]?.pair[1] ?? 0) < j) low = middle + 1;
      else high = middle;
    }
    runs[low] = { pair: [i, j], previous: runs[low - 1] };
  }
  const anchors: Pair[] = [];
  for (let link = runs.at(-1); link; link = link.previous) anchors.push(link.pair);
  return anchors.reverse();
}

/** Compares a window at a time, and trusts only its first half: the rest may belong with lines beyond it. */
function byWindows(old: string[], next: string[]): Pair[] {
  const pairs: Pair[] = [];
  let [i, j] = [0, 0];
  while (i < old.length && j < next.length) {
    const found = shortest(old.slice(i, i + WINDOW), next.slice(j, j + WINDOW)) ?? [];
    const isLast = i + WINDOW >= old.length && j + WINDOW >= next.length;
    const kept = isLast ? found : found.filter(([x, y], index) => !index || Math.max(x, y) < WINDOW / 2);
    for (const [x, y] of kept) pairs.push([i + x, j + y]);
    const [x, y] = kept.at(-1) ?? [WINDOW - 1, WINDOW - 1];
    [i, j] = [i + x + 1, j + y + 1];
  }
  return pairs;
}
