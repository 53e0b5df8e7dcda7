// Stands between an agent and the model, so that every agent is counted and limited in the same way.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";

/** Where MyAgent learns which server it has. Without them it would be measured with less than a user gets. */
const DESCRIBING_ROUTES = /^\/(props|api\/(ps|generate|v[01]\/models))(\?|$)/;

/**
 * Resolves to { url, exchanges, close }. The endpoint's key stays here, out of the agent's reach.
 *
 * @param {{ baseUrl: string, apiKey?: string }} endpoint
 * @param {object} [options]
 * @param {number} [options.maxReply] Tokens in each reply.
 * @param {(messages: object[]) => object[]} [options.rewrite]
 * @param {(count: number) => boolean} [options.admit] Whether request number `count` goes on.
 */
export async function startProxy({ baseUrl, apiKey }, { maxReply, rewrite, admit = () => true } = {}) {
  // Any local program can reach the port, and should not get to spend the key.
  const root = `/${randomBytes(12).toString("hex")}`;
  const prefix = `${root}/v1`;
  const api = baseUrl.replace(/\/+$/, "");
  const exchanges = [];

  function adjust(body) {
    if (rewrite) body.messages = rewrite(body.messages);
    if (maxReply) body["max_completion_tokens" in body ? "max_completion_tokens" : "max_tokens"] = maxReply;
    if (body.stream) body.stream_options = { ...body.stream_options, include_usage: true };
    return body;
  }

  async function forward(address, response, exchange) {
    const url = new URL(address);
    const headers = { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
    const method = exchange.request ? "POST" : "GET";
    const outgoing = (url.protocol === "https:" ? https : http).request(url, { method, headers, agent: false });
    // A reply that nobody reads would keep a local model busy into the next task.
    response.on("close", () => outgoing.destroy());
    outgoing.on("error", (error) => {
      if (!response.destroyed) exchange.failure = error.message;
    });
    const [upstream] = await once(outgoing.end(JSON.stringify(exchange.request)), "response");
    exchange.status = upstream.statusCode;
    response.writeHead(upstream.statusCode, upstream.headers);
    upstream.on("data", (chunk) => exchange.chunks.push(chunk));
    await pipeline(upstream, response);
  }

  async function answer(incoming, response) {
    if (incoming.url === `${prefix}/models`) return forward(`${api}/models`, response, { chunks: [] });
    const route = incoming.url.startsWith(root) ? incoming.url.slice(root.length) : "";
    if (DESCRIBING_ROUTES.test(route)) {
      // With nothing but the model's name, Ollama's /api/generate only loads it.
      const request = incoming.method === "POST" ? { model: (await json(incoming)).model } : undefined;
      return forward(api.replace(/\/v1$/, "") + route, response, { request, chunks: [] });
    }
    if (incoming.url !== `${prefix}/chat/completions`) return response.writeHead(404).end();
    const exchange = { request: adjust(await json(incoming)), chunks: [] };
    if (!admit(exchanges.length + 1)) return response.writeHead(400).end("The eval's turn limit was reached.");
    exchanges.push(exchange);
    await forward(`${api}/chat/completions`, response, exchange);
  }

  const server = http.createServer((incoming, response) => answer(incoming, response).catch(() => response.destroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}${prefix}`,
    exchanges: () => exchanges.map(({ chunks, ...rest }) => ({ ...rest, ...readReply(Buffer.concat(chunks)) })),
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** The text, calls and usage of a streamed or whole reply. */
function readReply(bytes) {
  const body = bytes.toString();
  const frames = /^data:/m.test(body) ? body.match(/(?<=^data:).*/gm) : [body];
  let [reply, usage] = ["", undefined];
  for (const frame of frames.map(parse)) {
    const { content, tool_calls: calls } = frame?.choices?.[0]?.delta ?? frame?.choices?.[0]?.message ?? {};
    reply += content ?? "";
    for (const { function: call } of calls ?? [])
      reply += (call?.name ? `\n> ${call.name} ` : "") + (call?.arguments ?? "");
    if (frame?.error) reply += JSON.stringify(frame.error);
    usage = frame?.usage ?? usage;
  }
  return { reply, usage };
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    // "[DONE]", or a frame that was cut off.
  }
}
