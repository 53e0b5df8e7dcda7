import { messagesOf } from "../context/messages";
import { type ChatEvent, ofType } from "../events";
import { t } from "../l10n";
import { sum } from "../util";

export function summaryOf(events: readonly ChatEvent[], levels: [tool: string, level: string][]): string {
  const roles = events.length ? messagesOf(events, { origin: "", omit: [] }).map((message) => message.role) : [];
  const count = (role: string): number => roles.filter((each) => each === role).length;
  const replies = ofType(events, "reply");
  const tokens = (kind: "prompt" | "completion"): number => sum(replies.map((reply) => reply.usage?.[kind] ?? 0));
  return [
    t(
      "Messages: {0} system, {1} user, {2} assistant, {3} tool",
      count("system"),
      count("user"),
      count("assistant"),
      count("tool"),
    ),
    t("Turns: {0}", replies.length),
    t("Requests: {0}", ofType(events, "request").filter((request) => !request.dryRun).length),
    t("Tokens, as the server reported them: {0} in, {1} out", tokens("prompt"), tokens("completion")),
    t("Permissions: {0}", levels.map(([tool, level]) => `${tool} ${level}`).join(", ")),
  ].join("\n");
}
