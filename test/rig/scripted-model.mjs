// An OpenAI-compatible server on loopback that says what a test tells it to. It imports nothing of VS Code, so every
// suite can use it.
//
//   const model = await startScriptedModel();
//   model.queue(call("read_file", { path: "a.js" }), (request) => say(`I saw ${request.results.at(-1)}`));
import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";
import { waitFor } from "../../scripts/lib/wait.mjs";

const USAGE = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };
let callCount = 0;

/**
 * Replies are used in order; when none is left, `fallback` answers. A reply is a string, what a helper below
 * returns, or a function (which may be async) from the request to either.
 */
export async function startScriptedModel({ models = [{ id: "scripted" }], fallback = "Done." } = {}) {
  const replies = [];
  const model = {
    /** What GET /v1/models lists. */
    models,
    fallback,
    /** Each chat request: { url, headers, body, messages, results, receivedAt, endedAt, aborted }. Times are epoch ms. */
    requests: [],
    /** Other routes, such as "GET /api/ps": each a function from the request's body to JSON, or to a reply. */
    routes: {},
    /** The routes at which replies are given. */
    apis: ["/v1/chat/completions"],
    /** What reply functions threw. The client gets HTTP 400 for it, which it does not retry. */
    errors: [],
    /** With one, any request without it is refused. */
    key: undefined,
    queue: (...more) => void replies.push(...more),
    /** Waits for request number `count`, from 1. */
    request: (count) => waitFor(`request ${count}`, () => model.requests[count - 1]),
    async close() {
      server.close();
      server.closeAllConnections();
    },
  };

  async function answer(incoming, response) {
    const route = `${incoming.method} ${incoming.url}`;
    if (model.key && incoming.headers.authorization !== `Bearer ${model.key}`) return httpError(401).send(response);
    if (model.routes[route]) {
      const answer = model.routes[route](incoming.method === "POST" && (await json(incoming)));
      return answer.send ? answer.send(response) : sendJson(response, 200, answer);
    }
    if (route === "GET /v1/models") return sendJson(response, 200, { object: "list", data: model.models });
    if (!model.apis.includes(incoming.url)) return httpError(404, `No route for ${route}`).send(response);

    const request = record(incoming, await json(incoming), response);
    model.requests.push(request);
    try {
      const next = replies.shift() ?? model.fallback;
      const reply = typeof next === "function" ? await next(request) : next;
      await (typeof reply === "string" ? say(reply) : reply).send(response);
    } catch (error) {
      model.errors.push(error);
      throw error;
    }
  }

  const server = http.createServer((incoming, response) =>
    answer(incoming, response).catch((error) =>
      response.headersSent ? response.destroy() : httpError(400, `The script failed: ${error}`).send(response),
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(model, { url: `http://127.0.0.1:${server.address().port}/v1` });
}

function record({ headers, url }, body, response) {
  const { messages = [] } = body;
  const results = messages.filter(({ role }) => role === "tool").map(({ content }) => content);
  const request = { url, headers, body, messages, results, receivedAt: now() };
  response.on("close", () => Object.assign(request, { endedAt: now(), aborted: !response.writableEnded }));
  return request;
}

const now = () => performance.timeOrigin + performance.now();

/** A final answer. */
export function say(text, { finish = "stop", usage } = {}) {
  return frames(...textFrames(text), ...closingFrames(finish, usage));
}

/** One tool call. `args` is an object, or a string that is sent as it is. `options` are those of `calls`. */
export function call(name, args = {}, options = {}) {
  return calls([[name, args]], options);
}

/** Several calls in one reply, as [name, args] pairs, after some `text`. */
export function calls(list, { text = "", finish = "tool_calls", usage } = {}) {
  const callFrames = ([name, args = {}], index) => [
    chunk({ tool_calls: [{ index, id: `call_${++callCount}`, type: "function", function: { name, arguments: "" } }] }),
    ...pieces(typeof args === "string" ? args : JSON.stringify(args)).map((piece) =>
      chunk({ tool_calls: [{ index, function: { arguments: piece } }] }),
    ),
  ];
  // Ids are made on sending, so that a reply used twice does not repeat them.
  const all = () => [...textFrames(text), ...list.flatMap(callFrames), ...closingFrames(finish, usage)];
  return { send: (response) => frames(...all()).send(response) };
}

/** Streams `text` and then stays silent, until `release(rest)` ends the reply or the client hangs up. */
export function hold(text = "") {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const finish = async (response) => {
    const rest = pieces((await released) ?? "").map((content) => chunk({ content }));
    for (const frame of [...rest, ...closingFrames("stop")]) writeFrame(response, frame);
  };
  return { ...frames(...textFrames(text), finish), release };
}

/** `body` is an error's message, or the whole JSON body. */
export function httpError(status, body = "Scripted failure", headers = {}) {
  const content = typeof body === "string" ? { error: { message: body } } : body;
  return { send: (response) => sendJson(response, status, content, headers) };
}

/**
 * Exactly these frames, and nothing added. An object becomes a `data:` event, a string or Buffer is sent as it is,
 * and a function is awaited with the response: it can pause, or call `destroy()`.
 */
export function frames(...list) {
  return {
    async send(response) {
      response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
      for (const frame of list) {
        if (typeof frame === "function") await frame(response);
        else await writeFrame(response, frame);
      }
      if (!response.destroyed) response.end();
    },
  };
}

/** One streamed chunk, for `frames`. */
export function chunk(delta, finish = null) {
  const choices = [{ index: 0, delta, finish_reason: finish }];
  return { id: "chatcmpl-scripted", object: "chat.completion.chunk", created: 0, model: "scripted", choices };
}

export const DONE = "data: [DONE]\n\n";

/** Resolves once the frame has left, so that a `destroy()` after it cannot swallow it. */
function writeFrame(response, frame) {
  const isRaw = typeof frame === "string" || Buffer.isBuffer(frame);
  return new Promise((resolve) => response.write(isRaw ? frame : `data: ${JSON.stringify(frame)}\n\n`, resolve));
}

function textFrames(text) {
  return [chunk({ role: "assistant", content: "" }), ...pieces(text).map((content) => chunk({ content }))];
}

function closingFrames(finish, usage = USAGE) {
  return [chunk({}, finish), { ...chunk({}), choices: [], usage }, DONE];
}

/** Real servers split text anywhere, so ours does too. Long text gets longer pieces, to stay quick. */
function pieces(text) {
  const size = Math.max(12, Math.ceil(text.length / 50));
  return text.match(new RegExp(`.{1,${size}}`, "gsu")) ?? [];
}

function sendJson(response, status, body, headers) {
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}
