import { readQuietly } from "../context/attachments";
import type { Call, ChatEvent, ReplyEvent } from "../log/events";
import { newCallId } from "../log/queries";
import { callsInGuess } from "../protocols/guess";
import { protocolOf, toolsOf } from "../protocols/index";
import type { Protocol, ReadContext } from "../protocols/protocol";
import { withLf } from "../text/line-ends";
import { resolveCall } from "../tools/aliases";
import { isRecord, parseJson } from "../util";
import { checklistIn, planOf } from "../views/plan";
import { intentOf } from "../wording/intent";
import type { AskContext } from "./context";
import type { Received } from "./repetition";

export async function replyOf(received: Received, task: AskContext, ms: number): Promise<ReplyEvent> {
  const { chat, model } = task;
  const actions = protocolOf(chat.events);
  const reply = trimmed(
    received.calls.length && actions.restate ? actions.restate(received) : received,
    actions,
    chat.events,
  );
  const context = readContext(task);
  const read = await readText(reply, actions, context);
  const inText = read?.calls ?? [];
  const names = context.tools.map(({ spec }) => spec.name);
  const written = inText.length ? inText : reply.calls.flatMap((call) => resolveCall(call, names));
  const calls = written.map((call, index) => withWireForm(call, newCallId(chat.events, index)));
  const cutOff = reply.ranAway ?? (reply.hitLimit ? "length" : undefined);
  const { reasoning, usage } = reply;
  // Half a surrogate pair in the history would make a strict server refuse every later request.
  const text = reply.text.toWellFormed();
  return {
    type: "reply",
    text,
    reasoning,
    calls,
    inText: inText.length > 0 || undefined,
    offered: read?.offered?.length ? read.offered : undefined,
    isGuess: reply.isGuess,
    cutOff,
    origin: model.origin,
    echo: echoOf(reply.echo, written, calls),
    usage,
    plan: keepsPlan(task, calls) ? checklistIn(text) : undefined,
    ms,
  };
}

async function readText(
  reply: Received,
  actions: Protocol,
  context: ReadContext,
): Promise<{ calls: Call[]; offered?: string[] } | undefined> {
  if (reply.isGuess) return { calls: await callsInGuess(reply.text, context) };
  return reply.calls.length || reply.ranAway ? undefined : actions.callsIn?.(reply.text, context);
}

/** A checklist in a plain answer may be just what the user asked to be written. */
function keepsPlan({ chat, mode }: Pick<AskContext, "chat" | "mode">, calls: Call[]): boolean {
  if (calls.length) return true;
  const { kind, asksForPlan } = intentOf(chat.events);
  return (
    kind === "change" || (mode === "readOnly" && asksForPlan) || (kind !== "question" && planOf(chat.events).length > 0)
  );
}

export function readContext(task: AskContext): ReadContext {
  const { chat, workspace, parser, permissions } = task;
  const read = (path: string): Promise<string | undefined> =>
    readQuietly(path, { workspace, isProtected: permissions.isProtected });
  return { events: chat.events, workspace, parser, tools: toolsOf(task), read };
}

/** Drops what a model invented after its actions. They are whole, even if the output limit cut off what followed. */
function trimmed(reply: Received, { endOf }: Protocol, events: readonly ChatEvent[]): Received {
  if (!endOf || reply.calls.length) return reply;
  const text = withLf(reply.text);
  const end = endOf(text, events);
  return end === undefined ? { ...reply, text } : { ...reply, text: text.slice(0, end), hitLimit: false };
}

/** Arguments are never repaired: that would turn a cut-off write into half a file. */
function withWireForm(call: Call, id: string): Call {
  const written = call.arguments.trim() || "{}";
  const value = parseJson(written);
  const text = (typeof value === "string" ? value : written).toWellFormed();
  const name = call.name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
  return { ...call, id, name, arguments: text, malformed: isRecord(parseJson(text)) ? undefined : true };
}

/** A server may tie a piece of reasoning to its call by id, so the piece follows the call to its new one. */
function echoOf(echo: Received["echo"], original: Call[], calls: Call[]): ReplyEvent["echo"] {
  const follow = (piece: unknown): unknown => {
    const call = isRecord(piece) && piece.id ? calls[original.findIndex(({ id }) => id === piece.id)] : undefined;
    return call && isRecord(piece) ? { ...piece, id: call.id } : piece;
  };
  const fields = Object.entries(echo ?? {});
  return (
    echo && Object.fromEntries(fields.map(([name, value]) => [name, Array.isArray(value) ? value.map(follow) : value]))
  );
}
