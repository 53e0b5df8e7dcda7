import { t } from "../l10n";
import type { Log } from "../log/events";
import { currentTask, ofType } from "../log/queries";
import { endTask } from "./report";

const INTERRUPTED =
  "ERROR: This call was interrupted, outcome unknown. It was not run again; check before you repeat it.";

/** Gives each call that lacks one its result. Nothing is ever run again. */
export function closeOpenCalls(chat: Log, text = INTERRUPTED): void {
  const events = currentTask(chat.events);
  const answered = new Set(ofType(events, "result").map((result) => result.callId));
  const nested = ofType(events, "call").map(({ call }) => ({ call, nested: true }));
  const direct = ofType(events, "reply").flatMap(({ calls }) => calls.map((call) => ({ call, nested: undefined })));
  for (const each of [...nested, ...direct].filter(({ call }) => !answered.has(call.id))) {
    chat.add({
      type: "result",
      callId: each.call.id,
      name: each.call.name,
      outcome: "interrupted",
      text,
      ms: 0,
      nested: each.nested,
    });
  }
}

/** Ends a task that a crash or a reload left open. */
export function recover(chat: Log): void {
  const events = currentTask(chat.events);
  if (!events.length || ofType(events, "end").length) return;
  closeOpenCalls(chat);
  const answer = t("The window closed while the task was running.");
  endTask(chat, { status: "cancelled", answer, remedy: "continue" });
}
