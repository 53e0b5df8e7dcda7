/**
 * A guess is a reply that the runtime begins, so that the model can only name one small change. It takes about 15
 * tokens, where retyping a function takes hundreds.
 */

import type { Call, ChatEvent, PlannedGuess } from "../log/events";
import { currentTask, lastOfType, ofType } from "../log/queries";
import { suspectsShown } from "../log/shown";
import { isTestFile } from "../paths/file-kinds";
import { isCode } from "../syntax/languages";
import { linesOf } from "../text/lines";
import { applyBlock } from "../tools/apply-block";
import { escapeRegExp } from "../util";
import type { ReadContext } from "./protocol";

const OPENING = "The code has a small bug. To fix it, change `";

/** Code that stands in more places than this says too little of which one is meant. */
const MAX_PLACES = 3;
const TWO_SPANS = /^([^`]*`){4}/;

/** The guess that the latest briefing asks for next, if any. */
export function nextGuess(events: readonly ChatEvent[]): PlannedGuess | undefined {
  const briefing = lastOfType(currentTask(events), "briefing");
  return briefing?.guesses?.[ofType(events.slice(events.lastIndexOf(briefing)), "reply").length];
}

export const openingOf = ({ code }: PlannedGuess): string => (code ? `${OPENING}${code}\` to \`` : OPENING);

/** Some servers send the opening back with the rest, and others do not. */
const joined = (opening: string, continuation: string): string =>
  continuation.startsWith(opening) ? continuation : opening + continuation;

/** Whether the model has closed the second code span, or has left the form. */
export function isGuessOver(opening: string, continuation: string): boolean {
  return continuation.includes("\n") || TWO_SPANS.test(joined(opening, continuation));
}

/** The whole sentence. */
export function guessOf(opening: string, continuation: string): string {
  const [line = ""] = joined(opening, continuation).split("\n");
  return TWO_SPANS.exec(line)?.[0] ?? line;
}

export function changeIn(guess: string): { old: string; next: string } | undefined {
  const [, old, next] = /`\s*([^`]*[^`\s])\s*` (?:to|into) `\s*([^`]*[^`\s])\s*`$/.exec(guess) ?? [];
  return old && next ? { old, next } : undefined;
}

/** An edit of one suspect line, unless the guess fits none, changes nothing or has been tried wherever it fits. */
export async function callsInGuess(guess: string, { events, read }: ReadContext): Promise<Call[]> {
  const change = changeIn(guess);
  if (!change || change.old === change.next) return [];
  const { old, next } = change;
  const pattern = new RegExp(`${/^\w/.test(old) ? "\\b" : ""}${escapeRegExp(old)}${/\w$/.test(old) ? "\\b" : ""}`, "g");
  const edits: { arguments: string; isWholeLine: boolean }[] = [];
  for (const { path, first, last } of suspectsShown(events).filter(({ path }) => isCode(path) && !isTestFile(path))) {
    const lines = linesOf((await read(path)) ?? "").slice(first - 1, last);
    for (const [offset, text] of lines.entries())
      for (const { index } of text.matchAll(pattern)) {
        const changed = text.slice(0, index) + next + text.slice(index + old.length);
        const edit = JSON.stringify({ path, blocks: [changed], line: first + offset });
        edits.push({ arguments: edit, isWholeLine: text.trim() === old });
      }
  }
  const tried = ofType(currentTask(events), "reply").flatMap(({ calls }) => calls.map((call) => call.arguments));
  const wholeLines = edits.filter(({ isWholeLine }) => isWholeLine);
  const places = wholeLines.length || edits.length > MAX_PLACES ? wholeLines : edits;
  const untried = places.find((edit) => !tried.includes(edit.arguments));
  return untried ? [{ id: "", name: applyBlock.spec.name, arguments: untried.arguments }] : [];
}
