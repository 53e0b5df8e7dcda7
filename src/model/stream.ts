/** Assembles a completion from a response's bytes. The client's own reader hides cut streams and errors inside a 200. */
import { createParser } from "eventsource-parser";
import type { Call, Usage } from "../core/events";
import type { Completion, Delta } from "../core/ports";
import { isRecord, parseJson } from "../core/util";
import type { RawFailure } from "./failures";

/** Of the response, in which each token takes a few hundred characters. It bounds a stream that says nothing. */
const MOST_CHARACTERS = 256 * 1024 * 1024;
/** Of one event, or a body that has none. */
const MOST_UNREAD_CHARACTERS = 64 * 1024 * 1024;
const REASONING_FIELDS = ["reasoning_content", "reasoning"] as const;

const asText = (value: unknown): string => (typeof value === "string" ? value : "");
const asList = (value: unknown): Record<string, unknown>[] => (Array.isArray(value) ? value.filter(isRecord) : []);

/** A call, with what tells its fragments from those of the next one. */
type GrowingCall = Call & { index?: unknown; isEcho?: boolean };

const asCall = ({ index, isEcho, ...call }: GrowingCall): Call => call;

export class StreamAssembler {
  private readonly decoder = new TextDecoder();
  private readonly parser = createParser({
    onEvent: ({ event, data }) => this.readEvent(data, event === "error"),
    // llama.cpp reports a failure in an `error:` field, which the standard does not have.
    onError: ({ field, value = "" }) => field === "error" && this.readEvent(value, true),
  });
  private received = 0;
  private unread = 0;
  /** `data:` lines that are not yet a whole JSON value. */
  private data = "";
  /** The body, as long as it has shown no event: it may be a whole completion, or a web page. */
  private other = "";
  private failure?: RawFailure;
  private sawEvents = false;
  private sawDone = false;
  private finishReason = "";

  private text = "";
  private readonly reasoning = { reasoning_content: "", reasoning: "" };
  private readonly details: Record<string, unknown>[] = [];
  private readonly calls: GrowingCall[] = [];
  private usage?: Usage;

  constructor(private readonly onDelta: (delta: Delta) => void) {}

  /** Nothing more is worth waiting for, even if the server keeps the connection open. */
  get isOver(): boolean {
    return this.sawDone || this.failure !== undefined;
  }

  write(bytes: Uint8Array): void {
    const text = this.decoder.decode(bytes, { stream: true });
    this.received += text.length;
    this.unread += text.length;
    if (this.received > MOST_CHARACTERS || this.unread > MOST_UNREAD_CHARACTERS)
      this.failure = { kind: "endless", body: "" };
    if (!this.sawEvents) this.other += text;
    // Some servers leave out the blank line that ends an event.
    this.parser.feed(/[}\]]\r?\n$/.test(text) ? `${text}\n` : text);
  }

  end(): Completion | RawFailure {
    this.parser.feed(`${this.decoder.decode()}\n\n`);
    // Comments keep a connection open, also ahead of a whole completion.
    const body = this.other.replace(/^(:|event:|id:|retry:).*/gm, "").trim();
    if (!this.sawEvents && body && !this.failure) {
      const whole = parseJson(body);
      if (!isRecord(whole) || !Array.isArray(whole.choices))
        return { kind: isRecord(whole) ? "reported" : "notAnApi", body };
      this.readChunk(whole);
      this.sawDone = true;
    }
    if (this.failure) return this.failure;
    if (!this.sawDone && !this.finishReason) return { kind: this.sawEvents ? "cut" : "empty", body: "" };
    if (this.data) return { kind: "garbled", body: this.data };

    return {
      text: this.text,
      reasoning: this.reasoning.reasoning_content || this.reasoning.reasoning,
      calls: this.calls.filter((call) => call.arguments || (call.name && !call.isEcho)).map(asCall),
      hitLimit: this.finishReason === "length",
      echo: this.echo(),
      usage: this.usage,
    };
  }

  private echo(): Completion["echo"] {
    const fields = Object.entries({ ...this.reasoning, reasoning_details: this.details });
    const filled = fields.filter(([, value]) => value.length);
    return filled.length ? Object.fromEntries(filled) : undefined;
  }

  private readEvent(data: string, isError: boolean): void {
    this.sawEvents = true;
    if (isError && !this.isOver) this.failure = { kind: "reported", body: data };
    for (const line of data.split("\n")) {
      if (this.isOver) return;
      if (line.trim() === "[DONE]") this.sawDone = true;
      else this.data += line.trim() && line;
      const chunk = parseJson(this.data);
      if (chunk !== undefined) [this.data, this.unread] = ["", 0];
      if (isRecord(chunk)) this.readChunk(chunk);
    }
  }

  private readChunk(chunk: Record<string, unknown>): void {
    const [choice = {}] = asList(chunk.choices);
    if (chunk.error || chunk.object === "error" || choice.error || choice.finish_reason === "error") {
      this.failure = { kind: "reported", body: JSON.stringify(choice.error ? choice : chunk) };
    }
    if (isRecord(chunk.usage)) {
      this.usage = {
        prompt: Number(chunk.usage.prompt_tokens) || 0,
        completion: Number(chunk.usage.completion_tokens) || 0,
      };
    }
    // llama.cpp reports how far it has read, which on a CPU can take minutes.
    const progress = chunk.prompt_progress;
    if (isRecord(progress) && Number(progress.total) > 0)
      this.onDelta({ read: Number(progress.processed) / Number(progress.total) });
    this.finishReason = asText(choice.finish_reason) || this.finishReason;
    if (this.finishReason === "content_filter")
      this.failure = { kind: "filtered", body: "finish_reason: content_filter" };
    const delta = choice.delta ?? choice.message;
    if (!isRecord(delta)) return;

    const text =
      asText(delta.content) +
      asList(delta.content)
        .map((part) => asText(part.text))
        .join("") +
      asText(delta.refusal);
    this.text += text;
    for (const field of REASONING_FIELDS) this.reasoning[field] += asText(delta[field]);
    for (const detail of asList(delta.reasoning_details)) this.addDetail(detail);
    const fragments = isRecord(delta.function_call) ? [{ function: delta.function_call }] : asList(delta.tool_calls);
    const newest = Math.max(0, this.calls.length - 1);
    const written = fragments.map((fragment) => this.addFragment(fragment)).join("");
    const finished = this.calls
      .slice(newest, -1)
      .filter((call) => isRecord(parseJson(call.arguments)))
      .map(asCall);
    const reasoning = asText(delta.reasoning_content) || asText(delta.reasoning);
    this.onDelta({ text, reasoning, arguments: written, finished, echo: finished.length ? this.echo() : undefined });
  }

  /** OpenRouter streams one block of reasoning as many details, and wants it back whole. */
  private addDetail(detail: Record<string, unknown>): void {
    const last = this.details.at(-1);
    const field = detail.type === "reasoning.summary" ? "summary" : "text";
    if (last && last.type === detail.type && last.index === detail.index && detail.type !== "reasoning.encrypted") {
      const filled = Object.entries(detail).filter(([, value]) => value);
      Object.assign(last, Object.fromEntries(filled), { [field]: asText(last[field]) + asText(detail[field]) });
    } else this.details.push({ ...detail });
  }

  /** Returns the piece of arguments that the fragment carried. */
  private addFragment(fragment: Record<string, unknown>): string {
    const target = isRecord(fragment.function) ? fragment.function : {};
    const id = typeof fragment.id === "number" ? String(fragment.id) : asText(fragment.id);
    const index = fragment.index ?? undefined;
    const name = asText(target.name);
    const piece = isRecord(target.arguments) ? JSON.stringify(target.arguments) : asText(target.arguments);

    const atIndex = this.calls.filter((each) => index === undefined || each.index === index);
    let call = (id && atIndex.findLast((each) => each.id === id)) || atIndex.at(-1);
    // Some servers count the index up within one call; a fragment that names nothing can only continue one.
    if (!call && !name) call = this.calls.findLast((each) => !id || each.id === id);
    if (!call || startsAnother(call, id, name, piece)) {
      // The same name again may start a call or only trail the last one. Whether arguments follow will tell.
      call = { id, index, name: "", arguments: "", isEcho: name === call?.name && (!id || id === call.id) };
      this.calls.push(call);
    }
    call.id ||= id;
    if (name !== call.name) call.name = name.startsWith(call.name) ? name : call.name + name;
    call.arguments = call.arguments === "{}" && piece.trim() ? piece : call.arguments + piece;
    if (fragment.extra_content) call.extra = fragment.extra_content;
    return piece;
  }
}

/** Ids and indexes may be missing or reused, so a name after finished arguments starts a call as well. */
function startsAnother(call: Call, id: string, name: string, piece: string): boolean {
  if (!name) return false;
  if (id && call.id && id !== call.id) return true;
  const isFinished = call.arguments.trimEnd().endsWith("}") && parseJson(call.arguments) !== undefined;
  return isFinished && (name !== call.name || (call.arguments !== "{}" && /^\s*(\{|$)/.test(piece)));
}
