/** Merges a block into a file that has no definitions to go by: prose, settings, data. */
import { applyHunks, type Hunk, hunksBetween } from "../tools/hunks";
import { mostLike, similarity } from "./similarity";

/** What the user asked for. It decides whether a line that a block leaves out was meant to go. */
export interface Purpose {
  /** The words of the task, as they were written. */
  words: readonly string[];
  adds: boolean;
  removes: boolean;
  renames: boolean;
  /** It is about comments or documentation. */
  comments: boolean;
  /** It asks for code that calls or prints something, which would otherwise be taken for an example. */
  demonstrates: boolean;
}

const LEAST_SIMILARITY = 0.6;
/** Pairing lines takes time by the square of their number. */
const MOST_PAIRS = 250_000;

const keyOf = (line: string): string | undefined => /^\s*["']?([\w.-]+)["']?\s*[:=]/.exec(line)?.[1];
const hasText = (line: string): boolean => line.trim() !== "";

/** Both texts end in a newline. Undefined when there is no telling which lines the block stands for. */
export function mergeLines(original: string, block: string, purpose: Purpose): string | undefined {
  const hunks = hunksBetween(original, block);
  const total = original.split("\n").length - 1;
  const sharesLines =
    original.split("\n").filter(hasText).length > hunks.flatMap((hunk) => hunk.removed).filter(hasText).length;
  // A block that starts or ends as the file does may be all of it. Without that, it is an excerpt.
  const mayShrink = purpose.removes && sharesLines;
  const merged: Hunk[] = [];
  for (const hunk of hunks) {
    const { start, removed, added } = hunk;
    const isInner = start > 0 && start + removed.length < total;
    const isNamed = removed.some((line) => purpose.words.some((word) => word.length > 3 && line.includes(word)));
    if (mayShrink && (isInner || (isNamed && removed.length <= total / 2))) merged.push(hunk);
    else if (added.length) {
      const isNoShorter = added.filter(hasText).length >= removed.filter(hasText).length;
      const isAddition = purpose.adds && !sharesLines;
      const paired = isNoShorter && !isAddition && isInner ? [hunk] : pair(hunk, isAddition);
      if (paired && (!isNoShorter || isAddition || paired.every((each) => each.removed.length))) merged.push(...paired);
      else if (isInner || (isNoShorter && !purpose.adds)) merged.push(hunk);
      else if (purpose.adds)
        merged.push({ start: start || !sharesLines ? start + removed.length : removed.length, removed: [], added });
      else return undefined;
    }
  }
  return applyHunks(original, merged);
}

/** Replaces each line by the one with its key or nearly its text, and inserts the others beside those. */
function pair({ start, removed, added }: Hunk, byKeyOnly: boolean): Hunk[] | undefined {
  if (removed.length * added.length > MOST_PAIRS) return undefined;
  const hunks: Hunk[] = [];
  const unplaced: string[] = [];
  let next = 0;
  for (const line of added) {
    const rest = [...removed.entries()].slice(next);
    const key = keyOf(line);
    const sameKey = rest.filter(([, old]) => key && keyOf(old) === key);
    // Two settings with different keys are different settings, however alike they look.
    const others =
      byKeyOnly || !hasText(line)
        ? []
        : rest.filter(([, old]) => !key || !keyOf(old) || similarity(key, keyOf(old) ?? "") > 0.8);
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
