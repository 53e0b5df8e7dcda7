/** Brings an event of format 1 up to date as it is read. Such a file may go on with newer events, so each is judged by its own fields. */
import { type ChatEvent, REFUSED, type Report } from "../../core/log/events";

export function migrated(event: ChatEvent): ChatEvent {
  // A request without `wire` names refused images by their field in chat completions.
  if (event.type === "request" && !event.wire && event.omit?.includes("image_url"))
    return { ...event, omit: [...event.omit, REFUSED.images] };
  if (event.type === "end" && !event.report.grounds) return { ...event, report: withGrounds(event.report) };
  return event;
}

/** `verified` then meant only that the check had passed. */
function withGrounds(report: Report): Report {
  if (report.task === "verified") return { ...report, task: "passing", grounds: { is: "noProof" }, checks: [] };
  return { ...report, grounds: report.task === "failed" ? { is: "failed", tests: [] } : { is: "notRun" }, checks: [] };
}
