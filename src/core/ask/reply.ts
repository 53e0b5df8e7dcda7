import type { Actions, ReadContext } from "../actions/actions";
import { actionsOf, toolsOf } from "../actions/index";
import { readQuietly } from "../context/attachments";
import type { Call, ChatEvent, ReplyEvent } from "../events";
import type { Task } from "../task";
import { withLf } from "../text/line-ends";
import { resolveCall } from "../tools/aliases";
import { isRecord, parseJson } from "../util";
import type { Sent } from "./repetition";

/** Nine alphanumerics, as Mistral demands, and unique because the chat only grows. */
export function newCallId(events: readonly ChatEvent[], index = 0): string {
  return `c${events.length.toString(36).padStart(5, "0")}${index.toString(36).padStart(3, "0")}`;
}

export async function replyOf(received: Sent, task: Task, ms: number): Promise<ReplyEvent> {
  const { chat, model } = task;
  const actions = actionsOf(chat.events);
  const sent = trimmed(
    received.calls.length && actions.restate ? actions.restate(received) : received,
    actions,
    chat.events,
  );
  const context = readContext(task);
  const inText = sent.calls.length || sent.ranAway ? [] : ((await actions.callsIn?.(sent.text, context)) ?? []);
  const names = context.tools.map(({ spec }) => spec.name);
  const written = inText.length ? inText : sent.calls.flatMap((call) => resolveCall(call, names));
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
    inText: inText.length > 0 || undefined,
    cutOff,
    origin: model.origin,
    echo: echoOf(sent.echo, written, calls),
    usage,
    ms,
  };
}

export function readContext(task: Task): ReadContext {
  const { chat, workspace, permissions } = task;
  const read = (path: string): Promise<string | undefined> =>
    readQuietly(path, { workspace, guards: (place) => permissions.guards(place) });
  return { events: chat.events, workspace, tools: toolsOf(task), read };
}

/** Drops what a model invented after its actions. They are whole, even if the output limit cut off what followed. */
function trimmed(sent: Sent, { endOf }: Actions, events: readonly ChatEvent[]): Sent {
  if (!endOf || sent.calls.length) return sent;
  const text = withLf(sent.text);
  const end = endOf(text, events);
  return end === undefined ? { ...sent, text } : { ...sent, text: text.slice(0, end), hitLimit: false };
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
function echoOf(echo: Sent["echo"], original: Call[], calls: Call[]): ReplyEvent["echo"] {
  if (!Array.isArray(echo?.reasoning_details)) return echo;
  const details = echo.reasoning_details.map((detail: unknown) => {
    const call = isRecord(detail) && detail.id ? calls[original.findIndex(({ id }) => id === detail.id)] : undefined;
    return call && isRecord(detail) ? { ...detail, id: call.id } : detail;
  });
  return { ...echo, reasoning_details: details };
}
