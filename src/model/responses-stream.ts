/** A reply in the form of the Responses API. */
import type { Call } from "../core/log/events";
import type { Completion } from "../core/ports/model";
import { isRecord, parseJson } from "../core/util";
import { asList, asText, type Json, ReplyStream, textIn } from "./reply-stream";

export class ResponsesStream extends ReplyStream {
  private text = "";
  private reasoning = "";
  /** The output so far. Servers differ in which events they send, so each later word on an item replaces the earlier. */
  private items: Json[] = [];
  private hitLimit = false;

  protected completion(): Completion {
    const messages = this.messages();
    const answers = messages.filter(({ phase }) => phase === "final_answer");
    // Beside an answer, what the model said on its way there is folded away with its reasoning.
    const remarks = answers.length ? messages.filter(({ phase }) => phase === "commentary") : [];
    const said = messages.filter((message) => !remarks.includes(message)).map(({ text }) => text);
    const isPhased = messages.some(({ phase, text }) => phase && text);
    const thoughts = this.ofType("reasoning").map(({ content, summary }) => textIn(content) || textIn(summary));
    return {
      text: (!isPhased && this.text) || said.join("\n\n"),
      reasoning: [this.reasoning || thoughts.join("\n\n"), ...remarks.map(({ text }) => text)]
        .filter(Boolean)
        .join("\n\n"),
      calls: this.ofType("function_call").map(asCall),
      hitLimit: this.hitLimit,
      echo: this.echo(),
      usage: this.usage,
    };
  }

  protected readWhole(body: Json): boolean {
    if (Array.isArray(body.output)) this.readEnd(body);
    return Array.isArray(body.output);
  }

  protected readChunk(chunk: Json): void {
    const type = asText(chunk.type).replace(/^response\./, "");
    const piece = asText(chunk.delta);
    if (type === "error" || chunk.error) this.failure = { kind: "reported", body: JSON.stringify(chunk) };
    else if (type === "output_text.delta" || type === "refusal.delta") {
      this.text += piece;
      this.onDelta({ text: piece });
    } else if (/^reasoning(_summary_text|_text)?\.delta$/.test(type)) {
      this.reasoning += piece;
      this.onDelta({ reasoning: piece });
    } else if (type === "function_call_arguments.delta") this.addArguments(chunk.item_id, piece);
    else if (type.startsWith("output_item.") && isRecord(chunk.item)) this.readItem(chunk.item, type.endsWith("added"));
    else if (/^(completed|incomplete|failed)$/.test(type)) this.readEnd(isRecord(chunk.response) ? chunk.response : {});
  }

  private addArguments(id: unknown, piece: string): void {
    const calls = this.ofType("function_call");
    const call = calls.findLast((each) => each.id === id) ?? calls.at(-1);
    if (call) call.arguments = asText(call.arguments) + piece;
    this.onDelta({ arguments: piece });
  }

  private readItem(item: Json, isNew: boolean): void {
    const known = this.items.findIndex((each) => each.type === item.type && idOf(each) === idOf(item));
    if (known >= 0 && !isNew) {
      this.items[known] = item;
      return;
    }
    const previous = item.type === "function_call" ? this.ofType("function_call").slice(-1).map(asCall) : [];
    this.items.push(item);
    const finished = previous.filter((call) => isRecord(parseJson(call.arguments)));
    if (finished.length) this.onDelta({ finished, echo: this.echo() });
  }

  private readEnd(response: Json): void {
    const { output, usage, error, status, incomplete_details: details } = response;
    this.isDone = true;
    this.readUsage(usage);
    if (asList(output).length) this.items = asList(output);
    this.hitLimit = status === "incomplete";
    if (isRecord(details) && details.reason === "content_filter")
      this.failure = { kind: "filtered", body: "reason: content_filter" };
    if (error || status === "failed")
      this.failure = { kind: "reported", body: JSON.stringify({ error: error ?? status }) };
  }

  /** An item with only an id would refer to a response that the server has not stored. */
  private echo(): Completion["echo"] {
    const items = this.ofType("reasoning").filter((item) => item.encrypted_content || asList(item.content).length);
    const messages = this.messages();
    const phases = messages.some(({ phase }) => phase) ? messages : [];
    if (!items.length && !phases.length) return undefined;
    return {
      ...(items.length ? { reasoning_items: items.map(({ status: _, ...item }) => item) } : {}),
      ...(phases.length ? { phases } : {}),
    };
  }

  private messages(): { phase: string; text: string }[] {
    const textOf = (content: unknown): string =>
      asList(content)
        .map((part) => asText(part.text ?? part.refusal))
        .join("");
    return this.ofType("message").map(({ phase, content }) => ({ phase: asText(phase), text: textOf(content) }));
  }

  private ofType(type: string): Json[] {
    return this.items.filter((item) => item.type === type);
  }
}

const idOf = (item: Json): unknown => item.call_id ?? item.id;

function asCall(item: Json): Call {
  return { id: asText(idOf(item)), name: asText(item.name), arguments: asText(item.arguments) };
}
