import { type EndEvent, lastOfType, type ReplyEvent, type Report } from "../events";
import { t } from "../l10n";
import { messageOf } from "../util";
import { ask } from "./ask";
import { integrityOf } from "./integrity";
import { perform } from "./perform";
import { closeOpenCalls } from "./recovery";
import { endOf } from "./report";
import { StallWatch } from "./stall";
import { type Ending, stopped, type Task } from "./task";
import { verdictSoFar, verify } from "./verify";
import { roomForResult } from "./window";

/** Runs the task whose `task` event is the chat's latest. Whatever happens, it records exactly one `end`. */
export async function runTask(task: Task): Promise<EndEvent> {
  // The snapshot is taken while the model thinks. Whatever needs it waits for it, and sees its failure.
  task.checkpoint.ready().catch(() => {});
  const ending = await takeTurns(task).catch(
    (error): Ending => ({ status: "error", answer: messageOf(error), remedy: "retry" }),
  );
  closeOpenCalls(task.chat);
  const end = endOf(
    task.chat.events,
    { verdict: verdictSoFar(task), ...ending },
    await integrityOf(task).catch(() => undefined),
  );
  task.chat.add(end);
  return end;
}

async function takeTurns(task: Task): Promise<Ending> {
  const stall = new StallWatch(task);
  for (let turn = 1; turn <= task.settings.maxTurns; turn++) {
    await steer(task);
    const reply = await ask(task);
    if ("status" in reply) return reply;
    if (reply.cutOff === "repetition")
      return stalled(t("The model kept repeating its own text, so its reply was stopped."));

    const answer = await act(task, reply);
    const verdict = answer !== undefined && (await judge(task));
    if (task.signal.aborted) return stopped();
    if (verdict) return { status: "done", answer, verdict };

    const evidence = await stall.check();
    if (evidence) return stalled(t("The model is going round in circles, even after a warning: {0}", evidence));
  }
  const answer = t(
    "The task reached its limit of {0} turns. Continue it, or raise myagent.maxTurns.",
    task.settings.maxTurns,
  );
  return { status: "max_turns", answer, remedy: "continue" };
}

/** Does what the reply asks. Returns the model's answer if it has given one. */
async function act(task: Task, reply: ReplyEvent): Promise<string | undefined> {
  if (reply.cutOff === "repeatedCalls") {
    closeOpenCalls(task.chat, "ERROR: Not run yet, because your reply kept repeating its calls. Send one call, once.");
    return undefined;
  }
  if (reply.cutOff) {
    closeOpenCalls(task.chat, "ERROR: This call was not run, because the reply was cut off.");
    task.chat.add({
      type: "note",
      text: "Your reply hit the output limit and was cut off, so nothing in it ran. Go on in smaller steps.",
    });
    return undefined;
  }
  if (!reply.calls.length) return reply.text;
  for (const [index, call] of reply.calls.entries()) {
    const next = task.tools.find((tool) => tool.spec.name === reply.calls[index + 1]?.name);
    const room = await roomForResult(task, reply.calls.length - index);
    await perform(task, call, { room, editFollows: next?.kind === "edit" });
  }
  return lastOfType(task.chat.events, "result")?.finalAnswer;
}

/** The verdict on a task that the model calls done. Undefined when there is more for it to do. */
async function judge(task: Task): Promise<Report["task"] | undefined> {
  return task.signal.aborted || (await steer(task)) ? undefined : verify(task);
}

/** Adds what the user has said meanwhile. True if there was anything. */
async function steer(task: Task): Promise<boolean> {
  const messages = await task.takeSteering();
  for (const message of messages) task.chat.add({ type: "steer", ...message });
  return messages.length > 0;
}

const stalled = (answer: string): Ending => ({ status: "stalled", answer, remedy: "continue" });
