import type { ChatEvent } from "../log/events";
import { fenced } from "../text/fences";
import { oneLine } from "../util";
import { diffOf, targetOf } from "./calls";
import { describeHook, isWorthShowing } from "./hooks";
import { itemsOf, titleOf } from "./transcript";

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
    case "hook":
      return isWorthShowing(event)
        ? `> ${describeHook(event)}\n\n${fenced(`> ${event.command}\n${event.output}`)}`
        : "";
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
    if (item.kind === "event") return item.discardedGuess ? `> No fix: ${item.discardedGuess}` : sectionOf(item.event);
    const { call, result } = item;
    const diff = result && diffOf(result) ? `\n\n${fenced(diffOf(result), "diff")}` : "";
    return `**${call.name}**\n\n${fenced(`> ${targetOf(call)}\n${result?.text ?? ""}`)}${diff}`;
  });
  return `${[`# ${titleOf(events)}`, ...sections].filter(Boolean).join("\n\n")}\n`;
}
