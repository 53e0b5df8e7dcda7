// Runs one chat request on the engine.
import { Reply } from "./reply.mjs";
import { ApiError } from "./request.mjs";

/** The request's tokens. It throws if they leave no room for a reply, with the fields by which clients know that. */
export function promptFor(engine, { chat }) {
  let prompt;
  try {
    prompt = engine.tokenize(chat);
  } catch (error) {
    throw new ApiError(`The model's chat template refused these messages: ${error.message}`);
  }
  if (roomAfter(engine, prompt) > 0) return prompt;
  const sizes = { n_prompt_tokens: prompt.length, n_ctx: engine.contextSize };
  const message = `The request (${sizes.n_prompt_tokens} tokens) exceeds the context size (${sizes.n_ctx} tokens).`;
  throw new ApiError(message, { type: "exceed_context_size_error", ...sizes });
}

/** The last place stays free: when the context is full, the library silently drops the start of the prompt. */
const roomAfter = (engine, prompt) => engine.contextSize - prompt.length - 1;

/** Resolves to { message, finishReason, usage }, or throws as soon as `signal` is aborted. */
export async function complete(engine, request, prompt, { signal, onProgress, onDelta }) {
  signal.throwIfAborted();
  const started = Date.now();
  let cache;
  for await (const processed of engine.read(prompt)) {
    signal.throwIfAborted();
    cache ??= processed;
    onProgress({ total: prompt.length, cache, processed, time_ms: Date.now() - started });
  }

  const limit = Math.min(request.maxTokens ?? engine.maxTokens, roomAfter(engine, prompt));
  const reply = new Reply(request);
  let written = 0;
  for await (const text of engine.write(prompt, request.sampling)) {
    signal.throwIfAborted();
    // The prompt's last token is read in the step that writes the first.
    if (++written === 1) {
      onProgress({ total: prompt.length, cache, processed: prompt.length, time_ms: Date.now() - started });
    }
    const deltas = reply.add(text);
    // A long call is held back for minutes, and a client would take silence for a dead server.
    for (const delta of deltas.length > 0 ? deltas : [{}]) onDelta(delta);
    if (reply.stopped || written === limit) break;
  }
  for (const delta of reply.end()) onDelta(delta);

  const called = reply.calls.length > 0;
  const ending = called ? "tool_calls" : "stop";
  return {
    message: { role: "assistant", content: reply.content, ...(called && { tool_calls: reply.calls }) },
    finishReason: written === limit && !reply.stopped ? "length" : ending,
    usage: {
      prompt_tokens: prompt.length,
      completion_tokens: written,
      total_tokens: prompt.length + written,
      prompt_tokens_details: { cached_tokens: cache },
    },
  };
}
