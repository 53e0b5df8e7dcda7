/**
 * A small model that has to find a bug is shown a few suspects at a time, and guesses one small change after another.
 * The check decides which one stays. docs/dev/small-models.md says why it has this form.
 */

import { briefAgain, briefForGuesses } from "../briefing/brief";
import type { Check } from "../check/check";
import { editedIn } from "../check/state";
import { t } from "../l10n";
import { REFUSED } from "../log/events";
import { currentTask, lastOfType, ofType, standingEvents } from "../log/queries";
import { isSmall } from "../protocols/choose";
import { changeIn, nextGuess } from "../protocols/guess";
import { likeness } from "../syntax/merge/likeness";
import { applyBlock } from "../tools/apply-block";
import type { Attempt } from "./take-back";
import type { Task } from "./task";

const MAX_GUESSES = 44;
/** So many turns are left for blocks, whatever the task's limit. */
const SPARE_TURNS = 4;
/** A guess whose new code is less like the old than this may be the start of some other reply. */
const MIN_LIKENESS = 0.3;

/** Whether guesses are still to come in this task. Each costs a request and a run of the check, so both must be cheap. */
export async function mayGuess(task: Task, check: Check): Promise<boolean> {
  const events = currentTask(task.chat.events);
  const briefings = ofType(events, "briefing");
  const isOver = briefings.some(({ guesses }) => guesses) && !briefings.at(-1)?.guesses;
  if (isOver || events.some(({ type }) => type === "steer" || type === "compaction")) return false;
  const traits = await task.model.traits();
  return (
    isSmall(traits) &&
    task.settings.maxTurns > SPARE_TURNS &&
    traits.continuesReplies === true &&
    !traits.refused.includes(REFUSED.opening) &&
    task.permissions.runsUnasked(applyBlock) &&
    (await check.suitsGuesses())
  );
}

/** If the model is about to start afresh, settles what it is shown. */
export async function briefAfterRestart(task: Task, check: Check): Promise<void> {
  const { chat } = task;
  if (chat.events.findLast(({ type }) => type === "restart" || type === "reply")?.type !== "restart") return;
  const isGuessing = (await mayGuess(task, check)) ? await prepareGuess(task) : false;
  if (!isGuessing) await briefAgain(task);
}

/** False when there is nothing left to guess at. */
async function prepareGuess(task: Task): Promise<boolean> {
  const { chat } = task;
  const events = currentTask(chat.events);
  if (lastOfType(events, "briefing")?.guesses) {
    const replies = ofType(events, "reply");
    if (replies.length >= Math.min(MAX_GUESSES, task.settings.maxTurns - SPARE_TURNS)) return false;
    if (nextGuess(events)) return true;
    // Some chat templates close the opening and start a new turn, and then no reply has the form.
    const changes = replies.flatMap(({ text, isGuess }) => (isGuess && changeIn(text)) || []);
    if (!changes.some(({ old, next }) => likeness(old, next) >= MIN_LIKENESS)) return false;
    return briefForGuesses(task);
  }
  const standing = standingEvents(chat.events);
  if (editedIn(standing).length) return false;
  const isBriefed = await briefForGuesses(task);
  if (!isBriefed) return false;
  // What the model has read and said so far would only be more to read.
  const firstReply = standing.find(({ type }) => type === "reply");
  if (firstReply) chat.add({ type: "restart", from: chat.events.indexOf(firstReply), isGuess: true });
  announceGuesses(task);
  return true;
}

/** Tells the user why edits are about to come and go, if they are. */
export function announceGuesses({ chat }: Task): void {
  if (!lastOfType(currentTask(chat.events), "briefing")?.guesses) return;
  const text = t("The model now guesses one small change at a time. Each is taken back unless the check passes.");
  chat.add({ type: "notice", level: "info", text });
}

/** Runs the check on a guess, and takes the guess back unless it passes. False if the guess stays. */
export async function discardGuess(check: Check, attempt: Attempt): Promise<boolean> {
  const run = attempt.hasEdits ? await check.runOnGuess() : undefined;
  if (run?.outcome === "passed") return false;
  return attempt.takeBack();
}
