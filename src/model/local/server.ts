/** What a server on this computer can do besides answering: list its files, download a model, give it a window. */
import { isRecord, parseJson } from "../../core/util";
import type { Json } from "../reply-stream";
import { httpFetch } from "../transport";
import type { Download } from "./downloads";

export interface LocalModel {
  id: string;
  /** On the disk, where the server says. */
  bytes?: number;
}

export type OnProgress = (done: number, total: number) => void;

export interface Manager {
  label: string;
  models: LocalModel[];
  /**
   * Resolves to the model's name, or to undefined if this server cannot download. An abort leaves what has arrived, and
   * the next call goes on from there.
   */
  download?(what: Download, onProgress: OnProgress, signal: AbortSignal): Promise<string | undefined>;
  /** The download goes on in the server after an abort. */
  keepsDownloading?: boolean;
  /** Resolves to the name under which the model has a window of `tokens`. */
  widen?(model: string, tokens: number, signal: AbortSignal): Promise<string>;
}

/** How often a server that reports no progress by itself is asked. */
export const POLL_MS = 500;

export class RouteError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** A GET, or with `body` a POST. Throws, in the server's words, unless it succeeds. */
export async function request(url: string, signal: AbortSignal, body?: Json): Promise<Response> {
  const post = body && { method: "POST", body: JSON.stringify(body), headers: { "content-type": "application/json" } };
  const response = await httpFetch(url, { ...post, signal });
  if (response.ok) return response;
  const text = await response.text();
  const answer = parseJson(text);
  const error = isRecord(answer) ? answer.error : undefined;
  throw new RouteError(String((isRecord(error) ? error.message : error) ?? `HTTP ${response.status}`), response.status);
}

export async function requestJson(url: string, signal: AbortSignal, body?: Json): Promise<Json> {
  const answer = parseJson(await (await request(url, signal, body)).text());
  return isRecord(answer) ? answer : {};
}
