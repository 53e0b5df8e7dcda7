/**
 * A guess is a reply that the runtime begins, so that the model can only name one small change. It takes about 15
 * tokens, where retyping a function takes hundreds.
 */

import { isTestFile } from "../context/briefing/references";
import { suspectsShown } from "../context/briefing/shown";
import { type Call, currentTask, ofType } from "../events";
import { isCode } from "../syntax/languages";
import { applyBlock } from "../tools/apply-block";
import { linesOf } from "../tools/files";
import { escapeRegExp } from "../util";
import type { ReadContext } from "./actions";

export const GUESS_OPENING = "The code has a small bug. To fix it, change `";

/** Code that stands in more places than this says too little of which one is meant. */
const MAX_PLACES = 3;

/** Whether the model, going on from the opening, has closed its second code span or has left the form. */
export const isGuessOver = (continuation: string): boolean => /^([^`]*`){3}|\n/.test(withoutOpening(continuation));

/** The whole sentence. Some servers send the opening back with the rest, and others do not. */
export function guessOf(continuation: string): string {
  const [line = ""] = withoutOpening(continuation).split("\n");
  return GUESS_OPENING + (/^([^`]*`){3}/.exec(line)?.[0] ?? line);
}

const withoutOpening = (text: string): string =>
  text.startsWith(GUESS_OPENING) ? text.slice(GUESS_OPENING.length) : text;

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
  const edits: string[] = [];
  for (const { path, first, last } of suspectsShown(events).filter(({ path }) => isCode(path) && !isTestFile(path))) {
    const lines = linesOf((await read(path)) ?? "").slice(first - 1, last);
    for (const [offset, text] of lines.entries())
      for (const { index } of text.matchAll(pattern)) {
        const changed = text.slice(0, index) + next + text.slice(index + old.length);
        edits.push(JSON.stringify({ path, blocks: [changed], line: first + offset }));
      }
  }
  const tried = ofType(currentTask(events), "reply").flatMap(({ calls }) => calls.map((call) => call.arguments));
  const untried = edits.length <= MAX_PLACES ? edits.find((edit) => !tried.includes(edit)) : undefined;
  return untried ? [{ id: "", name: applyBlock.spec.name, arguments: untried }] : [];
}
