/** Loaded with the first connection, since `openai` is large and activation needs none of this. */
import type { APIPromise, OpenAI } from "openai";
import type { RequestBody } from "../core/context/request";
import { t } from "../core/l10n";
import type { Completion, Delta, Failure } from "../core/ports";
import { HIDDEN_KEY, isRecord, parseJson, SHORTEST_SECRET, within } from "../core/util";
import { createClient, rawFailureOf } from "./client";
import { classify, type RawFailure } from "./failures";
import { StreamAssembler } from "./stream";
import { recoverFromText } from "./text-calls";

export interface Connection {
  baseUrl: string;
  apiKey?: string;
  /** Seconds of silence before a request fails. */
  timeout: number;
}

export interface ListedModel {
  id: string;
  window?: number;
  parameters?: number;
}

const LOOKUP_MS = 10_000;

/** Timers hold 32 bits. */
const NEVER_MS = 2 ** 31 - 1;
const OPTIONAL_FIELDS = [
  "reasoning_content",
  "reasoning_details",
  "reasoning",
  "extra_content",
  "stream_options",
  "parallel_tool_calls",
  "temperature",
  "image_url",
];

/** One OpenAI-compatible server. Each method makes single requests: whether to try again is the loop's decision. */
export class Endpoint {
  private readonly client: OpenAI;

  constructor(readonly connection: Connection) {
    const { baseUrl, apiKey } = connection;
    if (apiKey && !/^[!-~]+$/.test(apiKey))
      throw new Error(t("The API key holds a space or a non-ASCII character. Set it again."));
    this.client = createClient(baseUrl, apiKey, NEVER_MS);
  }

  async complete(
    body: RequestBody,
    onDelta: (delta: Delta) => void,
    signal: AbortSignal,
  ): Promise<Completion | Failure> {
    const answer = await this.stream(body, onDelta, signal);
    if ("kind" in answer) return this.failureOf(answer, optionalFieldsOf(body));
    const completion = recoverFromText(answer, body.tools?.map((tool) => tool.function.name) ?? []);
    return completion.text || completion.calls.length || completion.hitLimit
      ? completion
      : classify({ kind: "empty", body: "" });
  }

  /** Some servers quote the key that they refuse, and their words go into the chat's file. */
  private failureOf(failure: RawFailure, optional?: string[]): Failure {
    const { apiKey = "" } = this.connection;
    const body = apiKey.length < SHORTEST_SECRET ? failure.body : failure.body.replaceAll(apiKey, HIDDEN_KEY);
    return classify({ ...failure, body }, optional);
  }

  private async stream(
    body: RequestBody,
    onDelta: (delta: Delta) => void,
    signal: AbortSignal,
  ): Promise<Completion | RawFailure> {
    const silence = new AbortController();
    const timer = setTimeout(() => silence.abort(), Math.min(NEVER_MS, this.connection.timeout * 1000));
    const assembler = new StreamAssembler(onDelta);
    let response: Response | undefined;
    try {
      const { completions } = this.client.chat;
      // Our messages also carry what other servers add to OpenAI's, such as their reasoning.
      const request = body as OpenAI.ChatCompletionCreateParamsStreaming;
      response = await completions.create(request, { signal: AbortSignal.any([signal, silence.signal]) }).asResponse();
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

  async listModels(): Promise<ListedModel[] | Failure> {
    const answer = await this.lookUp((client, options) => client.models.list(options));
    if (!("json" in answer)) return this.failureOf(answer);
    const list = isRecord(answer.json) ? (answer.json.data ?? answer.json.models) : answer.json;
    const models = Array.isArray(list) ? list.filter(isRecord) : [];
    return models.map((model) => ({
      id: String(model.id ?? model.name),
      window: windowIn(model),
      parameters: (isRecord(model.meta) && Number(model.meta.n_params)) || undefined,
    }));
  }

  /** From the model list; the window also from llama.cpp's /props. Neither counts as a chat request. */
  async describe(model: string, wantsWindow: boolean): Promise<Omit<ListedModel, "id">> {
    const models = await this.listModels();
    const all = Array.isArray(models) ? models : [];
    const named = all.find(({ id }) => id === model);
    // llama.cpp serves its one model under whatever name a request gives.
    const parameters = (named ?? (all.length === 1 ? all[0] : undefined))?.parameters;
    if (named?.window || !wantsWindow) return { window: named?.window, parameters };
    const root = this.connection.baseUrl.replace(/\/v1$/, "");
    const props = await this.lookUp((client, options) => client.get(`${root}/props`, options));
    return {
      window: "json" in props && isRecord(props.json) ? windowIn(props.json.default_generation_settings) : undefined,
      parameters,
    };
  }

  /** The body is read here, since servers list their models in other shapes than OpenAI's. */
  private async lookUp(
    send: (client: OpenAI, options: { signal: AbortSignal }) => APIPromise<unknown>,
  ): Promise<{ json: unknown } | RawFailure> {
    const abandon = new AbortController();
    try {
      const response = send(this.client, { signal: abandon.signal }).asResponse();
      const body = await within(
        LOOKUP_MS,
        response.then((each) => each.text()),
      );
      if (body === undefined) return { kind: "silent", body: String(LOOKUP_MS / 1000) };
      const json = parseJson(body);
      return json === undefined ? { kind: "notAnApi", body } : { json };
    } catch (error) {
      return rawFailureOf(error);
    } finally {
      abandon.abort();
    }
  }
}

/** llama.cpp's `n_ctx_train` is left out: it is what the model could hold, not what the server gives it. */
function windowIn(model: unknown): number | undefined {
  if (!isRecord(model)) return undefined;
  const fields = [
    "n_ctx",
    "loaded_context_length",
    "max_model_len",
    "context_length",
    "context_window",
    "max_context_length",
  ];
  return fields.map((field) => Number(model[field])).find((size) => size > 0) ?? windowIn(model.meta);
}

function optionalFieldsOf(body: RequestBody): string[] {
  const json = JSON.stringify(body);
  return OPTIONAL_FIELDS.filter((field) => json.includes(`"${field}":`));
}

/** Gives the server a moment to end its response, since hanging up would cost the next request a new connection. */
async function closeWhenDone(reader: ReadableStreamDefaultReader): Promise<void> {
  await within(1000, reader.read()).catch(() => {});
  await reader.cancel().catch(() => {});
}
