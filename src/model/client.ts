import OpenAI, { APIConnectionError, APIError } from "openai";
import { messageOf } from "../core/util";
import type { RawFailure } from "./failure-facts";
import { httpFetch, type Send } from "./transport";

/** Servers word their errors in many shapes. The client itself would keep only a body's top-level `error`. */
class Client extends OpenAI {
  protected override makeStatusError(
    status: number,
    json: object,
    text: string | undefined,
    headers: Headers,
  ): APIError {
    return new APIError(status, { body: text ?? JSON.stringify(json) }, undefined, headers);
  }
}

export function createClient(
  baseUrl: string,
  apiKey: string | undefined,
  headers: Record<string, string>,
  timeoutMs: number,
  send?: Send,
): OpenAI {
  return new Client({
    baseURL: baseUrl,
    apiKey: apiKey || "none",
    defaultHeaders: { Authorization: apiKey ? `Bearer ${apiKey}` : null },
    fetch: (url, init) => httpFetch(url, init, headers, send),
    maxRetries: 0,
    timeout: timeoutMs,
    logLevel: "off",
  });
}

export function rawFailureOf(error: unknown): RawFailure {
  if (error instanceof APIError && error.status)
    return { kind: "reported", status: error.status, body: String(error.error?.body), headers: error.headers };
  const cause = error instanceof APIConnectionError && error.cause ? error.cause : error;
  return { kind: "unreachable", body: messageOf(cause instanceof AggregateError ? cause.errors[0] : cause) };
}
