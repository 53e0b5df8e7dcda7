/** Decides whether the model's answer ends the task. It goes by what changed and what the check says, never by the model's word. */

import { readContext } from "../ask/reply";
import { roomForResult } from "../ask/window";
import type { Check } from "../check/check";
import { describeFailure, isOldFailure } from "../check/failure";
import { relevanceOf } from "../check/relevance";
import { baselineOf, editedIn, eventsAfter } from "../check/state";
import type { Standing } from "../check/verdict";
import { t } from "../l10n";
import {
  type ChatEvent,
  type CheckEvent,
  currentTask,
  lastOfType,
  type NoteEvent,
  ofType,
  REFUSED,
} from "../log/events";
import { baseName } from "../paths/names";
import { ProjectFiles } from "../project/project-files";
import { editsIn } from "../protocols/block-edits";
import { switchToText } from "../protocols/choose";
import { actionsOf } from "../protocols/index";
import { withoutFences } from "../text/fences";
import { currentWork, intentOf } from "../wording/intent";
import { REPLY_WORDS, sentencesOf } from "../wording/word-lists";
import type { Attempt } from "./attempt";
import { mayGuess } from "./guesses";
import type { Ending, Task } from "./task";
import { leftUndone } from "./unfinished";

/** Retries after a failed check, by how related the failure is to the task. */
const MOST_ROUNDS = { related: 3, unknown: 1, unrelated: 0 };
/** Reminders for a model that describes work without doing it. */
const MOST_REMINDERS = 2;
const MOST_NAMED = 10;

/** The task's ending, or undefined when the work has gone back to the model. */
export async function judge(task: Task, answer: string, check: Check, attempt?: Attempt): Promise<Ending | undefined> {
  const { reminders, rounds } = returnsIn(task.chat.events);
  const undone = await leftUndone(task, answer);
  const goesBack = async (standing: Standing): Promise<boolean> => {
    for (const { run, isCurrent } of standing.checks)
      if (run?.outcome === "failed" && isCurrent && !task.signal.aborted && (await returnFailure(task, run, attempt)))
        return true;
    return false;
  };
  // A small model's reply that breaks off has mostly lost its way. A reminder would have it build on that.
  // Guesses, where they can be had, also cost less than a reminder.
  const isLost = undone && attempt && (undone.breaksOff || (await mayGuess(task, check)));
  if (isLost && (await goesBack(await check.settle()))) return undefined;
  if (undone && reminders < MOST_REMINDERS && reminders + rounds < MOST_ROUNDS.related) {
    await remind(task, answer, undone.note, reminders);
    return undefined;
  }
  if (undone?.warning) notify(task, undone.warning, "warning");

  const standing = await check.settle();
  const isDisputed = disputesTest(task.chat.events, answer) && !attempt?.hasEdits;
  // A model that has only talked, despite reminders, will not act on the check's failure either.
  if (!undone && !isDisputed && (await goesBack(standing))) return undefined;
  const verdict = await check.verdict(standing);
  const { grounds } = verdict;
  if (grounds.is === "bent" && !task.signal.aborted && (await returnBentCheck(task, grounds.paths, attempt)))
    return undefined;
  if (isDisputed && (grounds.is === "bent" || grounds.is === "failed"))
    notify(task, t("The model says that the test itself is wrong. That is for you to decide."), "warning");
  return { status: "done", answer, verdict };
}

/** It counts only once the model has been sent back, and so has been told what is expected of it. */
function disputesTest(events: readonly ChatEvent[], answer: string): boolean {
  const wasSentBack = ofType(currentTask(events), "note").some(
    ({ sendsBack }) => sendsBack === "check" || sendsBack === "bent",
  );
  return (
    wasSentBack && sentencesOf(withoutFences(answer)).some((each) => REPLY_WORDS.disputesTest.test(each.slice(0, 400)))
  );
}

/** False where the task asked for that change, or the model has been told once. */
async function returnBentCheck(task: Task, paths: string[], attempt?: Attempt): Promise<boolean> {
  const { events } = task.chat;
  const { changesTests, removes, aboutFailingTests, text } = intentOf(events);
  const isNamed = !aboutFailingTests && paths.length > 0 && paths.every((path) => text.includes(baseName(path)));
  const wasTold = ofType(currentTask(events), "note").some(({ sendsBack }) => sendsBack === "bent");
  // What is removed takes its tests with it.
  if (changesTests || (removes && !aboutFailingTests) || isNamed || wasTold) return false;
  const files = paths.slice(0, MOST_NAMED).join(", ");
  const wayOut = 'If the test itself is wrong, answer "The test is wrong" and say why: the user will decide.';
  const demand = (await attempt?.takeBack())
    ? "Fix the code, and leave the tests as they are."
    : files
      ? `The check passes only because you changed ${files}. Undo that, and fix the code. ${wayOut}`
      : `The check passes only because the failing tests no longer run. Undo that, and fix the code. ${wayOut}`;
  notify(task, t("The check passes only because its tests were changed, so the task goes back to the model."));
  sendBack(task, "bent", demand);
  return true;
}

/** False when another round would not help. */
async function returnFailure(task: Task, run: CheckEvent, attempt?: Attempt): Promise<boolean> {
  const { events } = task.chat;
  const { rounds } = returnsIn(events);
  const wasRunForChanges = !run.isBaseline && ofType(currentTask(events), "call").some(({ by }) => by === "verify");
  const hasChanges = wasRunForChanges || editedIn(currentWork(events)).length > 0;
  // If the user only asked to run the tests, the failure is the answer.
  if (!hasChanges && intentOf(events).kind !== "change") return false;
  const relevance = await relevanceOfRun(task, run);
  // The model has been sent back with this very run, and has changed nothing since.
  const isRepeat = eventsAfter(events, run).some(isReturn) && !attempt;
  if (rounds >= MOST_ROUNDS[relevance] || isRepeat || (!hasChanges && relevance !== "related")) {
    if (relevance !== "related")
      notify(task, t("{0} fails in the same way as before this task.", run.command), "warning");
    return false;
  }
  if (relevance === "related" && (await attempt?.takeBack())) {
    notify(
      task,
      t(
        "The check failed, so the attempt was taken back and the model starts afresh ({0} of {1}).",
        rounds + 1,
        MOST_ROUNDS.related,
      ),
    );
    return true;
  }
  notify(
    task,
    t("The check failed, so the task goes back to the model ({0} of {1}).", rounds + 1, MOST_ROUNDS[relevance]),
  );
  const demand =
    relevance === "related"
      ? "The task is not done. Fix the cause."
      : "It failed in the same way before your change. Fix the cause if it is part of the task; otherwise say so.";
  sendBack(task, "check", `${describeFailure(run, (await roomForResult(task, 2)).tokens)}\n${demand}`);
  return true;
}

/** After a reply that ended in edits: a quick check's result goes along with theirs, which saves the model a request. */
export async function reportCheck(task: Task, check: Check): Promise<void> {
  const { chat } = task;
  const results = ofType(eventsAfter(chat.events, lastOfType(chat.events, "reply")), "result");
  const runs = results.findLast(({ edit, ran }) => edit || ran)?.edit ? await check.runIfQuick() : [];
  for (const { outcome, command } of runs)
    if (outcome === "passed") chat.add({ type: "note", text: `\`${command}\` passes.` });
  const run = runs.at(-1);
  if (run?.outcome !== "failed") return;
  const isOthers = (await relevanceOfRun(task, run)) === "unrelated";
  const text = isOthers
    ? `\`${run.command}\` fails as it did before this task, in other code. Leave that alone.`
    : describeFailure(run, (await roomForResult(task, 2)).tokens);
  chat.add({ type: "note", text });
}

const isReturn = (event: ChatEvent): boolean =>
  (event.type === "restart" && !event.isGuess) ||
  (event.type === "note" && (event.sendsBack === "check" || event.sendsBack === "unfinished"));

/** How often the latest task has gone back for only talking, and how often for its check. */
function returnsIn(events: readonly ChatEvent[]): { reminders: number; rounds: number } {
  const returns = currentTask(events).filter(isReturn);
  const reminders = ofType(returns, "note").filter(({ sendsBack }) => sendsBack === "unfinished").length;
  return { reminders, rounds: returns.length - reminders };
}

/** A failure that is new since the task began always counts as related. */
async function relevanceOfRun(task: Task, run: CheckEvent): Promise<keyof typeof MOST_ROUNDS> {
  const work = currentWork(task.chat.events);
  const before = baselineOf(work, run);
  if (!before || !isOldFailure(run, before)) return "related";
  return relevanceOf(run.failure ?? "", intentOf(task.chat.events), editedIn(work), new ProjectFiles(task));
}

/** A model that writes its edit as a block again, after being told to call a tool, is better served by text actions. */
async function remind(task: Task, answer: string, note: string, reminders: number): Promise<void> {
  const { events } = task.chat;
  const hasNeverCalled = !ofType(events, "reply").some(({ calls }) => calls.length);
  const onlyTalks = reminders > 0 && (hasNeverCalled || (await editsIn(answer, readContext(task))).calls.length > 0);
  if (onlyTalks && switchToText(task, t("This model talks where it should call a tool.")))
    task.model.learn({ refused: [REFUSED.tools] });
  notify(task, t("The reply left its work undone, so it goes back to the model."));
  sendBack(task, "unfinished", `${note} ${actionsOf(events).reminder}`);
}

function sendBack({ chat }: Task, sendsBack: NoteEvent["sendsBack"], text: string): void {
  chat.add({ type: "note", text, sendsBack });
}

function notify({ chat }: Task, text: string, level: "info" | "warning" = "info"): void {
  chat.add({ type: "notice", level, text });
}
