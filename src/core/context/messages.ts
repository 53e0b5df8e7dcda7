/** Events become messages here, in an order that the strictest servers accept. */
import { spellCall } from "../actions/spelling";
import {
  type ActionsKind,
  type Attachment,
  type Call,
  type ChatEvent,
  type CompactionEvent,
  lastOfType,
  type ReplyEvent,
  type ResultEvent,
  type SteerEvent,
  type TaskEvent,
} from "../events";
import { ellipsis, isRecord, oneLine, parseJson } from "../util";

export interface WireCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
  extra_content?: unknown;
}

export type Part = { type: "text"; text: string } | { type: "image_url"; image_url: { url: string } };

export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  content: string | Part[];
  tool_calls?: WireCall[];
  tool_call_id?: string;
}

/** Who will read the messages, and the optional fields that it has refused. */
export interface Recipient {
  origin: string;
  omit: readonly string[];
}

export type Layout = Pick<CompactionEvent, "dropBefore" | "recap" | "shortenBefore" | "recut">;

export const UNCOMPACTED: Layout = { dropBefore: 0, recap: "", shortenBefore: 0, recut: {} };

/** Text shorter than this is not worth replacing by a stub. */
const STUB_FROM = 240;
/** How much a shortened step keeps of what the model said beside its calls. */
const KEPT_REMARKS = 1000;
export const READ_ONLY_NOTE =
  "[Read-only mode: edits and commands that could change anything are refused. Answer, or propose a plan.]";
/** Some servers refuse a user message straight after a tool result or after another user message. */
const BRIDGE: Message = { role: "assistant", content: "(continuing)" };

const IMAGE_LEFT_OUT = "[An image was attached here. It is left out of this request, so you cannot see it.]";

/** The model's own words, as against the ones that only keep the roles alternating. */
export function isReply(message: Message): boolean {
  return message.role === "assistant" && message !== BRIDGE;
}

export function messagesOf(
  events: readonly ChatEvent[],
  recipient: Recipient,
  layout: Layout = lastOfType(events, "compaction") ?? UNCOMPACTED,
): Message[] {
  const setup = lastOfType(events, "setup");
  const history = new History(setup?.system ?? "");
  const offersTools = Boolean(setup?.tools.length);
  const showsImages = !recipient.omit.includes("image_url");
  let resultsAsText = false;
  if (layout.recap) history.addUser(layout.recap);

  const takenBack = new Map(
    events.flatMap((event, index) => (event.type === "restart" ? [[event.from, index] as const] : [])),
  );
  for (let index = layout.dropBefore; index < events.length; index++) {
    index = takenBack.get(index) ?? index;
    const event = events[index];
    const short = index < layout.shortenBefore;
    const withImages = (text: string, images: string[] = []): [string, string[]] =>
      images.length && (short || !showsImages) ? [`${text}\n${IMAGE_LEFT_OUT}`, []] : [text, images];
    switch (event?.type) {
      case "task":
      case "steer":
        history.addUser(
          ...withImages(userText(event, event.type === "task" ? briefingOf(events, index) : [], short), event.images),
        );
        break;
      case "rules":
        history.addContext(event.attachments.map(attachmentText).join("\n\n"));
        break;
      case "note":
        history.addNote(event.text);
        break;
      case "request":
        if (!event.summaryPrompt) history.markSent();
        break;
      case "reply":
        resultsAsText = event.inText || !offersTools;
        history.addReply(resultsAsText ? replyAsText(event, setup?.actions) : replyMessage(event, recipient, short));
        if (event.cutOff === "stopped" && event.text) history.addNote("The user stopped your reply there.");
        break;
      case "result": {
        if (event.nested) break;
        const text = layout.recut[event.callId] ?? (short ? resultStub(event) : event.text);
        if (resultsAsText) history.addUser(...withImages(text, event.images));
        else history.addResult(event.callId, ...withImages(text, event.images));
      }
    }
  }
  return history.finish();
}

/** Keeps roles alternating, and never touches a message that a request has already carried. */
class History {
  private readonly messages: Message[];
  private sent = 0;
  /** Tool messages hold only text, so their images follow in a user message. */
  private resultImages: string[] = [];

  constructor(system: string) {
    this.messages = [{ role: "system", content: system }];
  }

  markSent(): void {
    this.sent = this.finish().length;
  }

  addUser(text: string, images: string[] = []): void {
    const parts = [...this.resultImages.splice(0), ...images].map(
      (url): Part => ({ type: "image_url", image_url: { url } }),
    );
    const last = this.messages.at(-1);
    if (last?.role === "user" && this.messages.length > this.sent) {
      const isPlain = typeof last.content === "string" && !parts.length;
      last.content = isPlain ? `${last.content}\n\n${text}` : [...partsOf(last.content), ...partsOf(text), ...parts];
      return;
    }
    if (last?.role === "user" || last?.role === "tool") this.messages.push(BRIDGE);
    this.messages.push({ role: "user", content: parts.length ? [...partsOf(text), ...parts] : text });
  }

  addNote(text: string): void {
    this.addContext(`[${text}]`);
  }

  addContext(text: string): void {
    const last = this.messages.at(-1);
    if (last?.role === "tool" && this.messages.length > this.sent) last.content += `\n\n${text}`;
    else this.addUser(text);
  }

  addReply(message: Message): void {
    if (message.content || message.tool_calls) this.finish().push(message);
  }

  addResult(id: string, text: string, images: string[]): void {
    this.messages.push({ role: "tool", tool_call_id: id, content: text });
    this.resultImages.push(...images);
  }

  finish(): Message[] {
    if (this.resultImages.length) this.addUser("[The images from the results above.]");
    return this.messages;
  }
}

function partsOf(content: Message["content"]): Part[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

export function textOf({ content }: Message): string {
  return typeof content === "string"
    ? content
    : content.map((part) => (part.type === "text" ? part.text : "")).join("\n\n");
}

export function attachmentText({ label, text, bare }: Attachment): string {
  return bare ? text : `<context name=${JSON.stringify(label)}>\n${text}\n</context>`;
}

/** It is recorded after its task, since gathering it may run the check, and always before the first request. */
function briefingOf(events: readonly ChatEvent[], taskIndex: number): Attachment[] {
  for (let index = taskIndex + 1; index < events.length; index++) {
    const event = events[index];
    if (event?.type === "briefing") return event.attachments;
    if (event?.type === "task" || event?.type === "request") break;
  }
  return [];
}

function userText(event: TaskEvent | SteerEvent, briefing: Attachment[], short: boolean): string {
  const attached = [...event.attachments, ...briefing].map((each) =>
    short && !each.standing ? `[${each.label} was attached here, and removed to save room.]` : attachmentText(each),
  );
  const mode = event.type === "task" && event.mode === "readOnly" ? [READ_ONLY_NOTE] : [];
  return [...attached, ...mode, event.text].join("\n\n");
}

function replyMessage(reply: ReplyEvent, recipient: Recipient, short: boolean): Message {
  const mayEcho = (field: string): boolean => reply.origin === recipient.origin && !recipient.omit.includes(field);
  const message: Message = { role: "assistant", content: reply.text };
  if (!reply.calls.length) return message;
  if (short && !reply.plan) message.content = ellipsis(reply.text, KEPT_REMARKS);
  message.tool_calls = reply.calls.map((call) => ({
    id: call.id,
    type: "function",
    function: { name: call.name, arguments: wireArguments(call, short) },
    ...(call.extra !== undefined && mayEcho("extra_content") ? { extra_content: call.extra } : {}),
  }));
  if (!reply.echo) return message;
  const echo = Object.entries(reply.echo).filter(([field]) => mayEcho(field));
  return { ...message, ...Object.fromEntries(echo.map(([field, value]) => [field, short ? echoStub(value) : value])) };
}

/** DeepSeek refuses a call that has lost its reasoning field, and Gemini one that has lost its signature. */
function echoStub(value: unknown): unknown {
  if (Array.isArray(value)) return value.filter((detail) => detail?.type === "reasoning.encrypted");
  return "[Removed to save room.]";
}

/** For calls that were read from the text, and for native ones in a chat that no longer sends tools. */
function replyAsText({ text, calls, inText }: ReplyEvent, actions: ActionsKind | undefined): Message {
  const written = inText ? [] : calls.map((call) => spellCall(actions, call.name, wireArguments(call, true)));
  return { role: "assistant", content: [text, ...written].filter(Boolean).join("\n") };
}

function wireArguments(call: Call, short: boolean): string {
  if (call.malformed) return "{}";
  const values = short && call.arguments.length > STUB_FROM && parseJson(call.arguments);
  if (!isRecord(values)) return call.arguments;
  return JSON.stringify(values, (_, value: unknown) =>
    typeof value === "string" && value.length > STUB_FROM ? `[${value.length} characters removed to save room]` : value,
  );
}

function resultStub({ text, outcome, ran }: ResultEvent): string {
  if (text.length <= STUB_FROM) return text;
  const gist = outcome !== "ok" ? oneLine(text, 80) : ran?.exitCode !== undefined ? `Exit code: ${ran.exitCode}` : "";
  return `${gist} [Old result removed to save room; call again if you need it.]`.trimStart();
}
