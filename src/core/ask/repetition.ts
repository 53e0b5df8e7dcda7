import type { Call, ReplyEvent } from "../log/events";
import type { Completion, Delta } from "../ports/model";
import { ANSWER_OPEN, splitReasoning } from "../text/reasoning";
import { sliceText } from "../util";

/** How long a run of one repeated passage must be. Files that a call writes may repeat for good reasons. */
const RUN_LENGTH = { text: 3000, reasoning: 3000, arguments: 100_000 };
const MIN_REPEATS = 6;
const PROBE_LENGTH = 200;
/** Copies of one call that show a runaway reply. Fewer are proof enough once it has hit the output limit. */
const CALL_COPIES = { streaming: 12, atLimit: 3 };
/** A reply is ended here, even if it never repeats itself. */
export const LONGEST_REPLY = { characters: 4_000_000, calls: 1000 };
/** Each look costs the whole text, so the text must have grown by this share before the next. */
const GROWTH = 1.05;
/** Up to this length, every line is looked at for signs. */
const SHORT_REPLY = 10_000;

/** A completion, or what is kept of one that ran away. */
export type Received = Completion & { ranAway?: Exclude<ReplyEvent["cutOff"], "length">; isGuess?: boolean };

/** What the text so far can show, besides repetition. */
export interface Signs {
  /** It holds all that the reply is for. What follows may be results that the model makes up. */
  isComplete?(text: string): boolean;
  onlyCopies?(text: string): boolean;
}

/** Watches a streaming reply, and aborts its signal when the rest of the reply is not worth waiting for. */
export class RepetitionWatch {
  private readonly controller = new AbortController();
  private readonly streams = { text: "", reasoning: "", arguments: "" };
  private readonly calls: Call[] = [];
  private echo: Completion["echo"];
  readonly signal = this.controller.signal;
  private isComplete = false;
  private isCopying = false;
  private isEndless = false;
  /** The lengths at which each stream is next looked at. */
  private readonly due = { text: 0, reasoning: 0, arguments: 0, signs: 0 };

  /** `wantsOneCall` is set for a model that has run away before. Not every server can hold it to one call. */
  constructor(
    private readonly signs: Signs = {},
    private readonly wantsOneCall = false,
  ) {}

  add(delta: Delta): void {
    const { streams, due } = this;
    for (const kind of ["text", "reasoning", "arguments"] as const) {
      streams[kind] += delta[kind] ?? "";
      if (streams[kind].length < due[kind]) continue;
      due[kind] = Math.max(streams[kind].length + 500, streams[kind].length * GROWTH);
      if (endsInRepetition(streams[kind], RUN_LENGTH[kind])) this.controller.abort();
    }
    // Each sign is whole lines or a code span, so there is nothing new to see until one ends.
    if (/[\n`]/.test(delta.text ?? "") && streams.text.length >= due.signs && !this.signal.aborted) {
      if (streams.text.length > SHORT_REPLY) due.signs = streams.text.length * GROWTH;
      this.isComplete = this.signs.isComplete?.(this.answer()) ?? false;
      this.isCopying = this.signs.onlyCopies?.(this.answer()) ?? false;
    }
    const characters = streams.text.length + streams.reasoning.length + streams.arguments.length;
    this.isEndless = characters > LONGEST_REPLY.characters || this.calls.length >= LONGEST_REPLY.calls;
    if (this.isComplete || this.isCopying || this.isEndless) this.controller.abort();
    if (!delta.finished?.length) return;
    this.calls.push(...delta.finished);
    this.echo = delta.echo;
    if (hasCopies(this.calls, this.wantsOneCall ? 2 : CALL_COPIES.streaming)) this.controller.abort();
  }

  /** All that had been said when the user stopped the reply. */
  soFar(): Received {
    return {
      text: this.answer().trim(),
      reasoning: this.streams.reasoning,
      calls: [],
      hitLimit: false,
      ranAway: "stopped",
    };
  }

  /** Enough of the stopped reply to show what happened, and too little to teach the model to go on with it. */
  opening(): Received {
    const { streams, calls, echo } = this;
    if (this.isComplete)
      return { text: this.answer().trimStart(), reasoning: streams.reasoning, calls: [], hitLimit: false };
    if (this.wantsOneCall && hasCopies(calls, 2)) {
      const distinct = calls.slice(0, indexOfCopy(calls, 2));
      return { text: this.answer().trim(), reasoning: streams.reasoning, echo, calls: distinct, hitLimit: false };
    }
    const start = { text: sliceText(streams.text, 0, 500), hitLimit: false };
    if (this.isCopying) return { ...start, reasoning: "", calls: [], ranAway: "copying" };
    // Some servers refuse a history in which a call has lost its reasoning.
    return hasCopies(calls, CALL_COPIES.streaming)
      ? { ...start, reasoning: streams.reasoning, echo, calls: calls.slice(0, 1), ranAway: "repeatedCalls" }
      : { ...start, reasoning: "", calls: [], ranAway: this.isEndless ? "endless" : "repetition" };
  }

  /** The text so far, without reasoning that the server left in it: a block there is only a draft. */
  private answer(): string {
    const { text } = splitReasoning(this.streams.text);
    // The space with which a guess goes on from its opening is part of it.
    return (text === this.streams.text ? text : text.trimStart()).replace(ANSWER_OPEN, "");
  }
}

/** The same for a reply that the server's output limit ended before the watch could. */
export function withoutRunaway(completion: Completion): Received {
  const { hitLimit, calls } = completion;
  if (!hitLimit || !hasCopies(calls, CALL_COPIES.atLimit)) return completion;
  return { ...completion, calls: calls.slice(0, 1), ranAway: "repeatedCalls" };
}

function hasCopies(calls: Call[], copies: number): boolean {
  return indexOfCopy(calls, copies) >= 0;
}

/** Where some call first comes for the given number of times. */
function indexOfCopy(calls: Call[], copies: number): number {
  const counts = new Map<string, number>();
  return calls.findIndex((call) => {
    const key = `${call.name} ${call.arguments}`;
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    return count >= copies;
  });
}

function endsInRepetition(text: string, runLength: number): boolean {
  if (text.length < runLength) return false;
  const probeStart = text.length - PROBE_LENGTH;
  const previous = text.lastIndexOf(text.slice(probeStart), probeStart - 1);
  const period = probeStart - previous;
  const length = Math.max(runLength, period * MIN_REPEATS);
  return previous >= 0 && text.length >= length && text.slice(-length, -period) === text.slice(period - length);
}
