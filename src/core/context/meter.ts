/** How full the model's window is, and with what. */
import { t } from "../l10n";
import type { ChatEvent } from "../log/events";
import { lastOfType, ofType } from "../log/queries";
import type { Message } from "../ports/model";
import { sum } from "../util";
import { messagesOf } from "./messages";
import { sizeOfMessage, sizeOfTools } from "./request";

export interface Fill {
  used: number;
  window: number;
}

/** By the server's count where it gave one, else by our estimate. Undefined before the first request. */
export function fillOf(events: readonly ChatEvent[]): Fill | undefined {
  const request = events.findLast(
    (event) => event.type === "compaction" || (event.type === "request" && !event.summaryPrompt),
  );
  const window = lastOfType(events, "request")?.window ?? 0;
  const reported = request && ofType(events.slice(events.lastIndexOf(request)), "reply")[0]?.usage?.prompt;
  const estimate =
    request?.type === "compaction" ? request.tokens.after : request?.type === "request" ? request.estimate : 0;
  return window ? { used: reported || estimate, window } : undefined;
}

/** A line for the whole, and one for each part. The parts are estimates, scaled so that they add up to the whole. */
export function describeFill(events: readonly ChatEvent[]): string[] {
  const fill = fillOf(events);
  const request = lastOfType(events, "request");
  if (!fill || !request) return [t("Nothing has been sent to the model yet.")];
  const sent = events.slice(0, events.findLastIndex(({ type }) => type === "request" || type === "compaction") + 1);
  const messages = messagesOf(sent, request);
  const sizeOf = (role: Message["role"]): number =>
    sum(messages.filter((message) => message.role === role).map((message) => sizeOfMessage(message, new Map())));
  const parts = [
    { name: t("Instructions"), size: sizeOf("system") },
    { name: t("Tools"), size: sizeOfTools(lastOfType(sent, "setup")?.tools ?? []) },
    { name: t("Messages and attached files"), size: sizeOf("user") },
    { name: t("The model's replies"), size: sizeOf("assistant") },
    { name: t("Results of tools"), size: sizeOf("tool") },
  ].filter(({ size }) => size > 0);
  const scale = fill.used / sum(parts.map(({ size }) => size));
  return [
    t("Context: {0} of {1} tokens", fill.used, fill.window),
    ...parts.map(({ name, size }) => `${name}: ${Math.round(size * scale)}`),
  ];
}
