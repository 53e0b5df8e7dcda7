/** Assembles a completion from a response's bytes. The client's own reader hides cut streams and errors inside a 200. */
import { createParser } from "eventsource-parser";
import type { Usage } from "../core/log/events";
import type { Completion, Delta } from "../core/ports/model";
import { isRecord, parseJson } from "../core/util";
import type { RawFailure } from "./failure-facts";

/** Of the response, in which each token takes a few hundred characters. It bounds a stream that says nothing. */
const MAX_CHARACTERS = 256 * 1024 * 1024;
/** Of one event, or a body that has none. */
const MAX_UNREAD_CHARACTERS = 64 * 1024 * 1024;

export type Json = Record<string, unknown>;

export const asText = (value: unknown): string => (typeof value === "string" ? value : "");
export const asList = (value: unknown): Json[] => (Array.isArray(value) ? value.filter(isRecord) : []);

/** Of a string, or a list of parts. */
export function textIn(content: unknown): string {
  return asText(content) || asList(content).reduce((text, part) => text + asText(part.text), "");
}

/** Reads the events. What they mean is for each API's own class to say. */
export abstract class ReplyStream {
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
  private sawEvents = false;
  protected failure?: RawFailure;
  /** The server has said that nothing more will come. */
  protected isDone = false;
  /** The reply is whole, though its usage may still follow. */
  protected isFinished = false;
  protected usage?: Usage;

  constructor(protected readonly onDelta: (delta: Delta) => void) {}

  protected abstract readChunk(chunk: Json): void;
  /** For a server that does not stream. False if the body is no reply. */
  protected abstract readWhole(body: Json): boolean;
  protected abstract completion(): Completion;

  /** Nothing more is worth waiting for, even if the server keeps the connection open. */
  get isOver(): boolean {
    return this.isDone || this.failure !== undefined;
  }

  write(bytes: Uint8Array): void {
    const text = this.decoder.decode(bytes, { stream: true });
    this.received += text.length;
    this.unread += text.length;
    if (this.received > MAX_CHARACTERS || this.unread > MAX_UNREAD_CHARACTERS)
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
      if (!isRecord(whole)) return { kind: "notAnApi", body };
      if (!this.readWhole(whole)) return { kind: "reported", body };
      this.isDone = true;
    }
    if (this.failure) return this.failure;
    if (!this.isDone && !this.isFinished) return { kind: this.sawEvents ? "cut" : "empty", body: "" };
    return this.data ? { kind: "garbled", body: this.data } : this.completion();
  }

  protected readUsage(usage: unknown): void {
    if (!isRecord(usage)) return;
    const details = usage.prompt_tokens_details ?? usage.input_tokens_details;
    this.usage = {
      prompt: Number(usage.prompt_tokens ?? usage.input_tokens) || 0,
      completion: Number(usage.completion_tokens ?? usage.output_tokens) || 0,
      cached: Number(isRecord(details) ? details.cached_tokens : usage.prompt_cache_hit_tokens) || undefined,
      cost: costOf(usage) || undefined,
    };
  }

  private readEvent(data: string, isError: boolean): void {
    this.sawEvents = true;
    if (isError && !this.isOver) this.failure = { kind: "reported", body: data };
    for (const line of data.split("\n")) {
      if (this.isOver) return;
      if (line.trim() === "[DONE]") this.isDone = true;
      // Anything else, such as `ping`, only keeps the connection open.
      else if (this.data || line.trimStart().startsWith("{")) this.data += line.trim() && line;
      const chunk = parseJson(this.data);
      if (chunk !== undefined) [this.data, this.unread] = ["", 0];
      if (isRecord(chunk)) this.readChunk(chunk);
    }
  }
}

/** With the user's own key for a provider, OpenRouter's `cost` is only its fee. Otherwise it includes the provider's share. */
function costOf({ cost, cost_details: details, is_byok: hasOwnKey }: Json): number {
  const [own, upstream] = [Number(cost) || 0, Number(isRecord(details) && details.upstream_inference_cost) || 0];
  return (hasOwnKey ?? upstream !== own) ? own + upstream : own;
}
