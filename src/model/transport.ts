/**
 * The `fetch` that the client uses. Node's own gives up after five silent minutes, and VS Code keeps that from being
 * changed; `node:http(s)` has no such limit, and VS Code routes it through the user's proxy settings.
 */
import http from "node:http";
import https from "node:https";
import { Readable } from "node:stream";

/** The client adds headers about this machine, and any that OPENAI_* variables name. No server needs them. */
const SENT_HEADERS = ["accept", "authorization", "content-type"];
const ERROR_BODY_BYTES = 64 * 1024;

/** Makes one HTTP request, and resolves when the response's headers have come. */
export type Send = (
  url: URL,
  options: { method: string; headers: Record<string, string>; body?: string; signal?: AbortSignal },
) => Promise<{ statusCode?: number; headers: http.IncomingHttpHeaders; body: Readable }>;

const sendDirectly: Send = (url, { body, ...options }) =>
  new Promise((resolve, reject) => {
    (url.protocol === "https:" ? https : http)
      .request(url, options, (incoming) =>
        resolve({ statusCode: incoming.statusCode, headers: incoming.headers, body: incoming }),
      )
      .on("error", reject)
      .end(body);
  });

/** `extra` are the user's own headers, which win over ours. */
export async function httpFetch(
  url: string | URL | Request,
  init: RequestInit = {},
  extra: Record<string, string> = {},
  send: Send = sendDirectly,
): Promise<Response> {
  const given = [...new Headers(init.headers)].filter(([name]) => SENT_HEADERS.includes(name));
  const own = Object.entries(extra).map(([name, value]) => [name.toLowerCase(), value]);
  const method = init.method ?? "GET";
  // A connection that is idle while llama.cpp's router starts a model looks open, and fails the next request.
  const closing = method === "GET" ? [["connection", "close"]] : [];
  const incoming = await send(new URL(String(url)), {
    method,
    headers: Object.fromEntries([...given, ...closing, ["user-agent", "MyAgent"], ...own]),
    body: typeof init.body === "string" ? init.body : undefined,
    signal: init.signal ?? undefined,
  });
  const status = incoming.statusCode ?? 502;
  const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
  if (status === 200) return new Response(Readable.toWeb(incoming.body) as ReadableStream, { headers });
  // A Response with one of these statuses may have no body, and no other success is a completion.
  return new Response(await readText(incoming.body), {
    status: status < 300 || status === 304 || status > 599 ? 502 : status,
    headers,
  });
}

async function readText(incoming: Readable): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > ERROR_BODY_BYTES) break;
  }
  return Buffer.concat(chunks).toString();
}
