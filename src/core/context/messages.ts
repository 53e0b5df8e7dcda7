/** Events become messages here, in an order that the strictest servers accept. */

import {
  type ActionsKind,
  type Attachment,
  type Call,
  type ChatEvent,
  type CompactionEvent,
  REFUSED,
  type ReplyEvent,
  type RequestEvent,
  type ResultEvent,
  type SteerEvent,
  type TaskEvent,
} from "../log/events";
import { lastOfType } from "../log/queries";
import type { Message, Part } from "../ports/model";
import { ellipsis, isRecord, oneLine, parseJson } from "../util";

/** Who will read the messages, and what it has refused. */
export type Recipient = Pick<RequestEvent, "origin" | "cuts"> & { omit: readonly string[] };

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
  const { imagesFrom = 0, echoFrom = 0 } = recipient.cuts ?? {};
  const firstImage = recipient.omit.includes(REFUSED.images) ? events.length : imagesFrom;
  const rewrittenAt = Math.max(
    imagesFrom,
    events.findLastIndex(({ type }) => type === "compaction" || type === "setup"),
  );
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
      images.length && (short || index < firstImage) ? [`${text}\n${IMAGE_LEFT_OUT}`, []] : [text, images];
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
      case "reply": {
        resultsAsText = event.inText || !offersTools;
        const mayEcho = event.origin === recipient.origin && index >= echoFrom;
        history.addReply(
          resultsAsText
            ? replyAsText(event, setup?.actions)
            : { ...replyMessage(event, mayEcho, short), isRewritten: index < rewrittenAt },
        );
        if (event.cutOff === "stopped" && event.text) history.addNote("The user stopped your reply there.");
        break;
      }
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
    const parts = [...this.resultImages.splice(0), ...images].map((url): Part => ({ type: "image", url }));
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
    if (message.content || message.calls) this.finish().push(message);
  }

  addResult(id: string, text: string, images: string[]): void {
    this.messages.push({ role: "tool", callId: id, content: text });
    this.resultImages.push(...images);
  }

  finish(): Message[] {
    if (this.resultImages.length) this.addUser("[The images from the results above.]");
    return this.messages;
  }
}

export function partsOf(content: Message["content"]): Part[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

export function textOf({ content }: Message): string {
  return typeof content === "string"
    ? content
    : content.map((part) => (part.type === "text" ? part.text : "")).join("\n\n");
}

export function imagesIn({ content }: Message): number {
  return partsOf(content).filter(({ type }) => type === "image").length;
}

export function attachmentText({ label, text, bare }: Attachment): string {
  return bare ? text : `<context name=${JSON.stringify(label)}>\n${text}\n</context>`;
}

/** It is recorded after its task, since gathering it may run the check. One that follows a restart replaces the earlier. */
function briefingOf(events: readonly ChatEvent[], taskIndex: number): Attachment[] {
  let attachments: Attachment[] = [];
  for (let index = taskIndex + 1; index < events.length; index++) {
    const event = events[index];
    if (event?.type === "task") break;
    if (event?.type === "briefing") attachments = event.attachments;
  }
  return attachments;
}

function userText(event: TaskEvent | SteerEvent, briefing: Attachment[], short: boolean): string {
  const attached = [...event.attachments, ...briefing].map((each) =>
    short && !each.standing ? `[${each.label} was attached here, and removed to save room.]` : attachmentText(each),
  );
  const mode = event.type === "task" && event.mode === "readOnly" ? [READ_ONLY_NOTE] : [];
  return [...attached, ...mode, event.text].join("\n\n");
}

function replyMessage(reply: ReplyEvent, mayEcho: boolean, short: boolean): Message {
  // Reasoning is wanted back only beside calls, but the phase of every message is.
  const phases = mayEcho ? reply.echo?.phases : undefined;
  if (!reply.calls.length) return { role: "assistant", content: reply.text, ...(phases ? { echo: { phases } } : {}) };
  return {
    role: "assistant",
    content: short && !reply.plan ? ellipsis(reply.text, KEPT_REMARKS) : reply.text,
    calls: reply.calls.map((call) => ({
      id: call.id,
      name: call.name,
      arguments: wireArguments(call, short),
      extra: mayEcho ? call.extra : undefined,
    })),
    echo: mayEcho ? reply.echo : undefined,
    isShortened: short,
  };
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

/** How an earlier native call appears in a chat that has since switched to a way of acting that sends no tools. */
export function spellCall(kind: ActionsKind | undefined, name: string, json: string): string {
  return kind === "text" ? `${name} ${json}` : `\`\`\`js\n${name}(${json})\n\`\`\``;
}
