import { ask } from "../ask/ask";
import { LONGEST_REPLY } from "../ask/repetition";
import { brief } from "../briefing/brief";
import { holdsAnswer, screenMessage } from "../call/hooks/messages";
import { haltIn } from "../call/hooks/run";
import { Check } from "../check/check";
import { checksToOffer } from "../check/choice";
import { t } from "../l10n";
import { currentTask, type EndEvent } from "../log/events";
import { seenIn } from "../log/shown";
import { setUp } from "../protocols/choose";
import { actionsOf } from "../protocols/index";
import { messageOf } from "../util";
import { intentOf } from "../wording/intent";
import { act } from "./act";
import { Attempt } from "./attempt";
import { judge, reportCheck } from "./finish";
import { announceGuesses, briefAfterRestart, discardGuess, mayGuess } from "./guesses";
import { NestedRules } from "./nested-rules";
import { closeOpenCalls } from "./recovery";
import { endTask } from "./report";
import { StallWatch } from "./stall";
import { restartIfStuck } from "./stuck";
import { type Ending, stopped, type Task } from "./task";

/** Runs the task whose `task` event is the chat's latest. Whatever happens, it records exactly one `end`. */
export async function runTask(task: Task, work: (task: Task) => Promise<Ending> = takeTurns): Promise<EndEvent> {
  // The snapshot is taken while the model thinks. Whatever needs it waits for it, and sees its failure.
  task.checkpoint.ready().catch(() => {});
  const ending = await work(task).catch(
    (error): Ending => ({ status: "error", answer: messageOf(error), remedy: "retry" }),
  );
  closeOpenCalls(task.chat);
  const survey = await task.checkpoint.survey().catch(() => undefined);
  const wasChecked = ending.verdict && ending.verdict.grounds.is !== "notRun";
  const offeredChecks = wasChecked ? undefined : await checksToOffer(task, survey?.files ?? []).catch(() => undefined);
  return endTask(task.chat, { ...ending, offeredChecks }, survey);
}

function warmUp({ chat, mode, problems }: Task): void {
  if (mode === "readOnly" || intentOf(chat.events).kind === "question") return;
  problems.warmUp?.(currentTask(chat.events).flatMap((event) => seenIn(event).map(({ path }) => path)));
}

async function takeTurns(task: Task): Promise<Ending> {
  const halted = haltOf(task);
  if (halted) return halted;
  const check = new Check(task);
  await check.runFirst();
  await brief(task, () => mayGuess(task, check));
  announceGuesses(task);
  const stall = new StallWatch(task);
  const rules = new NestedRules(task);
  for (let turn = 1; turn <= task.settings.maxTurns; turn++) {
    await briefAfterRestart(task, check);
    await steer(task);
    await rules.add();
    await task.refreshTools();
    setUp(task, actionsOf(task.chat.events).kind);
    warmUp(task);
    const reply = haltOf(task) ?? (await ask(task));
    if ("status" in reply) return reply;
    if (reply.cutOff === "repetition")
      return stalled(t("The model kept repeating its own text, so its reply was stopped."));
    if (reply.cutOff === "endless") {
      const { characters, calls } = LONGEST_REPLY;
      return stalled(
        t("The reply went past the limit of {0} characters or {1} calls, so it was stopped.", characters, calls),
      );
    }

    const attempt = await Attempt.begin(task, reply);
    const answer = await act(task, reply, check);
    if (reply.isGuess && attempt && (await discardGuess(check, attempt))) continue;
    if (answer === undefined && !haltOf(task)) await reportCheck(task, check);
    const mayEnd = answer !== undefined && !task.signal.aborted && !haltOf(task) && !(await steer(task));
    const judged = mayEnd && !(await rules.holdAnswer()) && (await judge(task, answer, check, attempt));
    const ending = (judged && (await afterStopHooks(task, judged, check))) || haltOf(task);
    if (task.signal.aborted) return stopped();
    if (ending) return ending;

    const evidence = await stall.check();
    if (evidence) return stalled(t("The model is going round in circles, even after a warning: {0}", evidence));
    await restartIfStuck(task);
  }
  const answer = t(
    "The task reached its limit of {0} turns. Continue it, or raise myagent.maxTurns.",
    task.settings.maxTurns,
  );
  return { status: "max_turns", answer, remedy: "continue" };
}

/** Adds what the user has said meanwhile. True if there was anything. */
async function steer(task: Task): Promise<boolean> {
  const messages = await task.takeSteering();
  for (const written of messages) {
    const { message, events } = await screenMessage(task, written, false);
    for (const event of [{ type: "steer" as const, ...message }, ...events]) task.chat.add(event);
  }
  return messages.length > 0;
}

/** Undefined when a hook has sent the work back. */
async function afterStopHooks(task: Task, ending: Ending, check: Check): Promise<Ending | undefined> {
  if (!task.hooks.all.some(({ point }) => point === "Stop")) return ending;
  const before = await task.checkpoint.fingerprint();
  if (await holdsAnswer(task, ending.answer)) return undefined;
  // A hook may have changed files, such as by formatting them.
  const hasChanged = before !== (await task.checkpoint.fingerprint());
  return hasChanged ? { ...ending, verdict: await check.verdict(await check.settle()) } : ending;
}

function haltOf({ chat, hooks, signal }: Task): Ending | undefined {
  const reason = hooks.all.length > 0 && !signal.aborted && haltIn(chat.events);
  return reason ? { status: "error", answer: t("A hook ended the task: {0}", reason) } : undefined;
}

const stalled = (answer: string): Ending => ({ status: "stalled", answer, remedy: "continue" });
