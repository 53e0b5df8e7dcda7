/** Decides which item of the file each item of a block is a version of. */
import { isPlaceholder } from "../../text/placeholder";
import { withoutSpacing } from "../../text/similarity";
import { type Item, isCallable, type Outline, textOf } from "../item";
import { clearlyClosest, likeness, solidLines } from "./likeness";
import { groupBy, type Sides } from "./sides";
import { GIVE_WHOLE_OR_DIFF, Unmergeable } from "./unmergeable";

/** From an item of the block to the file's. */
export type Pairs = Map<Item, Item>;

/** Comparing statements that have no name takes time by the square of their number. */
const MAX_COMPARISONS = 10_000;
const DOTS_FOR_BODY = /[:{] ?(\.\.\.|…)[ };,]*$/;
const DOTS_FOR_VALUE = /[:=[] ?(["']?)(\.\.\.|…)\1 *([\]},]|$)/;

export const keyOf = ({ name, signature = "", isPrototype }: Item): string =>
  `${name}\0${signature}\0${isPrototype ? ";" : ""}`;

export const plainText = (source: Outline, item: Item): string => withoutSpacing(textOf(source, item));

/** Pairs the items of one scope. A version that the block itself supersedes is taken out of `news`. */
export function pairByName(sides: Sides, olds: Item[], news: Item[]): { pairs: Pairs; superseded: Set<Item> } {
  const { file, block } = sides;
  const pairs: Pairs = new Map();
  const superseded = new Set<Item>();
  const identity =
    (source: Outline) =>
    (item: Item): string =>
      item.name ? keyOf(item) : plainText(source, item);
  const oldGroups = groupBy(olds, identity(file));
  for (const [key, versions] of groupBy(news, identity(block))) {
    const namesakes = oldGroups.get(key) ?? [];
    const [first] = versions;
    if (!first) continue;
    if (namesakes.length === versions.length || !first.name) {
      for (const [index, next] of versions.entries()) if (namesakes[index]) pairs.set(next, namesakes[index]);
    } else if (namesakes.length > 1) pairNamesakes(sides, namesakes, versions, pairs);
    else {
      // A model may quote the old version before it gives the new one.
      const repeats = first.kind === "function" && !first.isPrototype && !first.isConditional && !first.mayRepeat;
      if (repeats) for (const next of versions.slice(0, -1)) superseded.add(next);
      if (namesakes[0]) pairs.set((repeats && versions.at(-1)) || first, namesakes[0]);
    }
  }
  return { pairs, superseded };
}

function pairNamesakes(sides: Sides, namesakes: Item[], versions: Item[], pairs: Pairs): void {
  const free = new Set(namesakes);
  const byText = groupBy(namesakes, (old) => plainText(sides.file, old));
  for (const next of versions) {
    const same = byText.get(plainText(sides.block, next))?.shift();
    if (same && free.delete(same)) pairs.set(next, same);
  }
  for (const next of versions.filter((each) => !pairs.has(each))) {
    if (!free.size) return;
    const old = closest(sides, next, [...free]);
    if (!old) throw new Unmergeable(`the file defines ${next.name} more than once. Give a diff`);
    free.delete(old);
    pairs.set(next, old);
  }
}

/** Of several namesakes, the one that holds the members which `next` has, or whose text it nearly repeats. */
export function closest({ file, block }: Sides, next: Item, namesakes: Item[]): Item | undefined {
  const names = new Set(next.body ? next.members.flatMap(({ name }) => name || []) : []);
  const holders = namesakes.filter(({ members }) => members.some(({ name }) => names.has(name)));
  // A class or a namespace that is opened several times can take new members in any of its parts.
  if (next.kind === "container" && names.size && !holders.length) return namesakes[0];
  return clearlyClosest(textOf(block, next), holders.length ? holders : namesakes, (old) => textOf(file, old));
}

/**
 * A statement without a name is known only by its first line, or by its place between items that the block repeats.
 * `isComplete` says that the block has all of the scope's definitions, so that the scope's ends are such places too.
 */
export function pairStatements(sides: Sides, olds: Item[], news: Item[], pairs: Pairs, isComplete: boolean): Item[] {
  const { file, block } = sides;
  const taken = new Set(pairs.values());
  const isFree = (old: Item): boolean => !old.name && !taken.has(old);
  const openingOf = (source: Outline, item: Item, siblings: Item[]): string => {
    const text = textOf(source, item);
    return item === siblings[0] && /^r?("""|''')/.test(text) ? "docstring" : (/^.*\w.*(?=\n)/.exec(text)?.[0] ?? "");
  };
  const byOpening = groupBy(olds.filter(isFree), (old) => openingOf(file, old, olds));
  for (const next of news.filter((each) => !each.name && !pairs.has(each))) {
    const opening = openingOf(block, next, news);
    const [old, other] = (opening && byOpening.get(opening)) || [];
    if (old && !other && isFree(old)) pairs.set(next, old) && taken.add(old);
  }

  const positions = new Map(olds.map((old, index) => [old, index]));
  const replaced: Item[] = [];
  let run: Item[] = [];
  let from = isComplete ? -1 : undefined;
  for (const next of [...news, undefined]) {
    const partner = next && pairs.get(next);
    if (next && !partner) {
      if (!next.name) run.push(next);
      continue;
    }
    const to = partner ? positions.get(partner) : isComplete ? olds.length : undefined;
    if (run.length) {
      const isPlaced = from !== undefined && to !== undefined;
      const between = (isPlaced ? olds.slice((from ?? 0) + 1, to) : olds).filter(isFree);
      if (run.length * between.length > MAX_COMPARISONS) throw unclear();
      if (isPlaced) replaced.push(...pairRun(sides, run, between, pairs, from !== -1 && partner !== undefined));
      else if (run.some((each) => between.some((old) => likeness(textOf(block, each), textOf(file, old)) >= 0.6)))
        throw unclear();
    }
    [run, from] = [[], to];
  }
  return replaced;
}

/** Returns the statements of the file that others of the block take the place of. */
function pairRun({ file, block }: Sides, run: Item[], between: Item[], pairs: Pairs, isEnclosed: boolean): Item[] {
  const free = new Set(between);
  const scored = run.flatMap((next) =>
    between.map((old) => ({ next, old, score: likeness(textOf(block, next), textOf(file, old)) })),
  );
  for (const { next, old, score } of scored.sort((a, b) => b.score - a.score))
    if (score >= 0.5 && !pairs.has(next) && free.delete(old)) pairs.set(next, old);
  const left = run.filter((next) => !pairs.has(next));
  if (!free.size || !left.length) return [];
  if (!isEnclosed || left.length < free.size) throw unclear();
  return [...free];
}

const unclear = (): Unmergeable =>
  new Unmergeable(`it does not show whether its statements replace the file's or join them. ${GIVE_WHOLE_OR_DIFF}`);

/** The first line of `next` that stands for omitted code, and is not the file's own. */
export function placeholderIn({ file, block, language }: Sides, next: Item, old?: Item): string | undefined {
  const lines = solidLines(textOf(block, next)).filter(
    (line) => isPlaceholder(line) || DOTS_FOR_BODY.test(line) || (language.isData && DOTS_FOR_VALUE.test(line)),
  );
  const own = lines.length && old ? solidLines(textOf(file, old)) : [];
  return lines.find((line) => !own.includes(line));
}

/** `...`, alone or as all of the body of a definition that the file has, stands for what the block leaves out. */
export function isFiller(sides: Sides, next: Item, old?: Item): boolean {
  const [first = "", ...body] = solidLines(sides.block.text.slice(next.head, next.end));
  if (!next.name) return !body.length && isPlaceholder(first);
  if (!old || !isCallable(next) || !placeholderIn(sides, next, old)) return false;
  return body.every((line) => isPlaceholder(line) || /^(pass|end|[{)}\];,]+)$/.test(line));
}
