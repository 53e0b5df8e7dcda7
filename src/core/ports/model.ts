/** A model, in no API's terms. */
import type { Call, Remedy, RequestEvent, ToolSpec, Usage } from "../log/events";

export type Part = { type: "text"; text: string } | { type: "image"; url: string };

export interface Message {
  role: "system" | "user" | "assistant" | "tool";
  content: string | Part[];
  calls?: Call[];
  /** The call that a result answers. */
  callId?: string;
  /** A reply's reasoning, as its server sent it. */
  echo?: Record<string, unknown>;
  /** An old reply, of whose reasoning as little as possible should be sent. */
  isShortened?: boolean;
  /** What stands before this reply is no longer what the model saw when it wrote it. */
  isRewritten?: boolean;
}

/** A request in no API's terms. The model's adapter encodes it. */
export interface Prompt extends Pick<RequestEvent, "model" | "omit" | "wire" | "temperature" | "opening"> {
  messages: Message[];
  tools: ToolSpec[];
  /** The reply should end after its first call. */
  wantsOneCall?: boolean;
}

export interface Delta {
  /** How much of the request the server has read, from 0 to 1, where it says so. */
  read?: number;
  text?: string;
  reasoning?: string;
  /** A piece of a call's arguments. */
  arguments?: string;
  /** Calls whose arguments are whole, and which another has begun to follow. */
  finished?: Call[];
  /** Comes with `finished`: the reasoning so far, as the server wants it back beside those calls. */
  echo?: Completion["echo"];
}

export interface Completion {
  text: string;
  reasoning: string;
  /** Ids are the server's own, and may be empty or repeated. */
  calls: Call[];
  hitLimit: boolean;
  echo?: Record<string, unknown>;
  usage?: Usage;
}

export interface Failure {
  /** What may help: waiting, a smaller request, doing without `parameter`, or this chat's images or reasoning so far. */
  cure: "wait" | "shrink" | "omit" | "dropImages" | "dropReasoning" | "stop";
  /** How many more requests the cure is worth. */
  retries: number;
  /** The server's own words. */
  message: string;
  advice: string;
  remedy: Remedy;
  waitMs?: number;
  window?: number;
  parameter?: string;
  /** Tells the user what doing without `parameter` means. */
  lesson?: string;
  /** No server got the request. */
  isUnsent?: boolean;
  /** The model or its server cannot do tool calls. */
  lacksTools?: boolean;
  /** The request was never made: the monthly limit has been reached. */
  overBudget?: boolean;
}

/** What is known about an endpoint and model. */
export interface Traits {
  window?: number;
  /** How to give the model a larger window, where its server is known. */
  windowAdvice?: string;
  /** The model's size, where its name or its server tells. */
  parameters?: number;
  /** Its server goes on from a reply that a request has begun, and charges nothing for a request. */
  continuesReplies?: boolean;
  /** It is one of the servers that people run for themselves. */
  isLocal?: boolean;
  /** The server drops what does not fit its window, and gives no error. */
  cutsSilently?: boolean;
  refused: string[];
}

export interface Model {
  readonly origin: string;
  /** Recorded with each request, and handed back in its prompt. */
  readonly wire?: unknown;
  traits(): Promise<Traits>;
  learn(traits: Partial<Traits>): void;
  /** The next `traits` asks the server again. */
  forgetWindow?(): void;
  /** Makes exactly one request. */
  complete(prompt: Prompt, onDelta: (delta: Delta) => void, signal: AbortSignal): Promise<Completion | Failure>;
}

export interface Budget {
  /** Counts one request, and returns the month's count. Undefined when the limit has been reached. */
  take(): number | undefined;
  /** Takes back the count of a request that reached no server. */
  giveBack(): void;
  record(usage: Usage): void;
}
