/** What stands in for the steps that a compaction drops. */
import type { Attachment, ChatEvent } from "../log/events";
import { editsOf, lastOfType, ofType } from "../log/queries";
import { filesShownIn } from "../log/shown";
import { ellipsis, unique } from "../util";
import { formatPlan, planOf } from "../views/plan";
import { headOf } from "./bound";
import { attachmentText, READ_ONLY_NOTE } from "./messages";
import { estimateTokens } from "./tokens";

const within = (text: string, tokens: number): string => headOf(text, { tokens, characters: Number.POSITIVE_INFINITY });

/** The latest text of each standing attachment, apart from those of an attempt that was taken back. */
export function standingAttachments(events: readonly ChatEvent[]): Map<string, Attachment> {
  const takenBack = events.flatMap((event, to) => (event.type === "restart" ? { from: event.from, to } : []));
  const all = events.flatMap((event, index) =>
    "attachments" in event && !takenBack.some(({ from, to }) => from <= index && index < to) ? event.attachments : [],
  );
  return new Map(all.filter((each) => each.standing).map((each) => [each.label, each]));
}

/** The runtime writes all of this but `summary`, so the task and the file lists never depend on a model's memory. */
export function recapOf(events: readonly ChatEvent[], dropBefore: number, summary: string, limit: number): string {
  const dropped = events.slice(0, dropBefore);
  const task = lastOfType(events, "task");
  const results = ofType(dropped, "result");
  const read = results.flatMap((result) => (result.edit ? [] : filesShownIn(result).map(({ path }) => path)));
  const changed = results.flatMap(editsOf).map(({ path }) => path);
  const standing = [...standingAttachments(dropped).values()].map(({ label, text }) => {
    const kept = within(text, limit / 8);
    return attachmentText({ label, text: kept === text ? text : `${kept}\n[The rest was cut to save room.]` });
  });
  const plan = planOf(events);
  const sections = [
    ...standing,
    "[Earlier steps were removed to save room. This is what remains of them.]",
    fileList("Files read", read, limit / 8),
    fileList("Files changed", changed, limit / 8),
    summary && `Summary of the work so far:\n${within(summary, limit / 8)}`,
    plan.length > 0 && `Your plan:\n${within(formatPlan(plan), limit / 8)}`,
    task?.mode === "readOnly" && dropped.includes(task) && READ_ONLY_NOTE,
    ...userMessages(events, dropBefore, limit / 5).map((text) => `The user wrote:\n${text}`),
  ];
  return sections.filter(Boolean).join("\n\n");
}

function fileList(title: string, paths: string[], tokens: number): string {
  const all = unique(paths.toReversed());
  if (!all.length) return "";
  const kept = within(all.join("\n"), tokens).split("\n");
  return `${title}: ${kept.join(", ")}${kept.length < all.length ? `, and ${all.length - kept.length} earlier ones` : ""}`;
}

/** The current task's messages whole; of earlier tasks the first and then the newest, as far as `tokens` go. */
function userMessages(events: readonly ChatEvent[], dropBefore: number, tokens: number): string[] {
  const taskStart = events.findLastIndex((event) => event.type === "task");
  const messages = events
    .slice(0, dropBefore)
    .flatMap((event, index) => (event.type === "task" || event.type === "steer" ? { index, text: event.text } : []));
  const earlier = messages.filter(({ index }) => index < taskStart);
  const kept = new Map<number, string>();
  let left = tokens;
  for (const { index, text } of [...earlier.slice(0, 1), ...earlier.slice(1).reverse()]) {
    const part = estimateTokens(text) <= left ? text : ellipsis(text, 200);
    left -= estimateTokens(part) + 8;
    if (left >= 0) kept.set(index, part);
  }
  return messages.flatMap(({ index, text }) => (index >= taskStart ? text : (kept.get(index) ?? [])));
}

/** Asks for a summary of `events`, within `tokens`. When they do not fit, the oldest are left out. */
export function summaryPrompt(events: readonly ChatEvent[], previous: string, tokens: number): string {
  const lines = events.flatMap((event) => {
    if (event.type === "task" || event.type === "steer") return `User: ${ellipsis(event.text, 1500)}`;
    if (event.type === "result" && !event.nested) return `Result: ${ellipsis(event.text, 400)}`;
    if (event.type !== "reply") return [];
    const calls = event.inText ? [] : event.calls.map((call) => `${call.name}(${ellipsis(call.arguments, 300)})`);
    return `Agent: ${[ellipsis(event.text, 1500), ...calls].filter(Boolean).join(" ")}`;
  });
  const earlier = previous && `Summary of the steps before these:\n${within(previous, tokens / 6)}`;
  const instruction =
    "Above is a coding agent's work so far. In at most 250 words, note what it needs in order to go on: findings, " +
    "decisions, changes made, what failed, and what remains. Keep exact names and paths. Reply with the notes alone.";
  let left = tokens - estimateTokens(earlier + instruction);
  const firstKept = lines.findLastIndex((line) => {
    left -= estimateTokens(line) + 2;
    return left < 0;
  });
  return [earlier, lines.slice(firstKept + 1).join("\n"), instruction].filter(Boolean).join("\n\n");
}
