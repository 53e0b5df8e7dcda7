/** Words a failure for a first request: one assertion and, where it is not shown as a file, its test. */

import { describeFailure, failureLines } from "../check/failure";
import { estimateTokens } from "../context/tokens";
import type { CheckEvent } from "../log/events";
import type { Workspace } from "../ports/workspace";
import { lengthOf, type Piece, type Source, textOf } from "../project/pieces";
import { fenced } from "../text/fences";
import { ellipsis } from "../util";
import type { Failure } from "./failing-tests";

const MAX_LINES = 16;
const MAX_TEST_TOKENS = 450;
const LINES_AFTER_FAILURE = 2;
const MAX_OTHER_NAMES = 3;

/** Code that a runner quotes around the failing line, which it marks with ">", and a runner's notes to itself. */
const QUOTED_CODE = /^\s*\d+ ?\||^\s*\|\s+\^/;
const BOOKKEEPING =
  /^\s*((failureType|location|type|name|operator|code|stack|diff): |note: run with|(_ )+_?$|⎯|goroutine \d|E\s*$|stack backtrace:|.*\((node:|index \d))/;
/** Rust and Go give a frame as two lines: a function, and then its place. */
const PLACE_OUTSIDE = /^(\s+at |\t)(\/|[A-Za-z]:\\)\S+:\d+/;

export function describeTest(run: CheckEvent, failure: Failure, workspace: Workspace, tokens: number): string {
  const [shown] = failure.tests;
  if (!shown?.name) return describeFailure(run, tokens);
  const all = failureLines(withoutQuotedCode(shown.lines).join("\n"), workspace, Number.POSITIVE_INFINITY);
  const isOutside = (at: number): boolean => PLACE_OUTSIDE.test(all[at] ?? "");
  const lines = all.filter(
    (line, at) => !isOutside(at) && !(isOutside(at + 1) && /^\s*\d+: |^\S+\(.*\)$|^created by/.test(line)),
  );
  // Python reports the error last, after its frames. The others report it first.
  const isPython = shown.lines.some((line) => /^(E {2}|Traceback)/.test(line));
  const error = isPython ? lines.findLastIndex((line) => /^(> |\s+File ")/.test(line)) : 0;
  const from = Math.max(1, Math.min(error, lines.length - MAX_LINES + 1));
  const kept = [lines[0]?.replace(/^_+ | _+$/g, ""), ...lines.slice(from, from + MAX_LINES - 1)];
  const others = [...failure.names].filter((name) => name !== shown.name);
  const names = others.slice(0, MAX_OTHER_NAMES).map((name) => ellipsis(name, 80));
  const more = others.length > names.length ? ` and ${others.length - names.length} more` : "";
  const isCut = kept.length < lines.length;
  const text = describeFailure({ ...run, failure: kept.join("\n") }, tokens, isCut);
  return others.length ? `${text}\nAlso failing: ${names.join(", ")}${more}.` : text;
}

function withoutQuotedCode(lines: string[]): string[] {
  const isPytest = lines[0]?.startsWith("_");
  return lines.filter(
    (line) => !QUOTED_CODE.test(line) && !BOOKKEEPING.test(line) && !(isPytest && /^ {4}|^\w+ += <.*>$/.test(line)),
  );
}

/** No path stands above the fence: a small model takes that for a file to write out again. */
export function quoteTest({ piece: test, line }: { piece: Piece; line?: number }, { lines }: Source): string {
  const fits = (first: number, last: number): boolean =>
    estimateTokens(textOf(lines, { first, last })) <= MAX_TEST_TOKENS;
  if (fits(test.first, test.last)) return `The failing test:\n${fenced(textOf(lines, test))}`;
  // Of a long test, the lines that lead up to the failure.
  const last = Math.min(test.last, (line ?? test.last) + LINES_AFTER_FAILURE);
  let first = last;
  while (first > test.first && fits(first - 1, last)) first--;
  const head = first > test.first && lengthOf(test) > 1 ? [lines[test.first - 1], "..."] : [];
  const part = ellipsis(textOf(lines, { first, last }), MAX_TEST_TOKENS * 4);
  return `Part of the failing test:\n${fenced([...head, part].join("\n"))}`;
}
