import { t } from "../l10n";
import type { ChatEvent } from "../log/events";
import { ofType } from "../log/queries";
import { dollars, usageOf } from "../views/usage";
import { messagesOf } from "./messages";

export function summaryOf(events: readonly ChatEvent[], levels: [tool: string, level: string][]): string {
  const roles = events.length ? messagesOf(events, { origin: "", omit: [] }).map((message) => message.role) : [];
  const count = (role: string): number => roles.filter((each) => each === role).length;
  const replies = ofType(events, "reply");
  const { prompt, completion, cached, cost } = usageOf(events);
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
    t("Tokens, as the server reported them: {0} in, {1} out", prompt, completion),
    ...(cached ? [t("{0} of {1} tokens sent were in the server's cache", cached, prompt)] : []),
    ...(cost ? [t("Cost, as the server reported it: {0}", dollars(cost))] : []),
    t("Permissions: {0}", levels.map(([tool, level]) => `${tool} ${level}`).join(", ")),
  ].join("\n");
}
