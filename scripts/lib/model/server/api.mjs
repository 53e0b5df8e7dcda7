// The part of OpenAI's HTTP API that coding agents use.
import { randomUUID } from "node:crypto";
import http from "node:http";
import { text } from "node:stream/consumers";
import { complete, promptFor } from "./completion.mjs";
import { ApiError, parseRequest } from "./request.mjs";

/** Returns an HTTP server that is not yet listening. `onProgress` hears how far each prompt has been read. */
export function createApi(engine, { model, apiKey, onProgress = () => {} }) {
  if (!apiKey) throw new Error("The server needs a key.");
  let lastInLine = Promise.resolve();

  /** The engine holds one chat, so requests take turns. */
  function inTurn(work) {
    const result = lastInLine.then(work);
    lastInLine = result.catch(() => {});
    return result;
  }

  async function chat(incoming, response) {
    const hangUp = new AbortController();
    response.on("close", () => hangUp.abort());
    const request = parseRequest(await text(incoming));
    const prompt = promptFor(engine, request);
    const head = { id: `chatcmpl-${randomUUID()}`, created: Math.floor(Date.now() / 1000), model };

    function sendChunk(delta, { finishReason = null, ...fields } = {}) {
      if (!request.stream) return;
      const choices = [{ index: 0, delta, finish_reason: finishReason }];
      response.write(event({ ...head, object: "chat.completion.chunk", choices, ...fields }));
    }

    if (request.stream) response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-cache" });
    sendChunk({ role: "assistant" });
    const { message, finishReason, usage } = await inTurn(() =>
      complete(engine, request, prompt, {
        signal: hangUp.signal,
        onDelta: sendChunk,
        onProgress(progress) {
          onProgress(progress);
          sendChunk({}, { prompt_progress: progress });
        },
      }),
    );
    sendChunk({}, { finishReason, usage });
    if (request.stream) return response.end("data: [DONE]\n\n");
    const choices = [{ index: 0, message, finish_reason: finishReason }];
    sendJson(response, 200, { ...head, object: "chat.completion", choices, usage });
  }

  async function answer(incoming, response) {
    const route = `${incoming.method} ${incoming.url.split("?")[0]}`;
    if (route === "GET /health") return sendJson(response, 200, { status: "ok" });
    if (incoming.headers.authorization !== `Bearer ${apiKey}`) {
      throw new ApiError("Invalid API key.", { code: 401, type: "authentication_error" });
    }
    if (route === "POST /v1/chat/completions") return chat(incoming, response);
    if (route !== "GET /v1/models") throw new ApiError(`There is no ${route}.`, { code: 404, type: "not_found_error" });
    const meta = { n_params: engine.parameters, n_ctx: engine.contextSize };
    sendJson(response, 200, { object: "list", data: [{ id: model, object: "model", meta }] });
  }

  return http.createServer((incoming, response) =>
    answer(incoming, response).catch((error) => sendError(response, error)),
  );
}

const event = (data) => `data: ${JSON.stringify(data)}\n\n`;

function sendJson(response, status, body) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function sendError(response, cause) {
  const error = cause instanceof ApiError ? cause.body : { code: 500, message: cause.message, type: "server_error" };
  if (response.headersSent) response.end(event({ error }));
  else sendJson(response, error.code, { error });
}
