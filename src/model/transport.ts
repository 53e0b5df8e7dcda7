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

/** `extra` are the user's own headers, which win over ours. */
export async function httpFetch(
  url: string | URL | Request,
  init: RequestInit = {},
  extra: Record<string, string> = {},
): Promise<Response> {
  const incoming = await request(new URL(String(url)), init, extra);
  const status = incoming.statusCode ?? 502;
  const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
  if (status === 200) return new Response(Readable.toWeb(incoming) as ReadableStream, { headers });
  // A Response with one of these statuses may have no body, and no other success is a completion.
  return new Response(await readText(incoming), {
    status: status < 300 || status === 304 || status > 599 ? 502 : status,
    headers,
  });
}

function request(url: URL, init: RequestInit, extra: Record<string, string>): Promise<http.IncomingMessage> {
  const given = new Headers(init.headers);
  const headers = Object.fromEntries(
    SENT_HEADERS.flatMap((name) => (given.has(name) ? [[name, given.get(name)]] : [])),
  );
  const options = {
    method: init.method,
    headers: { ...headers, "user-agent": "MyAgent", ...extra },
    signal: init.signal ?? undefined,
  };
  return new Promise((resolve, reject) => {
    (url.protocol === "https:" ? https : http)
      .request(url, options, resolve)
      .on("error", reject)
      .end(init.body ?? undefined);
  });
}

async function readText(incoming: http.IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > ERROR_BODY_BYTES) break;
  }
  return Buffer.concat(chunks).toString();
}
