/**
 * Finds the text that an edit names: exactly, or else forgiving only pasted line numbers, quote style and indentation.
 * Never by similarity, which edits the wrong block. All text here has LF line ends.
 */
import { distance } from "fastest-levenshtein";
import { ellipsis, unique } from "../util";
import { linesOf, numbered } from "./lines";

interface Match {
  start: number;
  end: number;
  replacement: string;
}

export type Replaced = { text: string; count: number; forgiven: string[] } | { miss: string };

const LINE_NUMBER = /^ *\d+:(?: |$)/;
/** Shorter text may be in a file by chance. */
const MIN_TELLING = 8;

export function replaceIn(text: string, target: string, replacement: string, all: boolean): Replaced {
  const attempts = [{ target, replacement, forgiven: [] as string[] }];
  if (linesOf(target).every((line) => LINE_NUMBER.test(line))) {
    const strip = (part: string): string => part.replace(new RegExp(LINE_NUMBER, "gm"), "");
    attempts.push({ target: strip(target), replacement: strip(replacement), forgiven: ["line numbers"] });
  }
  for (const attempt of attempts.filter((each) => each.target)) {
    for (const [difference, find] of FINDERS) {
      const matches = find(text, attempt.target, attempt.replacement);
      if (!matches.length) continue;
      const forgiven = [...attempt.forgiven, ...(difference ? [difference] : [])];
      if (matches.length > 1 && (!all || forgiven.length)) return { miss: ambiguous(text, matches, forgiven) };
      const apart = withoutOverlaps(matches);
      return { text: splice(text, apart), count: apart.length, forgiven };
    }
  }
  const miss = nearest(text, attempts.at(-1)?.target ?? target);
  return { miss: [miss, alreadyMade(text, target, replacement)].filter(Boolean).join("\n") };
}

/** A hint for a model that repeats an edit which has been applied. Text that old_string also holds is no evidence of that. */
function alreadyMade(text: string, target: string, replacement: string): string {
  if (replacement.trim().length < MIN_TELLING || target.includes(replacement.trim())) return "";
  const at = text.indexOf(replacement);
  if (at < 0 || text.includes(replacement, at + 1)) return "";
  return `new_string is already at line ${text.slice(0, at).split("\n").length}, so this edit may have been made.`;
}

const FINDERS: [string, (text: string, target: string, replacement: string) => Match[]][] = [
  ["", exactly],
  ["indentation", ignoringIndentation],
  ["quote style", ignoringQuotes],
];

/** Overlapping occurrences count too: they make an edit just as ambiguous. */
function exactly(text: string, target: string, replacement: string): Match[] {
  const matches: Match[] = [];
  for (let start = text.indexOf(target); start >= 0; start = text.indexOf(target, start + 1)) {
    matches.push({ start, end: start + target.length, replacement });
  }
  return matches;
}

function withoutOverlaps(matches: Match[]): Match[] {
  const kept: Match[] = [];
  for (const match of matches) if (match.start >= (kept.at(-1)?.end ?? 0)) kept.push(match);
  return kept;
}

function splice(text: string, matches: Match[]): string {
  const parts = matches.map(
    (match, index) => text.slice(matches[index - 1]?.end ?? 0, match.start) + match.replacement,
  );
  return parts.join("") + text.slice(matches.at(-1)?.end);
}

const QUOTES = /['"‘’“”]/g;
const straightened = (text: string): string => text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"');

/** The replacement takes the file's own quotes. Where it is unclear which those are, there is no match. */
function ignoringQuotes(text: string, target: string, replacement: string): Match[] {
  const typed = target.match(QUOTES) ?? [];
  const wanted = replacement.match(QUOTES) ?? [];
  return exactly(text.replace(QUOTES, "'"), target.replace(QUOTES, "'"), replacement).flatMap((match) => {
    const real = text.slice(match.start, match.end).match(QUOTES) ?? [];
    let next = 0;
    if (wanted.join() === typed.join())
      return { ...match, replacement: replacement.replace(QUOTES, () => real[next++] ?? "") };
    if (straightened(real.join()) === straightened(typed.join()))
      return { ...match, replacement: curled(replacement, real) };
    const swap = unique(typed).length === 1 && unique(real).length === 1 && wanted.every((quote) => quote === typed[0]);
    return swap ? { ...match, replacement: replacement.replace(QUOTES, real[0] ?? "") } : [];
  });
}

/** Curls the kinds of quote that are always curly in `real`. */
function curled(text: string, real: string[]): string {
  return text.replace(/['"]/g, (quote, at: number) => {
    const [open, close] = quote === '"' ? ["“", "”"] : ["‘", "’"];
    if (real.includes(quote) || !(real.includes(open) || real.includes(close))) return quote;
    return /^$|[\s([{]/.test(text[at - 1] ?? "") ? open : close;
  });
}

const indentOf = (line: string): string => line.slice(0, line.length - line.trimStart().length);

function ignoringIndentation(text: string, target: string, replacement: string): Match[] {
  const [lines, wanted] = [text.split("\n"), linesOf(target)];
  if (!target.trim()) return [];
  const matches: Match[] = [];
  let start = 0;
  for (const [index, line] of lines.entries()) {
    if (wanted.every((each, offset) => lines[index + offset]?.trimStart() === each.trimStart())) {
      const real = lines.slice(index, index + wanted.length);
      const reindented = reindent(replacement, wanted, real);
      const end = Math.min(text.length, start + real.join("\n").length + (target.endsWith("\n") ? 1 : 0));
      if (reindented !== undefined) matches.push({ start, end, replacement: reindented });
    }
    start += line.length + 1;
  }
  return matches;
}

/** Moves the replacement from the typed indentation to the real one. Undefined when no single shift and scale explains it. */
function reindent(replacement: string, typed: string[], real: string[]): string | undefined {
  const pairs = typed.flatMap((line, index) =>
    line.trim() ? { from: indentOf(line), to: indentOf(real[index] ?? "") } : [],
  );
  const [first] = pairs;
  if (!first) return undefined;
  const characterOf = (indents: string[]): string | undefined => indents.find(Boolean)?.[0];
  const from = characterOf([...pairs.map((pair) => pair.from), ...linesOf(replacement).map(indentOf)]) ?? " ";
  const to = characterOf(pairs.map((pair) => pair.to)) ?? from;
  const other = pairs.find((pair) => pair.from.length !== first.from.length);
  const assumed =
    from === to ? 1 : first.from && first.to ? first.to.length / first.from.length : to === "\t" ? 1 / 4 : 4;
  const scale = other ? (other.to.length - first.to.length) / (other.from.length - first.from.length) : assumed;
  const convert = (indent: string): string | undefined => {
    const known = pairs.find((pair) => pair.from === indent);
    const width = first.to.length + (indent.length - first.from.length) * scale;
    if (known) return known.to.length === width ? known.to : undefined;
    return Number.isInteger(width) && width >= 0 ? to.repeat(width) : undefined;
  };
  if (scale <= 0 || pairs.some((pair) => convert(pair.from) !== pair.to)) return undefined;
  const lines = replacement
    .split("\n")
    .map((line) => (line.trim() ? convert(indentOf(line))?.concat(line.trimStart()) : line));
  return lines.includes(undefined) ? undefined : lines.join("\n");
}

function ambiguous(text: string, matches: Match[], forgiven: string[]): string {
  const lines = matches.slice(0, 20).map(({ start }) => text.slice(0, start).split("\n").length);
  const where = `${matches.length} places, at lines ${lines.join(", ")}${matches.length > lines.length ? " and more" : ""}`;
  return forgiven.length
    ? `old_string is not there exactly; apart from ${forgiven.join(" and ")} it matches ${where}. Copy one exactly, with the lines around it.`
    : `old_string matches ${where}. Add the lines around one of them, or set replace_all.`;
}

/** Shows the run of real lines that is most like the target. Only to show: it is never edited. */
function nearest(text: string, target: string): string {
  const lines = linesOf(text);
  const wanted = linesOf(target).map((line) => line.trim());
  const key = wanted.toSorted((a, b) => b.length - a.length)[0] ?? "";
  const known = new Set(wanted.filter(Boolean));
  const likeness = (line: string): number => {
    const [a, b] = [line.trim().slice(0, 200), key.slice(0, 200)];
    return line.includes(key) ? 1 : 1 - distance(a, b) / Math.max(a.length, b.length, 1);
  };
  let best = { start: 0, score: 0 };
  for (const [index, line] of lines.entries()) {
    const alike = likeness(line);
    if (alike < 0.3 && !known.has(line.trim())) continue;
    const start = Math.max(0, index - wanted.indexOf(known.has(line.trim()) ? line.trim() : key));
    const score =
      alike + lines.slice(start, start + Math.min(wanted.length, 40)).filter((each) => known.has(each.trim())).length;
    if (score > best.score) best = { start, score };
  }
  if (!lines.length) return "old_string was not found: the file is empty.";
  const from = Math.max(0, best.start - 2);
  const shown = lines.slice(from, best.start + Math.min(wanted.length, 40) + 3).map((line) => ellipsis(line, 400));
  const heading = best.score ? "The nearest lines are" : "Nothing is like it. The file starts";
  return `old_string was not found. ${heading}:\n${numbered(shown, from + 1)}`;
}
