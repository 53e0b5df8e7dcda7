/** A chat as Markdown. It holds all that the chat shows, folded parts included, and History searches it. */
import { t } from "../l10n";
import type { Attachment, ChatEvent, EndEvent } from "../log/events";
import { fenced } from "../text/fences";
import { diffOf, targetOf } from "./calls";
import { describeHook, isWorthShowing } from "./hooks";
import { pathsOf, revertRemarks } from "./reverts";
import { ACTIVE_FILE, type CallItem, itemsOf, titleOf } from "./transcript";
import { verdictsOf } from "./verdicts";

const quoted = (text: string): string => text.replace(/^/gm, "> ");
const paragraphs = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join("\n\n");

function attached(attachments: Attachment[], images: string[] = []): string {
  const labels = attachments.map(({ label, text }) => (label === ACTIVE_FILE ? text : label));
  const all = [...labels, ...images.map((_, index) => t("Image {0}", index + 1))];
  return all.length ? quoted(t("Attached: {0}", all.join(", "))) : "";
}

function sectionOf(event: ChatEvent): string {
  switch (event.type) {
    case "task":
    case "steer": {
      const shown = event.attachments.filter(({ standing, seen }) => !standing || seen);
      return paragraphs("## User", event.text, attached(shown, event.images));
    }
    case "briefing":
    case "rules":
      return attached(event.attachments);
    case "reply": {
      const reasoning = event.reasoning && `**${t("Reasoning")}**\n\n${quoted(event.reasoning)}`;
      return (event.text || reasoning) && paragraphs("## MyAgent", reasoning, event.text);
    }
    case "result": {
      if (!event.inquiry) return paragraphs("## MyAgent", event.finalAnswer);
      const { question, options, answer } = event.inquiry;
      return paragraphs("## MyAgent", question, options.map((option) => `- ${option}`).join("\n"), "## User", answer);
    }
    case "notice":
      return quoted(event.text);
    case "hook":
      return isWorthShowing(event)
        ? paragraphs(quoted(describeHook(event)), fenced(`> ${event.command}\n${event.output}`))
        : "";
    case "compaction":
      return quoted(t("Compacted from about {0} to {1} tokens.", event.tokens.before, event.tokens.after));
    case "revert":
      return quoted([`Reverted: ${pathsOf(event.changes).join(", ")}`, ...revertRemarks(event)].join("\n"));
    case "end":
      return cardOf(event);
    default:
      return "";
  }
}

function cardOf(end: EndEvent): string {
  const { status, report, turns, requests, answer, files } = end;
  const { grounds, verdicts, warnings } = verdictsOf(report, end);
  const head = `${status} (${report.task}), ${turns} turns, ${requests} requests${status === "done" && turns ? "" : `: ${answer}`}`;
  const changed = files.length ? [`${t("Changed files")}: ${files.map(({ path }) => path).join(", ")}`] : [];
  const details = end.isAnswer ? [] : [...grounds, ...verdicts.map(({ name, lines }) => `${name}: ${lines.join(" ")}`)];
  return quoted([head, ...[...changed, ...details, ...warnings].map((line) => `- ${line}`)].join("\n"));
}

function callOf({ call, result }: CallItem): string {
  const diff = result && diffOf(result);
  const plan = result?.plan?.map(({ text, isDone }) => `- [${isDone ? "x" : " "}] ${text}`).join("\n");
  return paragraphs(
    `**${call.name}**`,
    fenced(`> ${targetOf(call)}\n${result?.text ?? ""}`),
    diff && fenced(diff, "diff"),
    plan,
  );
}

export function markdownOf(events: readonly ChatEvent[]): string {
  const sections = itemsOf(events, 0).map((item) => {
    if (item.kind === "event")
      return item.discardedGuess ? quoted(t("No fix: {0}", item.discardedGuess)) : sectionOf(item.event);
    // An answer and a question have sections of their own.
    return item.result?.finalAnswer || item.result?.inquiry ? "" : callOf(item);
  });
  return `${paragraphs(`# ${titleOf(events)}`, ...sections)}\n`;
}
