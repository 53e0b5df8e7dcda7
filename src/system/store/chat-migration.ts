/**
 * Brings an event of format 1 up to date as it is read, so that no other code need know what it lacked. Such a file may
 * go on with newer events, so each is judged by its own fields.
 */
import { type ChatEvent, type EventOf, REFUSED, type Report } from "../../core/log/events";
import { lastOfType } from "../../core/log/queries";

export function migrated(event: ChatEvent, earlier: readonly ChatEvent[]): ChatEvent {
  if (event.type === "setup") return { ...event, actions: event.actions ?? "tools" };
  if (event.type === "request" && !event.wire) return { ...event, omit: omittedBy(event) };
  if (event.type === "end") return migratedEnd(event, earlier);
  return event;
}

/** Such a request named refused images by their field in chat completions, and had no marks for Claude's cache. */
function omittedBy({ omit = [], model }: EventOf<"request">): string[] {
  const images = omit.includes("image_url") ? [REFUSED.images] : [];
  return [...new Set([...omit, ...images, ...(/claude/i.test(model) ? ["cache_control"] : [])])];
}

function migratedEnd(end: EventOf<"end">, earlier: readonly ChatEvent[]): EventOf<"end"> {
  const { confined = 0, unconfined, unchecked, grounds } = end.report;
  const report = {
    ...(grounds ? end.report : withGrounds(end.report)),
    confined,
    unchecked: { ...unchecked, ranPrograms: unchecked.ranPrograms ?? unconfined > 0 },
  };
  // A file that was moved out of an ignored folder was then recorded as one that the task made.
  const startedAt = unchecked.ranPrograms === undefined ? lastOfType(earlier, "task")?.at : undefined;
  const changes = end.changes.map((change) =>
    startedAt && change.before === null ? { ...change, newUnlessBefore: startedAt } : change,
  );
  const remedy = (end.remedy as string) === "useCodeActions" ? "useTextActions" : end.remedy;
  return { ...end, report, changes, remedy };
}

/** `verified` then meant only that the check had passed. */
function withGrounds(report: Report): Report {
  if (report.task === "verified") return { ...report, task: "passing", grounds: { is: "noProof" }, checks: [] };
  return { ...report, grounds: report.task === "failed" ? { is: "failed", tests: [] } : { is: "notRun" }, checks: [] };
}
