/** What the log says of the briefings so far. */
import type { Attachment, ChatEvent, LineRange, Seen } from "./events";
import { currentTask, editsOf, lastOfType } from "./queries";

/** The lines that the latest briefing of this task shows for their own sake, best suspect first. */
export function suspectsShown(events: readonly ChatEvent[]): (LineRange & { path: string; rank: number })[] {
  return (lastOfType(currentTask(events), "briefing")?.attachments ?? [])
    .flatMap(({ seen, shown = [] }) =>
      shown.flatMap(({ first, last, rank }) =>
        seen && rank !== undefined ? { path: seen.path, first, last, rank } : [],
      ),
    )
    .sort((a, b) => a.rank - b.rank);
}

/** Whether one of these attachments shows the first and the last line of the range. */
export function isShown(attachments: Attachment[], path: string, { first, last }: LineRange): boolean {
  const ranges = attachments.flatMap(({ seen, shown = [] }) => (seen?.path === path ? shown : []));
  return [first, last].every((line) => ranges.some((range) => range.first <= line && line <= range.last));
}

/** Those that the model can still see: no compaction has removed them, and no later briefing of their task. */
export function visibleAttachments(events: readonly ChatEvent[]): Attachment[] {
  const { dropBefore = 0, shortenBefore = 0 } = lastOfType(events, "compaction") ?? {};
  let visible: Attachment[] = [];
  let briefing: Attachment[] = [];
  for (const event of events.slice(Math.max(dropBefore, shortenBefore))) {
    if (event.type === "task") briefing = [];
    if (event.type === "briefing") {
      visible = visible.filter((each) => !briefing.includes(each));
      briefing = event.attachments;
    }
    if ("attachments" in event) {
      const labels = event.attachments.map(({ label }) => label);
      visible = [...visible.filter(({ label }) => !labels.includes(label)), ...event.attachments];
    }
    // After an edit, what was shown is history, even if the file has since become the same again.
    for (const { path } of event.type === "result" ? editsOf(event) : [])
      visible = visible.filter(({ seen }) => seen?.path !== path);
  }
  return visible;
}

/** The files that an event shows to the model. */
export function filesShownIn(event: ChatEvent | undefined): Seen[] {
  if (event?.type === "result") return event.seen ? [event.seen, ...(event.alsoSeen ?? [])] : [];
  return event && "attachments" in event ? event.attachments.flatMap(({ seen }) => seen ?? []) : [];
}

/** The fingerprint of the file as the model last knew it, if it ever did. */
export function lastSeen(events: readonly ChatEvent[], path: string): string | undefined {
  for (let index = events.length - 1; index >= 0; index--) {
    const seen = filesShownIn(events[index]).find((each) => each.path === path);
    if (seen) return seen.hash;
  }
  return undefined;
}
