import type { ChatEvent } from "../events";
import { oneLine } from "../util";
import { targetOf } from "./calls";

/** An event's line in the log channel. File contents and command output stay out of it. */
export function logLineOf(event: ChatEvent): string | undefined {
  switch (event.type) {
    case "task":
      return `task (${event.mode}): ${oneLine(event.text, 120)}`;
    case "request":
      return `${event.summaryPrompt ? "summary request" : event.dryRun ? "dry run" : "request"} to ${event.origin}: about ${event.estimate} of ${event.window} tokens`;
    case "reply": {
      const tokens = event.usage
        ? `${event.usage.prompt} tokens in${event.usage.cached ? ` (${event.usage.cached} cached)` : ""}, ${event.usage.completion} out`
        : "no usage reported";
      const calls = event.calls.map((call) => `${call.name} ${oneLine(targetOf(call), 80)}`).join("; ");
      return `reply in ${event.ms} ms, ${tokens}${event.cutOff ? `, cut off (${event.cutOff})` : ""}: ${calls || "no calls"}`;
    }
    case "result":
      return `${event.name}: ${event.outcome} in ${event.ms} ms${event.decision ? ` (${event.decision})` : ""}`;
    case "briefing":
    case "rules":
      return `attached: ${event.attachments.map(({ label }) => label).join(", ")}`;
    case "hook":
      return `${event.point} hook ${event.outcome} in ${event.ms} ms: ${oneLine(event.command, 120)}`;
    case "check":
      return `check ${event.outcome}: ${oneLine(event.command, 120)}`;
    case "notice":
      return `notice: ${oneLine(event.text, 300)}`;
    case "note":
      return `note: ${oneLine(event.text.split("\n", 1).join(), 300)}`;
    case "compaction":
      return `compacted from about ${event.tokens.before} to ${event.tokens.after} tokens`;
    case "end":
      return `${event.status} after ${event.turns} turns and ${event.requests} requests${event.status === "done" ? "" : `: ${oneLine(event.answer, 300)}`}`;
    default:
      return undefined;
  }
}
