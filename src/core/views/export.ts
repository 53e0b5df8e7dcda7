import type { ChatEvent } from "../events";
import { oneLine } from "../util";
import { targetOf } from "./calls";
import { itemsOf, titleOf } from "./transcript";

/** A fence longer than any inside, so that a result cannot break out of it. */
function fenced(text: string, language = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

function sectionOf(event: ChatEvent): string {
  switch (event.type) {
    case "task":
    case "steer":
      return `## User\n\n${event.text}`;
    case "reply":
      return event.text && `## MyAgent\n\n${event.text}`;
    case "result":
      return `## MyAgent\n\n${event.finalAnswer}`;
    case "notice":
      return `> ${oneLine(event.text, 1000)}`;
    case "revert":
      return `> Reverted: ${event.changes.map(({ path }) => path).join(", ")}`;
    case "end":
      return `> ${event.status} (${event.report.task}), ${event.turns} turns, ${event.requests} requests${event.status === "done" ? "" : `: ${oneLine(event.answer, 1000)}`}`;
    default:
      return "";
  }
}

export function markdownOf(events: readonly ChatEvent[]): string {
  const sections = itemsOf(events, 0).map((item) => {
    if (item.kind === "event") return sectionOf(item.event);
    const { call, result } = item;
    const diff = result?.edit ? `\n\n${fenced(result.edit.diff, "diff")}` : "";
    return `**${call.name}**\n\n${fenced(`> ${targetOf(call)}\n${result?.text ?? ""}`)}${diff}`;
  });
  return `${[`# ${titleOf(events)}`, ...sections].filter(Boolean).join("\n\n")}\n`;
}
