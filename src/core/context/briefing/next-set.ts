/** Decides whether a try that starts afresh is shown other code than the one before it. */
import { type ChatEvent, currentTask, ofType } from "../../events";

/** Another try with the same set is cheap, since the server has the request in its cache. Another set must be read. */
const TRIES_PER_SET = 1;

/** Called just after a `restart` event. */
export function needsNewSet(events: readonly ChatEvent[]): boolean {
  const task = currentTask(events);
  const briefedAt = task.findLastIndex(({ type }) => type === "briefing");
  return briefedAt >= 0 && ofType(task.slice(briefedAt), "restart").length >= TRIES_PER_SET && isBackAtStart(events);
}

/** A reply that still stands was written for the briefing before it, which must then stay as it is. */
function isBackAtStart(events: readonly ChatEvent[]): boolean {
  const start = events.findLastIndex(({ type }) => type === "task");
  const takenBack = events.flatMap((event, to) => (event.type === "restart" ? { from: event.from, to } : []));
  return events.every(
    ({ type }, at) =>
      at < start ||
      (type !== "compaction" && (type !== "reply" || takenBack.some(({ from, to }) => from <= at && at < to))),
  );
}
