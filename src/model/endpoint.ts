/** Loaded with the first connection, since `openai` is large and activation needs none of this. */
import type { APIPromise, OpenAI } from "openai";
import { t } from "../core/l10n";
import type { Completion, Delta, Failure, Prompt } from "../core/ports/model";
import { neighboursOf, tryInstead } from "../core/settings/base-url";
import { HIDDEN_KEY, isRecord, parseJson, SHORTEST_SECRET, unlessAborted, within } from "../core/util";
import { ChatStream } from "./chat-stream";
import { createClient, rawFailureOf } from "./client";
import { type Description, describe, type ListedModel, modelsIn, type Probe } from "./describe";
import { encode } from "./encode";
import type { RawFailure } from "./failure-facts";
import { classify } from "./failures";
import { usableReply } from "./reply";
import { ResponsesStream } from "./responses-stream";
import type { Server } from "./served-model";
import type { Send } from "./transport";
import { apiOf } from "./wire";

export interface Connection {
  baseUrl: string;
  apiKey?: string;
  headers?: Record<string, string>;
  /** Seconds of silence before a request fails. */
  timeout: number;
  send?: Send;
}

type Answer = { json: unknown } | RawFailure;

const LOOKUP_MS = 10_000;
/** Timers hold 32 bits. */
const NEVER_MS = 2 ** 31 - 1;

/** One OpenAI-compatible server. Each method makes single requests: whether to try again is the loop's decision. */
export class Endpoint implements Server {
  readonly address: string;
  private readonly client: OpenAI;
  private readonly silenceMs: number;

  constructor(private readonly connection: Connection) {
    const { baseUrl, apiKey, headers = {}, timeout, send } = connection;
    if (apiKey && !/^[!-~]+$/.test(apiKey))
      throw new Error(t("The API key holds a space or a non-ASCII character. Set it again."));
    this.address = baseUrl;
    this.client = createClient(baseUrl, apiKey, headers, NEVER_MS, send);
    this.silenceMs = Math.min(NEVER_MS, timeout * 1000);
  }

  async complete(prompt: Prompt, onDelta: (delta: Delta) => void, signal: AbortSignal): Promise<Completion | Failure> {
    const answer = await this.stream(prompt, onDelta, signal);
    if (!("kind" in answer)) return usableReply(answer, prompt);
    const failure = this.failureOf(answer, prompt);
    const isLost = failure.remedy === "setUp" && answer.kind !== "unreachable";
    const right = isLost && (await unlessAborted(this.findBaseUrl(), signal));
    return right ? { ...failure, advice: tryInstead(right) } : failure;
  }

  /** Some servers quote the key that they refuse, and their words go into the chat's file. */
  private failureOf(failure: RawFailure, prompt?: Prompt): Failure {
    const { apiKey = "", headers = {} } = this.connection;
    const secrets = [apiKey, ...Object.values(headers).map((value) => value.replace(/^Bearer /i, ""))];
    const body = secrets
      .filter((secret) => secret.length >= SHORTEST_SECRET)
      .reduce((text, secret) => text.replaceAll(secret, HIDDEN_KEY), failure.body);
    return classify({ ...failure, body }, prompt);
  }

  private async stream(
    prompt: Prompt,
    onDelta: (delta: Delta) => void,
    signal: AbortSignal,
  ): Promise<Completion | RawFailure> {
    const silence = new AbortController();
    const timer = setTimeout(() => silence.abort(), this.silenceMs);
    const isChat = apiOf(prompt) === "chat";
    const assembler = isChat ? new ChatStream(onDelta) : new ResponsesStream(onDelta);
    let response: Response | undefined;
    try {
      const [body, options] = [encode(prompt), { signal: AbortSignal.any([signal, silence.signal]) }];
      // The body also carries the user's fields, and what other servers add to OpenAI's.
      const sent = isChat
        ? this.client.chat.completions.create(body as OpenAI.ChatCompletionCreateParamsStreaming, options)
        : this.client.responses.create(body as OpenAI.Responses.ResponseCreateParamsStreaming, options);
      response = await sent.asResponse();
      const reader = response.body?.getReader();
      while (reader && !assembler.isOver) {
        const { value } = await reader.read();
        if (!value) break;
        timer.refresh();
        assembler.write(value);
      }
      if (reader) void closeWhenDone(reader);
    } catch (error) {
      if (silence.signal.aborted) return { kind: "silent", body: String(this.connection.timeout) };
      if (!response) return rawFailureOf(error);
    } finally {
      clearTimeout(timer);
    }
    return assembler.end();
  }

  async listModels(ms?: number): Promise<ListedModel[] | Failure> {
    const answer = await lookUp((options) => this.client.models.list(options), ms);
    if (!("json" in answer)) return this.failureOf(answer);
    return modelsIn(answer.json) ?? this.failureOf({ kind: "notAnApi", body: JSON.stringify(answer.json) });
  }

  async describe(model: string): Promise<Description> {
    const listed = await this.listModels();
    const root = this.address.replace(/\/v1$/, "");
    const probe: Probe = async (route, { body, loadsModel } = {}) => {
      const answer = await lookUp(
        (options) =>
          body ? this.client.post(root + route, { ...options, body }) : this.client.get(root + route, options),
        loadsModel ? this.silenceMs : undefined,
      );
      return "json" in answer && isRecord(answer.json) ? answer.json : undefined;
    };
    return describe(model, Array.isArray(listed) ? listed : [], probe);
  }

  /** Where on this server the API is, if it is not at the base URL. The key belongs to that URL, so it is not sent. */
  async findBaseUrl(): Promise<string | undefined> {
    const own = await this.listModels();
    if (Array.isArray(own) || own.remedy === "setApiKey" || own.isUnsent) return undefined;
    const urls = neighboursOf(this.address);
    const lists = await Promise.all(
      urls.map((baseUrl) => new Endpoint({ baseUrl, timeout: 1, send: this.connection.send }).listModels()),
    );
    const locked = lists.findIndex((list) => !Array.isArray(list) && list.remedy === "setApiKey");
    return urls[lists.findIndex(Array.isArray)] ?? urls[locked];
  }
}

/** The body is read here, since servers answer in other shapes than OpenAI's. */
async function lookUp(
  send: (options: { signal: AbortSignal }) => APIPromise<unknown>,
  ms = LOOKUP_MS,
): Promise<Answer> {
  const abandon = new AbortController();
  try {
    const response = send({ signal: abandon.signal }).asResponse();
    const body = await within(
      ms,
      response.then((each) => each.text()),
    );
    if (body === undefined) return { kind: "silent", body: String(ms / 1000) };
    const json = parseJson(body);
    return json === undefined ? { kind: "notAnApi", body } : { json };
  } catch (error) {
    return rawFailureOf(error);
  } finally {
    abandon.abort();
  }
}

/** Gives the server a moment to end its response, since hanging up would cost the next request a new connection. */
async function closeWhenDone(reader: ReadableStreamDefaultReader): Promise<void> {
  await within(1000, reader.read()).catch(() => {});
  await reader.cancel().catch(() => {});
}
