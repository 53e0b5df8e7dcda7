import { distance } from "fastest-levenshtein";

const COMPARED_CHARACTERS = 2000;

export function withoutSpacing(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

/** From 0, nothing in common, to 1, the same apart from spacing. */
export function similarity(a: string, b: string): number {
  const [left = "", right = ""] = [a, b].map((text) => withoutSpacing(text).slice(0, COMPARED_CHARACTERS));
  return 1 - distance(left, right) / Math.max(1, left.length, right.length);
}

/** The candidate whose text is most like `text`, if any reaches `least`. */
export function mostLike<Item>(
  text: string,
  candidates: readonly Item[],
  textOf: (item: Item) => string,
  least = 0,
): Item | undefined {
  const scored = candidates.map((item) => ({ item, score: similarity(text, textOf(item)) }));
  return scored.filter(({ score }) => score >= least).sort((a, b) => b.score - a.score)[0]?.item;
}
