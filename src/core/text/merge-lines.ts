/** Merges a block into a file that has no definitions to go by: prose, settings, data. */
import { applyHunks, type Hunk, hunksBetween } from "./hunks";
import type { Purpose } from "./purpose";
import { mostLike, similarity } from "./similarity";
import { indentOf } from "./source";

const LEAST_SIMILARITY = 0.6;
/** Pairing lines takes time by the square of their number. */
const MOST_PAIRS = 250_000;

const keyOf = (line: string): string | undefined => /^\s*["']?([\w.-]+)["']?\s*[:=]/.exec(line)?.[1];
const hasText = (line: string): boolean => line.trim() !== "";

const wordsOf = (line: string): string[] => line.match(/[\p{L}\p{N}_$]+/gu) ?? [];

/**
 * Both texts end in a newline. Undefined when there is no telling which lines the block stands for.
 * `isPartial` says that the block itself admits to leaving lines out.
 */
export function mergeLines(original: string, block: string, purpose: Purpose, isPartial: boolean): string | undefined {
  const hunks = hunksBetween(original, block);
  const total = original.split("\n").length - 1;
  const [had = 0, has = 0] = [original, block].map((text) => text.split("\n").filter(hasText).length);
  const sharesLines = had > hunks.flatMap((hunk) => hunk.removed).filter(hasText).length;
  const mayShrink = purpose.toRemove.length > 0 && sharesLines;
  // Asked to add, a model shows the new lines among some old ones. Only a longer block can be the whole file.
  const isAddition = purpose.adds && (!sharesLines || has <= had);
  const merged: Hunk[] = [];
  for (const hunk of hunks) {
    const { start, removed, added } = hunk;
    // Between two lines that it repeats, a block shows all that there is. At either end it may just have stopped.
    const isInner = start > 0 && start + removed.length < total;
    if (mayShrink && ((isInner && !isPartial) || isNamed(removed, purpose))) merged.push(hunk);
    else if (added.length) {
      const isNoShorter = added.filter(hasText).length >= removed.filter(hasText).length;
      const paired = isNoShorter && !isAddition && isInner ? [hunk] : pair(hunk, isAddition);
      if (paired && (!isNoShorter || isAddition || paired.every((each) => each.removed.length))) merged.push(...paired);
      else if (!isAddition && ((isInner && !isPartial) || (isNoShorter && !purpose.adds))) merged.push(hunk);
      else if (purpose.adds) merged.push({ start: start + removed.length, removed: [], added });
      else return undefined;
    }
  }
  return applyHunks(original, merged);
}

/** Whether the task asks to remove each of these lines, or the heading or key that it stands under. */
function isNamed(lines: string[], { toRemove }: Purpose): boolean {
  const filled = lines.filter(hasText);
  const isHeading = (line = ""): boolean => /^(#+ |\[)/.test(line);
  const leads = filled.filter((line) =>
    isHeading(filled[0]) ? isHeading(line) : indentOf(line).length <= indentOf(filled[0]).length,
  );
  const wanted = toRemove.map((word) => word.toLowerCase());
  return leads.every((line) => wanted.some((word) => word.length > 1 && line.toLowerCase().includes(word)));
}

/** Replaces each line by the one with its key or nearly its text, and inserts the others beside those. */
function pair({ start, removed, added }: Hunk, isAddition: boolean): Hunk[] | undefined {
  if (removed.length * added.length > MOST_PAIRS) return undefined;
  const hunks: Hunk[] = [];
  const unplaced: string[] = [];
  let next = 0;
  for (const line of added) {
    const rest = [...removed.entries()].slice(next);
    const key = keyOf(line);
    const sameKey = rest.filter(([, old]) => key && keyOf(old) === key);
    // Two settings with different keys are different settings, however alike they look.
    const mayBeVersion = (old: string): boolean => !key || !keyOf(old) || similarity(key, keyOf(old) ?? "") > 0.8;
    const isExtended = (old: string): boolean => wordsOf(old).every((word) => wordsOf(line).includes(word));
    const others = hasText(line) ? rest.filter(([, old]) => mayBeVersion(old) && (!isAddition || isExtended(old))) : [];
    const match =
      sameKey.length === 1
        ? sameKey[0]
        : mostLike(line, sameKey.length ? sameKey : others, ([, old]) => old, LEAST_SIMILARITY);
    if (!match) unplaced.push(line);
    else {
      if (unplaced.length) hunks.push({ start: start + match[0], removed: [], added: unplaced.splice(0) });
      hunks.push({ start: start + match[0], removed: [match[1]], added: [line] });
      next = match[0] + 1;
    }
  }
  if (!next) return undefined;
  return unplaced.length ? [...hunks, { start: start + next, removed: [], added: unplaced }] : hunks;
}
