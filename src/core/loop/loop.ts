import { ask } from "../ask/ask";
import { brief } from "../briefing/brief";
import { hookAbortReason } from "../call/hooks/run";
import { Check } from "../check/check";
import { checksToOffer } from "../check/choice";
import { t } from "../l10n";
import { type Ending, hookAborted } from "../log/ending";
import type { EndEvent } from "../log/events";
import { currentTask } from "../log/queries";
import { filesShownIn } from "../log/shown";
import { setUp } from "../protocols/choose";
import { protocolOf } from "../protocols/index";
import { messageOf } from "../util";
import { intentOf } from "../wording/intent";
import { act } from "./act";
import { nextStep, type Watchers } from "./facts";
import { announceGuesses, briefAfterRestart, mayGuess } from "./guesses";
import { NestedRules } from "./nested-rules";
import { closeOpenCalls } from "./recovery";
import { endTask } from "./report";
import { sendBack } from "./send-back";
import { StallWatch } from "./stall";
import { addSteering } from "./steering";
import type { Task } from "./task";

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

async function takeTurns(task: Task): Promise<Ending> {
  const { chat, settings } = task;
  const blockedAtStart = abortedByHook(task);
  if (blockedAtStart) return blockedAtStart;
  const check = new Check(task);
  await check.runFirst();
  await brief(task, () => mayGuess(task, check));
  announceGuesses(task);

  const watchers = { check, stall: new StallWatch(task), rules: new NestedRules(task) };
  for (let number = 1; number <= settings.maxTurns; number++) {
    await prepareTurn(task, watchers);
    const reply = abortedByHook(task) ?? (await ask(task));
    if ("status" in reply) return reply;
    const turn = await act(task, reply, check);
    const next = await nextStep(task, turn, watchers);
    if (next.kind === "sendBack") await sendBack(task, next, turn.attempt);
    if (next.kind === "end") {
      for (const text of next.warnings) chat.add({ type: "notice", level: "warning", text });
      return next.ending;
    }
  }
  const answer = t(
    "The task reached its limit of {0} turns. Continue it, or raise myagent.maxTurns.",
    settings.maxTurns,
  );
  return { status: "max_turns", answer, remedy: "continue" };
}

/** Brings up to date all that the next request holds besides the results. */
async function prepareTurn(task: Task, { check, rules }: Watchers): Promise<void> {
  const { chat, mode, problems } = task;
  await briefAfterRestart(task, check);
  await addSteering(task);
  await rules.add();
  await task.refreshTools();
  setUp(task, protocolOf(chat.events).kind);
  if (mode === "readOnly" || intentOf(chat.events).kind === "question") return;
  problems.warmUp?.(currentTask(chat.events).flatMap((event) => filesShownIn(event).map(({ path }) => path)));
}

function abortedByHook({ chat, signal }: Pick<Task, "chat" | "signal">): Ending | undefined {
  const reason = signal.aborted ? undefined : hookAbortReason(chat.events);
  return reason ? hookAborted(reason) : undefined;
}
