// Splits a reply, while it is written, into text and tool calls.
import { randomUUID } from "node:crypto";
import { isObject, parseJson } from "./request.mjs";

const OPEN = "<tool_call>";
const CLOSE = "</tool_call>";

/** `add` and `end` return the deltas to stream. Text that may yet become a call or a stop sequence is held back. */
export class Reply {
  content = "";
  calls = [];
  stopped = false;
  #held = "";
  #stop;
  #markers;

  constructor({ mayCall, stop }) {
    this.#stop = stop;
    this.#markers = mayCall ? [OPEN, ...stop] : stop;
  }

  add(text) {
    this.#held += text;
    const deltas = [];
    while (!this.stopped) {
      deltas.push(...this.#release(this.#nextMarker()));
      this.stopped = this.#stop.some((stop) => this.#held.startsWith(stop));
      const calls = !this.stopped && this.#takeCalls();
      if (!calls) break;
      deltas.push(...calls);
    }
    return deltas;
  }

  /** Models often end their turn without the closing tag. What is no call goes out as text, for the client to judge. */
  end() {
    if (this.stopped) return [];
    const calls = this.#held.startsWith(OPEN) && parseCalls(this.#held.slice(OPEN.length));
    return calls ? this.#record(calls) : this.#release(this.#held.length);
  }

  /** Where the first marker starts, be it whole or only begun. Without one, the end of the held text. */
  #nextMarker() {
    for (let at = 0; at < this.#held.length; at++) {
      if (this.#markers.some((marker) => marker.startsWith(this.#held.slice(at, at + marker.length)))) return at;
    }
    return this.#held.length;
  }

  #release(length) {
    const content = this.#held.slice(0, length);
    this.#held = this.#held.slice(length);
    // Line breaks between calls are no part of the answer.
    if (!content || (this.calls.length > 0 && !this.content && !content.trim())) return [];
    this.content += content;
    return [{ content }];
  }

  #takeCalls() {
    if (!this.#held.startsWith(OPEN)) return;
    // An argument may itself hold the closing tag, so each one is tried.
    for (let at = this.#held.indexOf(CLOSE); at >= 0; at = this.#held.indexOf(CLOSE, at + 1)) {
      const calls = parseCalls(this.#held.slice(OPEN.length, at));
      if (!calls) continue;
      this.#held = this.#held.slice(at + CLOSE.length);
      return this.#record(calls);
    }
  }

  #record(calls) {
    return calls.map(({ name, arguments: given = {} }) => {
      const text = typeof given === "string" ? given : JSON.stringify(given);
      const call = { id: `call_${randomUUID()}`, type: "function", function: { name, arguments: text } };
      return { tool_calls: [{ index: this.calls.push(call) - 1, ...call }] };
    });
  }
}

/** SmolLM2 writes a list of calls where others write one. */
function parseCalls(text) {
  const calls = [parseJson(text)].flat();
  // With arguments under another key, the call would lose them here. As text, the client may still recover it.
  const isCall = (call) =>
    isObject(call) && typeof call.name === "string" && ("arguments" in call || Object.keys(call).length === 1);
  return calls.length > 0 && calls.every(isCall) ? calls : undefined;
}
