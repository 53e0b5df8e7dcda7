/** The hooks on what the user sends, and on the model's answer. */

import { t } from "../../l10n";
import type { NewEvent, UserMessage } from "../../log/events";
import { currentTask, ofType } from "../../log/queries";
import type { CallContext } from "../context";
import { eventsOf, hookAbortReason, runHook, runRecorded } from "./run";

/**
 * The message as it may be recorded, and the events that follow it. One that is blocked, perhaps for a secret in it,
 * is kept only in a notice, which no request carries.
 */
export async function screenMessage(
  task: CallContext,
  message: UserMessage,
  opensTask: boolean,
): Promise<{ message: UserMessage; events: NewEvent[] }> {
  const events: NewEvent[] = [];
  for (const hook of task.hooks.all.filter(({ point }) => point === "UserPromptSubmit")) {
    const answer = await runHook(task, hook, { prompt: message.text });
    const { event, reason, context } = answer;
    // Stop has cut the hook short, and an unscreened message must not wait in the chat for the next request.
    if (event.outcome === "blocked" || task.signal.aborted) {
      const endsTask = event.endsTask ?? (opensTask ? reason || hook.command : undefined);
      const isBlocked = event.outcome === "blocked";
      const text = isBlocked
        ? t("A hook kept this message from the model: {0}", message.text)
        : t("This message was stopped before it was sent: {0}", message.text);
      events.push(...(isBlocked ? [{ ...event, endsTask }] : []), {
        type: "notice",
        level: "warning",
        text,
        unsent: { message, mode: task.mode },
      });
      return { message: { text: t("(A message that was not sent.)"), attachments: [], images: [] }, events };
    }
    events.push(...eventsOf(answer), ...(context ? [{ type: "note" as const, text: `From a hook: ${context}` }] : []));
  }
  return { message, events };
}

/** Runs the Stop hooks. Returns why they would send the work back, unless one has ended the task. */
export async function stopHookObjections(task: CallContext, answer: string): Promise<string[]> {
  const { chat, hooks, signal } = task;
  const returns = ofType(currentTask(chat.events), "note").filter(({ sendsBack }) => sendsBack === "hook").length;
  const reasons: string[] = [];
  for (const hook of hooks.all.filter(({ point }) => point === "Stop")) {
    if (signal.aborted) return [];
    const { event, reason } = await runRecorded(task, hook, {
      stop_hook_active: returns > 0,
      last_assistant_message: answer,
    });
    if (event.outcome === "blocked") reasons.push(reason);
  }
  return hookAbortReason(chat.events) ? [] : reasons;
}
