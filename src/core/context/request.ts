import type { ChatEvent, RequestEvent, ToolSpec } from "../log/events";
import { lastOfType, ofType } from "../log/queries";
import type { Message, Prompt } from "../ports/model";
import { sum } from "../util";
import { imagesIn, isReply, type Layout, messagesOf, type Recipient, textOf } from "./messages";
import { estimateTokens } from "./tokens";

/** The prompt of `request`, given the events before it. The loop sends this, and the inspector shows it. */
export function promptOf(events: readonly ChatEvent[], request: RequestEvent): Prompt {
  const { model, omit, wire, temperature, opening, summaryPrompt, origin } = request;
  const common = { model, omit, wire, temperature, opening };
  if (summaryPrompt) return { ...common, messages: [{ role: "user", content: summaryPrompt }], tools: [] };
  return {
    ...common,
    messages: messagesOf(events, request),
    tools: lastOfType(events, "setup")?.tools ?? [],
    // A model that could not stop writing calls will do it again.
    wantsOneCall: ofType(events, "reply").some((reply) => reply.cutOff === "repeatedCalls" && reply.origin === origin),
  };
}

const MESSAGE_TOKENS = 10;
const CALL_TOKENS = 25;
const IMAGE_TOKENS = 1200;

/** Who reads a request, and the texts that have been measured before. */
export interface Measure {
  recipient: Recipient;
  tokenCounts: Map<string, number>;
}

export function sizeOfMessage(message: Message, counts: Measure["tokenCounts"]): number {
  const tokensIn = (text: string): number => {
    const count = counts.get(text) ?? estimateTokens(text);
    counts.set(text, count);
    return count;
  };
  let tokens = MESSAGE_TOKENS + tokensIn(textOf(message));
  for (const call of message.calls ?? []) tokens += CALL_TOKENS + tokensIn(call.arguments);
  // Where a server sent the reasoning in several forms, it reads one.
  const reasoning = Object.values(message.echo ?? {}).find((value) => typeof value === "string" && value);
  if (typeof reasoning === "string" && !message.isShortened) tokens += tokensIn(reasoning);
  return tokens + IMAGE_TOKENS * imagesIn(message);
}

/** JSON punctuation shares tokens far more than code does. */
export function sizeOfTools(tools: readonly ToolSpec[]): number {
  return tools.length ? Math.ceil(0.75 * estimateTokens(JSON.stringify(tools))) : 0;
}

/** The estimated tokens of the next request, before calibration. */
export function sizeOf(events: readonly ChatEvent[], { recipient, tokenCounts }: Measure, layout?: Layout): number {
  const sizes = messagesOf(events, recipient, layout).map((message) => sizeOfMessage(message, tokenCounts));
  return sum(sizes) + sizeOfTools(lastOfType(events, "setup")?.tools ?? []);
}

/** Where the newest step starts: the last reply if it made calls, else what came after it. */
export function newestStep(events: readonly ChatEvent[]): number {
  const index = events.findLastIndex((event) => event.type === "reply" || event.type === "restart");
  const reply = events[index];
  return reply?.type === "reply" && reply.calls.length ? index : index + 1;
}

/** The runtime's central promise, checked on the outgoing request itself: the model sees its newest results. */
export function assertObserved(events: readonly ChatEvent[], { messages }: Prompt): void {
  const compaction = lastOfType(events, "compaction");
  const newest = messages.slice(messages.findLastIndex(isReply) + 1);
  // Results that go back as text have no ids. They follow the last reply, in order, and each needs a place of its own.
  let unclaimed = newest.flatMap((message) => (message.role === "user" ? textOf(message) : [])).join("\n");
  const hasIds = Boolean(messages.findLast(isReply)?.calls);
  for (const event of events.slice(Math.max(newestStep(events), compaction?.dropBefore ?? 0))) {
    if (event.type !== "result" || event.nested) continue;
    const text = compaction?.recut[event.callId] ?? event.text;
    const answer = newest.find((message) => message.callId === event.callId);
    const at = (hasIds ? (answer ? textOf(answer) : "") : unclaimed).indexOf(text);
    if (at < 0) throw new Error(`The result of ${event.name} is missing from the request, so it was not sent.`);
    if (!hasIds) unclaimed = unclaimed.slice(at + text.length);
  }
}
