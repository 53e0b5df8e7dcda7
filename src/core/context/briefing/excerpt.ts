/** Chooses what to show of a file that is too long to show whole. */

import { bodyOf, type Definition, definitionsOf, outline, shortName } from "../../text/outline";
import { languageOf, type Source, scan } from "../../text/source";
import { linesOf } from "../../tools/files";
import { ellipsis } from "../../util";
import { estimateTokens } from "../tokens";

export interface Wanted {
  /** Definitions to show, and words to look for, most wanted first. */
  names: readonly string[];
  words: readonly string[];
  /** From 1. Each brings the definition that it stands in. */
  lines: readonly number[];
  /** The task names the file, so its start is worth showing even when nothing in it stands out. */
  isNamed: boolean;
}

/** Lines from 0; `end` is exclusive. */
interface Range {
  start: number;
  end: number;
}

const CONTEXT_LINES = 2;
const MOST_MATCHES = 8;
const LONGEST_LINE = 400;
const IMPORTS_SHARE = 0.2;

/** Undefined when nothing in the file is wanted, or none of that fits in `tokens`. */
export function excerptOf(
  path: string,
  text: string,
  wanted: Wanted,
  tokens: number,
): { text: string; remark: string } | undefined {
  const language = languageOf(path);
  const source = language && scan(text, language);
  const lines = (source ? source.lines : linesOf(text)).map((line) => ellipsis(line, LONGEST_LINE));
  const shown = new Set<number>();
  let left = tokens;
  const take = (ranges: Range[], most = left): boolean => {
    const fresh = ranges.flatMap(({ start, end }) => Array.from({ length: end - start }, (_, index) => start + index));
    const cost = estimateTokens(fresh.flatMap((line) => (shown.has(line) ? [] : (lines[line] ?? []))).join("\n"));
    if (cost > most) return false;
    left -= cost;
    for (const line of fresh) if (line >= 0 && line < lines.length) shown.add(line);
    return true;
  };
  const around = (line: number): Range[] => [{ start: line - CONTEXT_LINES, end: line + CONTEXT_LINES + 1 }];

  // An entry or an inner function means little without the rest of what holds it.
  const definitions = (source ? definitionsOf(source) : []).filter(
    (each) => each.parents.every(({ kind }) => kind === "container") || (each.isEntry && each.kind === "function"),
  );
  const takeDefinition = (each: Definition): boolean => Boolean(source) && take(rangesOf(source as Source, each));
  const takeLine = (line: number): unknown => {
    const enclosing = definitions.findLast(({ start, end }) => start <= line && line < end);
    return (enclosing && takeDefinition(enclosing)) || take(around(line));
  };
  const takeNames = (names: readonly string[]): void => {
    for (const name of names)
      definitions
        .filter((each) => shortName(each) === name)
        .slice(0, MOST_MATCHES)
        .forEach(takeDefinition);
  };
  takeNames(wanted.names);
  for (const line of wanted.lines) takeLine(line - 1);
  if (!shown.size) rareMatches(lines, [...wanted.names, ...wanted.words]).forEach(takeLine);
  if (!shown.size && wanted.isNamed) {
    for (let end = 1; end <= lines.length && take([{ start: end - 1, end }]); ) end++;
    return shown.size ? joined(lines, [...shown]) : undefined;
  }
  if (!shown.size) return undefined;
  if (source) {
    // What the chosen code calls or reads in this file, and its imports, are needed to change it.
    const used = new Set([...shown].flatMap((line) => source.code[line]?.match(/[\w$]+/g) ?? []));
    takeNames(
      definitions
        .filter((each) => each.kind !== "container" && used.has(shortName(each)))
        .map(shortName)
        .slice(0, MOST_MATCHES),
    );
    take(
      outline(source).filter(({ kind }) => kind === "import"),
      Math.min(left, tokens * IMPORTS_SHARE),
    );
  }
  return joined(
    lines,
    [...shown].sort((a, b) => a - b),
  );
}

/** A member is shown between the first and last lines of its class. */
function rangesOf(source: Source, { comment, end, parents }: Definition): Range[] {
  const frames = parents.flatMap((parent) => {
    const body = bodyOf(source, parent);
    return body
      ? [
          { start: parent.start, end: body.from },
          { start: body.to, end: parent.end },
        ]
      : [];
  });
  return [...frames, { start: comment, end }];
}

/** The lines that hold a word which is rare in this file, rarest first. */
function rareMatches(lines: string[], words: string[]): number[] {
  const lower = lines.map((line) => line.toLowerCase());
  return words
    .map((word) => [...lower.keys()].filter((index) => lower[index]?.includes(word.toLowerCase())))
    .filter((matches) => matches.length <= MOST_MATCHES)
    .sort((a, b) => a.length - b.length)
    .flat()
    .slice(0, MOST_MATCHES);
}

function joined(lines: string[], shown: number[]): { text: string; remark: string } {
  const runs: Range[] = [];
  for (const line of shown) {
    const last = runs.at(-1);
    if (last && !lines.slice(last.end, line).some((each) => each.trim())) last.end = line + 1;
    else runs.push({ start: line, end: line + 1 });
  }
  const numbers = runs.map(({ start, end }) => (end - start > 1 ? `${start + 1}-${end}` : String(end)));
  return {
    text: runs.map(({ start, end }) => lines.slice(start, end).join("\n")).join("\n\n"),
    remark: `only lines ${numbers.join(", ")} of ${lines.length}`,
  };
}
