/** What can be read straight from a chat's events. */

import type { ChatEvent, Edit, EventOf, ResultEvent } from "./events";

export function ofType<Type extends ChatEvent["type"]>(events: readonly ChatEvent[], type: Type): EventOf<Type>[] {
  return events.filter((event): event is EventOf<Type> => event.type === type);
}

export function lastOfType<Type extends ChatEvent["type"]>(
  events: readonly ChatEvent[],
  type: Type,
): EventOf<Type> | undefined {
  return events.findLast((event): event is EventOf<Type> => event.type === type);
}

export function editsOf({ edit, otherEdits = [] }: Pick<ResultEvent, "edit" | "otherEdits">): Edit[] {
  return edit ? [edit, ...otherEdits] : [];
}

/** The `end` event at `index`, with its survey if that came later. `first` is the position of `events[0]`. */
export function endAt(events: readonly ChatEvent[], index: number, first = 0): EventOf<"end"> | undefined {
  const end = events[index - first];
  if (end?.type !== "end") return undefined;
  const survey = end.isUnsurveyed && ofType(events, "survey").find((event) => event.end === index);
  if (!survey) return end;
  const { files, moreFiles, changes, sideEffects, leftAlone, unchecked } = survey;
  return {
    ...end,
    files,
    moreFiles,
    changes,
    report: { ...end.report, sideEffects, leftAlone, unchecked },
    isUnsurveyed: false,
  };
}

/** The latest task whose mode the user chose. */
export function lastOwnTask(events: readonly ChatEvent[]): EventOf<"task"> | undefined {
  return ofType(events, "task").findLast(({ isAside }) => !isAside);
}

/** The events of the latest task, from its `task` event on. */
export function currentTask(events: readonly ChatEvent[]): ChatEvent[] {
  const start = events.findLastIndex((event) => event.type === "task");
  return start < 0 ? [] : events.slice(start);
}

/** The latest task's events, without those that a restart has hidden from the model. */
export function standingEvents(events: readonly ChatEvent[]): ChatEvent[] {
  const standing: ChatEvent[] = [];
  for (let index = events.length - 1; index >= 0; index--) {
    const event = events[index] as ChatEvent;
    standing.push(event);
    if (event.type === "task") break;
    if (event.type === "restart") index = Math.min(index, event.from);
  }
  return standing.reverse();
}

/** Nine alphanumerics, as the strictest servers demand, and unique because the chat only grows. */
export function newCallId(events: readonly ChatEvent[], index = 0): string {
  return `c${events.length.toString(36).padStart(5, "0")}${index.toString(36).padStart(3, "0")}`;
}

/** The model must see this result before its answer can stand. */
export function needsAttention(result: ResultEvent): boolean {
  const { outcome, blocked, problems, ran, isCorrected, isObjectedTo } = result;
  return (
    outcome !== "ok" || Boolean(blocked || problems || isCorrected || isObjectedTo || ran?.exitCode || ran?.isOverdue)
  );
}
