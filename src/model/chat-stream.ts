/** A reply in the form of chat completions. */
import type { Call } from "../core/log/events";
import type { Completion } from "../core/ports/model";
import { isRecord, parseJson } from "../core/util";
import { asList, asText, type Json, ReplyStream, textIn } from "./reply-stream";

const REASONING_FIELDS = ["reasoning_content", "reasoning"] as const;

/** A call, with what tells its fragments from those of the next one. */
type GrowingCall = Call & { index?: unknown; isEcho?: boolean };

const asCall = ({ index, isEcho, ...call }: GrowingCall): Call => call;

export class ChatStream extends ReplyStream {
  private finishReason = "";
  private text = "";
  /** Reasoning that came as parts of the content, as Mistral sends it. */
  private thinking = "";
  private readonly reasoning: { reasoning_content?: string; reasoning?: string } = {};
  private readonly details: Json[] = [];
  private readonly calls: GrowingCall[] = [];

  protected completion(): Completion {
    return {
      text: this.text,
      reasoning: this.reasoning.reasoning_content || this.reasoning.reasoning || this.thinking,
      calls: this.calls.filter((call) => call.arguments || (call.name && !call.isEcho)).map(asCall),
      hitLimit: this.finishReason === "length",
      echo: this.echo(),
      usage: this.usage,
    };
  }

  protected readWhole(body: Json): boolean {
    if (Array.isArray(body.choices)) this.readChunk(body);
    return Array.isArray(body.choices);
  }

  /** DeepSeek wants `reasoning_content` back even when it was empty. */
  private echo(): Completion["echo"] {
    const fields = Object.entries({ ...this.reasoning, reasoning_details: this.details });
    const kept = fields.filter(([name, value]) => value.length || name === "reasoning_content");
    return kept.length ? Object.fromEntries(kept) : undefined;
  }

  protected readChunk(chunk: Json): void {
    const [choice = {}] = asList(chunk.choices);
    if (chunk.error || chunk.object === "error" || choice.error || choice.finish_reason === "error") {
      this.failure = { kind: "reported", body: JSON.stringify(choice.error ? choice : chunk) };
    }
    this.readUsage(chunk.usage ?? (isRecord(chunk.x_groq) ? chunk.x_groq.usage : undefined));
    // llama.cpp reports how far it has read, which on a CPU can take minutes.
    const progress = chunk.prompt_progress;
    if (isRecord(progress) && Number(progress.total) > 0)
      this.onDelta({ read: Number(progress.processed) / Number(progress.total) });
    this.finishReason = asText(choice.finish_reason) || this.finishReason;
    this.isFinished = this.finishReason !== "";
    if (this.finishReason === "content_filter")
      this.failure = { kind: "filtered", body: "finish_reason: content_filter" };
    const delta = choice.delta ?? choice.message;
    if (!isRecord(delta)) return;

    const text = textIn(delta.content) + asText(delta.refusal);
    const thinking = asList(delta.content)
      .map((part) => textIn(part.thinking))
      .join("");
    this.text += text;
    this.thinking += thinking;
    for (const field of REASONING_FIELDS)
      if (typeof delta[field] === "string") this.reasoning[field] = (this.reasoning[field] ?? "") + delta[field];
    for (const detail of asList(delta.reasoning_details)) this.addDetail(detail);
    const fragments = isRecord(delta.function_call) ? [{ function: delta.function_call }] : asList(delta.tool_calls);
    const newest = Math.max(0, this.calls.length - 1);
    const written = fragments.map((fragment) => this.addFragment(fragment)).join("");
    const finished = this.calls
      .slice(newest, -1)
      .filter((call) => isRecord(parseJson(call.arguments)))
      .map(asCall);
    const reasoning = asText(delta.reasoning_content) || asText(delta.reasoning) || thinking;
    this.onDelta({ text, reasoning, arguments: written, finished, echo: finished.length ? this.echo() : undefined });
  }

  /** OpenRouter streams one block of reasoning as many details, and wants it back whole. */
  private addDetail(detail: Json): void {
    const last = this.details.at(-1);
    const field = detail.type === "reasoning.summary" ? "summary" : "text";
    if (last && last.type === detail.type && last.index === detail.index && detail.type !== "reasoning.encrypted") {
      const filled = Object.entries(detail).filter(([, value]) => value);
      Object.assign(last, Object.fromEntries(filled), { [field]: asText(last[field]) + asText(detail[field]) });
    } else this.details.push({ ...detail });
  }

  /** Returns the piece of arguments that the fragment carried. */
  private addFragment(fragment: Json): string {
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
