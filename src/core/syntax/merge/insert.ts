/** Adds a block's new items to a scope of the file, laid out as that scope is. */
import { marginAt } from "../../text/positions";
import { type Item, isCallable, textOf } from "../item";
import { countsOf, tokensOf } from "./likeness";
import type { Replacer } from "./replace";
import { marginOf, preferring, type Sides } from "./sides";
import { insertion, type Splice, tailOf } from "./splices";

export type Position = { before: Item } | { after: Item };

/** What must stay at the top of a file. */
export const PREAMBLE = /^(r?["']|package\b|namespace\b|<\?php|declare\(|#pragma|#!|@file:)/;
const EXPORTS = /^(module\.exports|exports\.|export [{d(]|__all__)/;

/** Where an item goes when no neighbour in the block says. `siblings` is not empty. */
export function usualPosition({ file, block, language }: Sides, next: Item, all: Item[]): Position {
  const siblings = preferring(all, ({ isConditional }) => !isConditional);
  const last = siblings.at(-1) as Item;
  if (language.isData || !next.name || last.parent?.separator || EXPORTS.test(next.name)) return { after: last };
  const isAhead = (item: Item): boolean => item.kind === "import" || (!item.name && PREAMBLE.test(textOf(file, item)));
  if (isCallable(next)) {
    // What follows such a label could not be called from outside.
    const label = siblings.findIndex((item) => /^(private|protected)$/.test(textOf(file, item)));
    const lastPublic = siblings.slice(0, Math.max(label, 0)).findLast(isCallable);
    if (label >= 0 && !lastPublic && language.name === "ruby") return { before: siblings[label] as Item };
    const peer =
      lastPublic ??
      siblings.findLast(isCallable) ??
      (last.parent ? last : siblings.findLast((item) => isAhead(item) || (item.name && !EXPORTS.test(item.name))));
    return peer ? { after: peer } : { before: siblings[0] as Item };
  }
  // A value comes before the functions that may read it, and after all that it reads.
  const words = new Set(tokensOf(textOf(block, next)));
  const firstCallable = siblings.findIndex(isCallable);
  const peer = siblings.findLast(
    (item, index) =>
      isAhead(item) ||
      words.has(item.name) ||
      (item.kind === "value" && !EXPORTS.test(item.name) && (firstCallable < 0 || index < firstCallable)),
  );
  return peer ? { after: peer } : { before: siblings[0] as Item };
}

/** The most common indentation among `siblings`, since one of them may be out of line. */
export function usualMargin({ file }: Sides, siblings: Item[]): string {
  const counts = countsOf(siblings.filter(({ name }) => name).map((item) => marginOf(file, item)));
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? marginOf(file, siblings[0] as Item);
}

/** `news` follow each other in the block, and go to one position. */
export function insertions(
  sides: Sides,
  replacer: Replacer,
  news: Item[],
  position: Position,
  margin: string,
): Splice[] {
  const { file, block } = sides;
  const isBefore = "before" in position;
  const neighbour = isBefore ? position.before : position.after;
  const separator = neighbour.parent?.separator ?? "";
  const tail = tailOf(file, neighbour);
  const isInline = isBefore ? marginAt(file.text, neighbour.lead) === undefined : !tail.endsLine;

  const textFor = (next: Item, isFollowed: boolean): string => {
    const own = tailOf(block, next);
    const code = replacer.reindenter.moved(next, marginOf(block, next), margin);
    const mark = separator ? (isFollowed ? separator : "") : own.mark;
    return isInline
      ? code + mark
      : replacer.commentOf(next, margin) + code + mark + (own.comment ? block.text.slice(own.afterMark, own.end) : "");
  };
  const gapBetween = (above: Item, below: Item): string => {
    if (isInline) return " ";
    const isSpaced =
      !separator &&
      [above, below].some((item) => isCallable(item) || (item.kind === "import" && sides.language.name !== "css"));
    const blanks = !isSpaced
      ? 0
      : sides.language.name === "python" && !margin && [above, below].some(isCallable)
        ? 2
        : 1;
    return `${"\n".repeat(blanks + 1)}${margin}`;
  };

  if (isBefore) {
    const text = news.map((next, index) => textFor(next, true) + gapBetween(next, news[index + 1] ?? neighbour));
    // A comment at the very top is the file's own heading.
    return [insertion(neighbour.lead || neighbour.start, text.join(""))];
  }
  const text = news.map(
    (next, index) =>
      gapBetween(news[index - 1] ?? neighbour, next) + textFor(next, index < news.length - 1 || tail.mark !== ""),
  );
  return [
    ...(separator && !tail.mark ? [insertion(neighbour.end, separator)] : []),
    insertion(tail.end, text.join("")),
  ];
}
