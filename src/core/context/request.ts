import { type ChatEvent, lastOfType, type RequestEvent, type ToolSpec } from "../events";
import { sum } from "../util";
import { isReply, type Layout, type Message, messagesOf, type Recipient, textOf } from "./messages";
import { estimateTokens } from "./tokens";

export interface RequestBody {
  model: string;
  messages: Message[];
  tools?: { type: "function"; function: ToolSpec }[];
  parallel_tool_calls?: false;
  temperature?: number;
  stream: true;
  stream_options?: { include_usage: true };
}

/** The exact body of `request`, given the events before it. The loop sends this, and the inspector shows it. */
export function bodyOf(events: readonly ChatEvent[], request: RequestEvent): RequestBody {
  const { model, omit, summaryPrompt, temperature } = request;
  const tools = summaryPrompt ? [] : (lastOfType(events, "setup")?.tools ?? []);
  return {
    model,
    messages: summaryPrompt ? [{ role: "user", content: summaryPrompt }] : messagesOf(events, request),
    ...(tools.length ? { tools: tools.map((tool) => ({ type: "function", function: tool })) } : {}),
    ...(tools.length && needsSingleCalls(events, request) ? { parallel_tool_calls: false } : {}),
    ...(temperature === undefined || omit.includes("temperature") ? {} : { temperature }),
    stream: true,
    ...(omit.includes("stream_options") ? {} : { stream_options: { include_usage: true } }),
  };
}

/** A model that could not stop writing calls will do it again, unless the server ends its reply after the first. */
function needsSingleCalls(events: readonly ChatEvent[], { origin, omit }: RequestEvent): boolean {
  return (
    !omit.includes("parallel_tool_calls") &&
    events.some((event) => event.type === "reply" && event.cutOff === "repeatedCalls" && event.origin === origin)
  );
}

const MESSAGE_TOKENS = 10;
const CALL_TOKENS = 25;
const IMAGE_TOKENS = 1200;

/** Who reads a request, and the texts that have been measured before. */
export interface Measure {
  recipient: Recipient;
  tokenCounts: Map<string, number>;
}

function sizeOfMessage(
  message: Message & { reasoning_content?: unknown; reasoning?: unknown },
  counts: Measure["tokenCounts"],
): number {
  const tokensIn = (text: string): number => {
    const count = counts.get(text) ?? estimateTokens(text);
    counts.set(text, count);
    return count;
  };
  let tokens = MESSAGE_TOKENS + tokensIn(textOf(message));
  for (const call of message.tool_calls ?? []) tokens += CALL_TOKENS + tokensIn(call.function.arguments);
  const reasoning = message.reasoning_content ?? message.reasoning;
  if (typeof reasoning === "string") tokens += tokensIn(reasoning);
  if (typeof message.content === "string") return tokens;
  return tokens + IMAGE_TOKENS * message.content.filter((part) => part.type === "image_url").length;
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
export function assertObserved(events: readonly ChatEvent[], { messages }: RequestBody): void {
  const compaction = lastOfType(events, "compaction");
  const newest = messages.slice(messages.findLastIndex(isReply) + 1);
  // Results that go back as text have no ids. They follow the last reply, in order, and each needs a place of its own.
  let unclaimed = newest.flatMap((message) => (message.role === "user" ? textOf(message) : [])).join("\n");
  const hasIds = Boolean(messages.findLast(isReply)?.tool_calls);
  for (const event of events.slice(Math.max(newestStep(events), compaction?.dropBefore ?? 0))) {
    if (event.type !== "result" || event.nested) continue;
    const text = compaction?.recut[event.callId] ?? event.text;
    const answer = newest.find((message) => message.tool_call_id === event.callId);
    const at = (hasIds ? (answer ? textOf(answer) : "") : unclaimed).indexOf(text);
    if (at < 0) throw new Error(`The result of ${event.name} is missing from the request, so it was not sent.`);
    if (!hasIds) unclaimed = unclaimed.slice(at + text.length);
  }
}
