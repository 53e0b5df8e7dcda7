/**
 * A small model that has to find a bug is shown a few suspects at a time, and guesses one small change after another.
 * The check decides which one stays. docs/text-actions.md has the trials that led to this.
 */
import { isSmall } from "../actions/choose";
import { changeIn } from "../actions/guess";
import { briefAgain, briefForGuesses } from "../context/briefing/brief";
import { currentTask, lastOfType, ofType, REFUSED, standingEvents } from "../events";
import { t } from "../l10n";
import type { Task } from "../task";
import { applyBlock } from "../tools/apply-block";
import type { Attempt } from "./attempt";
import type { Check } from "./check/check";
import { editedIn, eventsAfter } from "./check/state";

const MAX_SETS = 6;
const GUESSES_PER_SET = 6;

/** Whether guesses are still to come in this task. Each costs a request and a run of the check, so both must be cheap. */
export async function mayGuess(task: Task, check: Check): Promise<boolean> {
  const events = currentTask(task.chat.events);
  const briefings = ofType(events, "briefing");
  const isOver = briefings.some(({ isForGuesses }) => isForGuesses) && !briefings.at(-1)?.isForGuesses;
  if (isOver || events.some(({ type }) => type === "steer" || type === "compaction")) return false;
  const traits = await task.model.traits();
  return (
    isSmall(traits) &&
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
  const isGuessing = (await mayGuess(task, check)) && (await prepareGuess(task));
  if (!isGuessing) await briefAgain(task);
}

/** False when there is nothing left to guess at. */
async function prepareGuess(task: Task): Promise<boolean> {
  const { chat } = task;
  const events = currentTask(chat.events);
  const sets = ofType(events, "briefing").filter(({ isForGuesses }) => isForGuesses);
  if (sets.length) {
    const guesses = ofType(eventsAfter(events, sets.at(-1)), "reply");
    if (guesses.length < GUESSES_PER_SET) return true;
    // Some chat templates close the opening and start a new turn, and then no reply has the form.
    const hasForm = guesses.some(({ text }) => changeIn(text));
    return hasForm && sets.length < MAX_SETS && briefForGuesses(task);
  }
  const standing = standingEvents(chat.events);
  if (editedIn(standing).length || !(await briefForGuesses(task))) return false;
  // What the model has read and said so far would only be more to read.
  const firstReply = standing.find(({ type }) => type === "reply");
  if (firstReply) chat.add({ type: "restart", from: chat.events.indexOf(firstReply), isGuess: true });
  announceGuesses(task);
  return true;
}

/** Tells the user why edits are about to come and go, if they are. */
export function announceGuesses({ chat }: Task): void {
  if (!lastOfType(currentTask(chat.events), "briefing")?.isForGuesses) return;
  const text = t("The model now guesses one small change at a time. Each is taken back unless the check passes.");
  chat.add({ type: "notice", level: "info", text });
}

/** Runs the check on a guess, and takes the guess back unless it passes. False if the guess stays. */
export async function discardGuess(check: Check, attempt: Attempt): Promise<boolean> {
  const run = attempt.hasEdits ? await check.runOnGuess() : undefined;
  return run?.outcome !== "passed" && attempt.takeBack();
}
