/** Runs one hook, and records its answer. */

import type { ChatEvent, NewEvent } from "../../log/events";
import { currentTask, ofType } from "../../log/queries";
import type { Hook, HookRun } from "../../ports/hooks";
import { messageOf } from "../../util";
import type { CallContext } from "../context";
import { answerOf, type HookAnswer } from "./answer";

export async function runHook(task: CallContext, hook: Hook, input: Record<string, unknown>): Promise<HookAnswer> {
  const started = Date.now();
  task.progress.show({ is: "runningHook" });
  const running = hook.problem
    ? Promise.reject(new Error(hook.problem))
    : task.hooks.run(hook, { hook_event_name: hook.point, ...input }, task.signal);
  const run = await running.catch((error): HookRun => ({ stdout: "", stderr: messageOf(error) }));
  task.progress.show({ is: "working" });
  return answerOf(hook, run, { ms: Date.now() - started, isStopped: task.signal.aborted });
}

export function eventsOf({ event, message }: HookAnswer): NewEvent[] {
  return message ? [event, { type: "notice", level: "info", text: message }] : [event];
}

/** Runs a hook in the course of a task, so that what it changes is the task's, and is reverted with it. */
export async function runRecorded(task: CallContext, hook: Hook, input: Record<string, unknown>): Promise<HookAnswer> {
  await task.checkpoint.ready();
  const ended = await task.checkpoint.beforeProgram();
  const answer = await runHook(task, hook, input).finally(ended);
  if (!task.signal.aborted) for (const event of eventsOf(answer)) task.chat.add(event);
  return answer;
}

/** Why a hook has ended the latest task, if one has. */
export function hookAbortReason(events: readonly ChatEvent[]): string | undefined {
  return ofType(currentTask(events), "hook").find(({ endsTask }) => endsTask)?.endsTask;
}
