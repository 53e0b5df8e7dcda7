/** Places a block by its lines alone: a file that has no grammar here, or a part of a function. */
import { hunksOfArrays } from "../../text/hunks";
import { isPlaceholder } from "../../text/placeholder";
import { indentOf } from "../../text/positions";
import { sum } from "../../util";
import type { Mentions } from "./left-out";
import { likeness, solidLines, tokensOf } from "./likeness";

/** Each place where a part might stand is compared with it in full. */
const MAX_PLACES = 200;
const MAX_PART_LINES = 500;

interface Line {
  /** Its position among all lines, blank ones included. */
  at: number;
  text: string;
}

const solidOf = (lines: string[]): Line[] =>
  lines.flatMap((line, at) => (line.trim() ? { at, text: line.trim() } : []));
const textsOf = (lines: Line[]): string[] => lines.map(({ text }) => text);

/** Where `part` stands in `text` as it is, apart from spacing. Positions count only lines that hold anything. */
export function quotationsOf(part: string, text: string): number[] {
  const [needle, all] = [part, text].map((each) => `\n${solidLines(each).join("\n")}\n`) as [string, string];
  const first = all.indexOf(needle);
  if (first < 0) return [];
  const lineOf = (offset: number): number => all.slice(0, offset).split("\n").length - 1;
  return [first, all.indexOf(needle, first + 1)].filter((offset) => offset >= 0).map(lineOf);
}

/** The block in the place of `quoted`, which the reply gave just before it. Undefined unless that stands there once. */
export function replaceQuotation(text: string, quoted: string, block: string): string | undefined {
  const [start, other] = quotationsOf(quoted, text);
  if (start === undefined || other !== undefined || likeness(quoted, block) < 0.5) return undefined;
  const lines = text.split("\n");
  return withPart(lines, solidOf(lines).slice(start, start + solidLines(quoted).length), block);
}

/** The file's new text. Undefined unless exactly one reading fits. */
export function placeLines(text: string, block: string, mentions: Mentions): string | undefined {
  const lines = text.split("\n");
  const olds = solidOf(lines);
  const news = solidLines(block);
  const own = new Set(textsOf(olds));
  if (news.some((line) => !own.has(line) && isPlaceholder(line))) return undefined;
  if (isWholeFile(textsOf(olds), news, /\S\n\s*\n\s*\S/.test(text), mentions)) return block;
  if (quotationsOf(block, text).length) return text;
  const place = onlyPlace(olds, news, mentions);
  return place ? withPart(lines, place, block) : byKeys(lines, block);
}

function isWholeFile(olds: string[], news: string[], hasParagraphs: boolean, mentions: Mentions): boolean {
  const hunks = hunksOfArrays(olds, news);
  const kept = olds.length - sum(hunks.map(({ removed }) => removed.length));
  return hunks.every(({ start, removed, added }) => {
    if (!removed.length) return true;
    if (removed.every((line, index) => isSameSetting(line, added[index]))) return true;
    const isInner = start > 0 && start + removed.length < olds.length;
    if (isInner) return isDeliberate(removed, added, hunks.length === 1, kept / olds.length, mentions);
    // At either end the block may just have stopped, and with another first line it may be a sibling of all that is there.
    const isReworded =
      removed.length <= added.length && removed.every((line) => added.some((each) => likeness(line, each) >= 0.5));
    return isReworded && kept >= olds.length / 2 && (start > 0 || hasParagraphs);
  });
}

/** Between two lines that it repeats, a block may replace what is there. But it may also skip what it does not change. */
function isDeliberate(
  removed: string[],
  added: string[],
  isOnlyChange: boolean,
  keptShare: number,
  mentions: Mentions,
): boolean {
  if (added.length >= removed.length) return true;
  if (keptShare < 0.6) return false;
  if (added.length) return removed.length <= 2 * added.length + 1;
  return isOnlyChange && tokensOf(removed.join(" ")).some((word) => word.length > 2 && mentions(word));
}

const keyOf = (line = ""): string | undefined => /^[\w.-]+(?= *[:?]?=)/.exec(line)?.[0];

const isSameSetting = (old: string, next = ""): boolean =>
  (keyOf(old) !== undefined && keyOf(old) === keyOf(next)) ||
  old.replace(/(?<![\w-])\d+/g, "0") === next.replace(/(?<![\w-])\d+/g, "0");

/** The run of the file's lines that starts and ends as the block does, and is closer to it than any other. */
function onlyPlace(olds: Line[], news: string[], mentions: Mentions): Line[] | undefined {
  if (news.length < 2 || news.length > MAX_PART_LINES) return undefined;
  const places: Line[][] = [];
  for (const [start, { text }] of olds.entries()) {
    if (text !== news[0]) continue;
    for (let end = start; end < Math.min(olds.length, start + 2 * news.length); end++) {
      const isEnd = (end > start && olds[end]?.text === news.at(-1)) || end === olds.length - 1;
      if (isEnd && places.push(olds.slice(start, end + 1)) > MAX_PLACES) return undefined;
    }
  }
  const [best, second] = places
    .map((place) => ({ place, hunks: hunksOfArrays(textsOf(place), news) }))
    .map((each) => ({ ...each, cost: sum(each.hunks.map(({ removed, added }) => removed.length + added.length)) }))
    .sort((a, b) => a.cost - b.cost);
  if (!best || best.cost === second?.cost) return undefined;
  const { place, hunks } = best;
  const kept = place.length - sum(hunks.map(({ removed }) => removed.length));
  const fits = hunks.every(
    ({ start, removed, added }) =>
      !removed.length ||
      (start + removed.length < place.length &&
        isDeliberate(removed, added, hunks.length === 1, kept / place.length, mentions)),
  );
  // Brackets and `end` stand in many places, so they alone do not show that this one is meant.
  const repeated = textsOf(place).filter((line) => /\w{4}/.test(line) && news.includes(line));
  return fits && repeated.length ? place : undefined;
}

function withPart(lines: string[], place: Line[], block: string): string {
  const [first = 0, last = 0] = [place[0]?.at, place.at(-1)?.at];
  const written = block.replace(/^\s*\n|\s+$/g, "").split("\n");
  const [from, to] = [indentOf(written[0]), indentOf(lines[first])];
  const moved = written.map((line) => (line.trim() && line.startsWith(from) ? to + line.slice(from.length) : line));
  return [...lines.slice(0, first), ...moved, ...lines.slice(last + 1)].join("\n");
}

/** Lines such as `port = 80`, each with a key that one line at the file's margin has. */
function byKeys(lines: string[], block: string): string | undefined {
  const positions = new Map<string | undefined, number>();
  for (const [at, line] of lines.entries())
    positions.set(keyOf(line), positions.has(keyOf(line)) || /[\\([{,]\s*$/.test(line) ? -1 : at);
  const result = [...lines];
  for (const line of block.split("\n").filter((each) => each.trim())) {
    const at = keyOf(line) ? (positions.get(keyOf(line)) ?? -1) : -1;
    if (at < 0) return undefined;
    result[at] = line;
  }
  return result.join("\n");
}
