/**
 * What a block leaves out stays. It goes only where the block repeats all the rest, the task names it, and keeping it
 * would leave the block with no effect, or one function under two names.
 */
import { type Item, shortName, textOf } from "../item";
import { tokensOf } from "./likeness";
import type { Pairs } from "./pairing";
import { groupBy, type Sides } from "./sides";

/** Whether the task has this word. It is all that a merge may know of the task. */
export type Mentions = (word: string) => boolean;

const isNamed = (item: Item, mentions: Mentions): boolean =>
  mentions(item.name.endsWith(")") ? item.name.replace(/^.*?\(|\)$/g, "") : shortName(item).replace(/^\[+|\]+$/g, ""));

/** Pairs each definition that is left out with the one that is the same under a new name. Empty unless all have one. */
export function renamedIn({ file, block }: Sides, leftOut: Item[], added: Item[], mentions: Mentions): Pairs {
  const olds = leftOut.filter(({ name }) => name);
  const news = added.filter(({ name }) => name);
  if (!olds.length || !news.length || !olds.every((old) => isNamed(old, mentions))) return new Map();
  const names = new Set([...olds, ...news].map(shortName));
  const formOf = (text: string): string =>
    tokensOf(text)
      .map((token) => (names.has(token) ? "" : token))
      .join(" ");
  const byForm = groupBy(news, (next) => formOf(block.text.slice(next.head, next.end)));
  const pairs: Pairs = new Map();
  for (const old of olds) {
    const next = byForm.get(formOf(file.text.slice(old.head, old.end)))?.shift();
    if (!next) return new Map();
    pairs.set(next, old);
  }
  return pairs;
}

export function leftOutToRemove(
  { file, block, language }: Sides,
  leftOut: Item[],
  mentions: Mentions,
  hasNoEffect: boolean,
): Item[] {
  const named = leftOut.filter(({ name }) => name);
  if (!named.every((old) => isNamed(old, mentions))) return [];
  // It has moved to the module that the block imports it from.
  const imported = block.items.flatMap(({ imported }) => imported?.names ?? []);
  const moved = named.filter(({ name }) => imported.includes(name));
  if (!hasNoEffect || moved.length) return moved.length === named.length ? moved : [];
  const used = new Set(language.isData ? [] : tokensOf(block.text));
  if (named.length) return named.some((old) => used.has(shortName(old))) ? [] : named;
  const namesAny = (old: Item): boolean =>
    tokensOf(textOf(file, old)).some((word) => word.length > 2 && !used.has(word) && mentions(word));
  return leftOut.every(namesAny) ? leftOut : [];
}
