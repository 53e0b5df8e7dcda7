import type { Call, ChatEvent, ReplyEvent } from "../events";
import { code, scriptIn } from "../tools/code";
import { isRecord, parseJson } from "../util";
import type { Sent } from "./repetition";
import type { Task } from "./task";

/** Nine alphanumerics, as Mistral demands, and unique because the chat only grows. */
export function newCallId(events: readonly ChatEvent[], index = 0): string {
  return `c${events.length.toString(36).padStart(5, "0")}${index.toString(36).padStart(3, "0")}`;
}

export function replyOf(sent: Sent, { chat, model, settings }: Task, ms: number): ReplyEvent {
  const script = settings.actions === "code" && !sent.calls.length && !sent.ranAway ? scriptIn(sent.text) : undefined;
  const written =
    script === undefined ? sent.calls : [{ id: "", name: code.spec.name, arguments: JSON.stringify({ code: script }) }];
  const calls = written.map((call, index) => withWireForm(call, newCallId(chat.events, index)));
  const cutOff = sent.ranAway ?? (sent.hitLimit ? "length" : undefined);
  const { reasoning, usage } = sent;
  // Half a surrogate pair in the history would make a strict server refuse every later request.
  const text = sent.text.toWellFormed();
  return {
    type: "reply",
    text,
    reasoning,
    calls,
    inText: script !== undefined || undefined,
    cutOff,
    origin: model.origin,
    echo: echoOf(sent, calls),
    usage,
    ms,
  };
}

/** Arguments are never repaired: that would turn a cut-off write into half a file. */
function withWireForm(call: Call, id: string): Call {
  const written = call.arguments.trim() || "{}";
  const value = parseJson(written);
  const text = (typeof value === "string" ? value : written).toWellFormed();
  const name = call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
  return { ...call, id, name, arguments: text, malformed: isRecord(parseJson(text)) ? undefined : true };
}

/** OpenRouter ties a reasoning signature to its call by id, so it follows the call to its new one. */
function echoOf({ echo, calls: original }: Sent, calls: Call[]): ReplyEvent["echo"] {
  if (!Array.isArray(echo?.reasoning_details)) return echo;
  const details = echo.reasoning_details.map((detail: unknown) => {
    const call = isRecord(detail) && detail.id ? calls[original.findIndex(({ id }) => id === detail.id)] : undefined;
    return call && isRecord(detail) ? { ...detail, id: call.id } : detail;
  });
  return { ...echo, reasoning_details: details };
}
