/** Compares texts by their words and signs, in time that grows with their length. */

export const tokensOf = (text: string): string[] => text.match(/[\p{L}\p{N}_$]+|\S/gu) ?? [];

export function countsOf<Value>(values: readonly Value[]): Map<Value, number> {
  const counts = new Map<Value, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** What is left of `values` when each of `others` has taken one of its kind away. */
export function minus<Value>(values: readonly Value[], others: readonly Value[]): Value[] {
  const counts = countsOf(others);
  return values.filter((value) => {
    const left = counts.get(value) ?? 0;
    counts.set(value, left - 1);
    return left <= 0;
  });
}

function compare(a: string, b: string): { distance: number; likeness: number } {
  const [left, right] = [tokensOf(a), tokensOf(b)];
  const distance = minus(left, right).length + minus(right, left).length;
  return { distance, likeness: 1 - distance / Math.max(1, left.length + right.length) };
}

/** From 0, nothing in common, to 1. */
export const likeness = (a: string, b: string): number => compare(a, b).likeness;

/** The candidate that `text` is clearly closest to. Undefined when another comes near. */
export function clearlyClosest<Item>(
  text: string,
  candidates: readonly Item[],
  textOf: (item: Item) => string,
): Item | undefined {
  const [best, second] = candidates
    .map((item) => ({ item, ...compare(text, textOf(item)) }))
    .sort((a, b) => b.likeness - a.likeness);
  if (!best || !second) return best?.item;
  const isClear = 2 * best.distance < second.distance || best.likeness - second.likeness >= 0.25;
  return isClear && best.likeness >= 0.5 ? best.item : undefined;
}

/** The lines that hold anything, without the space around them. */
export const solidLines = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
