import type { Call, ChatEvent } from "../log/events";
import { isRecord, oneLine, parseJson } from "../util";

/** A password in an address, after a flag, or in a variable. */
const PASSWORD =
  /(?<=:\/\/[^\s/:@]*:)[^\s/@]+(?=@)|(?<=(?:pass\w*|pwd|secret|token|key|auth\w*)["']?(?:[=:] ?| )|Bearer )[^\s"']+/gi;

/** Any other word of a command may be a password. */
function programIn(command: string): string {
  return /^\s*[\w./\\-]+(?=\s|$)/.exec(command)?.[0].trim() ?? "(a command)";
}

function subjectOf({ arguments: written }: Call): string {
  const args = parseJson(written);
  const { command, path } = isRecord(args) ? args : {};
  return oneLine(typeof command === "string" ? programIn(command) : typeof path === "string" ? path : "", 80);
}

const scrubbed = (text: string, length: number): string => oneLine(text, length).replace(PASSWORD, "…");

/** An event's line in a log, which people pass on. The user's words, commands' arguments, file contents and output stay out of it. */
export function logLineOf(event: ChatEvent): string | undefined {
  switch (event.type) {
    case "task":
      return `task (${event.mode}): ${event.text.length} characters`;
    case "request":
      return `${event.summaryPrompt ? "summary request" : event.dryRun ? "dry run" : "request"} to ${event.origin}: about ${event.estimate} of ${event.window} tokens`;
    case "reply": {
      const tokens = event.usage
        ? `${event.usage.prompt} tokens in${event.usage.cached ? ` (${event.usage.cached} cached)` : ""}, ${event.usage.completion} out`
        : "no usage reported";
      const calls = event.calls.map((call) => `${call.name} ${subjectOf(call)}`).join("; ");
      return `reply in ${event.ms} ms, ${tokens}${event.cutOff ? `, cut off (${event.cutOff})` : ""}: ${calls || "no calls"}`;
    }
    case "result":
      return `${event.name}: ${event.outcome} in ${event.ms} ms${event.decision ? ` (${scrubbed(event.decision.split(":", 1).join(), 200)})` : ""}`;
    case "briefing":
    case "rules":
      return `attached: ${event.attachments.map(({ label }) => label).join(", ")}`;
    case "hook":
      return `${event.point} hook ${event.outcome} in ${event.ms} ms: ${programIn(event.command)}`;
    case "check":
      return `check ${event.outcome}: ${programIn(event.command)}`;
    case "notice":
      return event.unsent ? "notice: a message was not sent" : `notice: ${scrubbed(event.text, 300)}`;
    case "note":
      return `note to the model${event.sendsBack ? `, sending the task back (${event.sendsBack})` : ""}`;
    case "compaction":
      return `compacted from about ${event.tokens.before} to ${event.tokens.after} tokens`;
    case "end":
      return `${event.status} after ${event.turns} turns and ${event.requests} requests${event.remedy && event.status !== "stalled" ? `: ${scrubbed(event.answer, 300)}` : ""}`;
    default:
      return undefined;
  }
}
