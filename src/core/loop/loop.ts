import { ask } from "../ask/ask";
import { LONGEST_REPLY } from "../ask/repetition";
import { brief } from "../context/briefing/brief";
import type { EndEvent } from "../events";
import { t } from "../l10n";
import { type Ending, stopped, type Task } from "../task";
import { messageOf } from "../util";
import { act } from "./act";
import { Attempt } from "./attempt";
import { Check } from "./check/check";
import { judge, reportCheck } from "./finish";
import { closeOpenCalls } from "./recovery";
import { endTask } from "./report";
import { StallWatch } from "./stall";

/** Runs the task whose `task` event is the chat's latest. Whatever happens, it records exactly one `end`. */
export async function runTask(task: Task, work: (task: Task) => Promise<Ending> = takeTurns): Promise<EndEvent> {
  // The snapshot is taken while the model thinks. Whatever needs it waits for it, and sees its failure.
  task.checkpoint.ready().catch(() => {});
  const ending = await work(task).catch(
    (error): Ending => ({ status: "error", answer: messageOf(error), remedy: "retry" }),
  );
  closeOpenCalls(task.chat);
  return endTask(task.chat, ending, await task.checkpoint.survey().catch(() => undefined));
}

async function takeTurns(task: Task): Promise<Ending> {
  const check = new Check(task);
  await check.runFirst();
  await brief(task);
  const stall = new StallWatch(task);
  for (let turn = 1; turn <= task.settings.maxTurns; turn++) {
    await steer(task);
    const reply = await ask(task);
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
    if (answer === undefined) await reportCheck(task, check);
    const ending =
      answer !== undefined &&
      !task.signal.aborted &&
      !(await steer(task)) &&
      (await judge(task, answer, check, attempt));
    if (task.signal.aborted) return stopped();
    if (ending) return ending;

    const evidence = await stall.check();
    if (evidence) return stalled(t("The model is going round in circles, even after a warning: {0}", evidence));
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
  for (const message of messages) task.chat.add({ type: "steer", ...message });
  return messages.length > 0;
}

const stalled = (answer: string): Ending => ({ status: "stalled", answer, remedy: "continue" });
