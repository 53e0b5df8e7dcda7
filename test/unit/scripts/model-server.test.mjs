// The embedded server's API, over a stand-in for the model.
import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import OpenAI from "openai";
import { expect, onTestFinished, test } from "vitest";
import { createApi } from "../../../scripts/lib/model/server/api.mjs";
import { Reply } from "../../../scripts/lib/model/server/reply.mjs";

const messages = [{ role: "user", content: "Hello" }];
const tools = [{ type: "function", function: { name: "read_file" } }];
const CALL = '<tool_call>\n{"name": "read_file", "arguments": {"path": "a.js"}}\n</tool_call>';

/** Each character is a token. */
async function serve(reply, overrides) {
  const engine = {
    parameters: 3e9,
    contextSize: 200,
    maxTokens: 150,
    tokenize: (chat) => [...chat.messages.map(({ content }) => content).join("")],
    read: (prompt) => [1, prompt.length - 1],
    write: () => reply,
    ...overrides,
  };
  const server = createApi(engine, { model: "tiny", apiKey: "key" }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const client = new OpenAI({ baseURL: `${origin}/v1`, apiKey: "key", maxRetries: 0 });
  const ask = (body) => client.chat.completions.create({ model: "tiny", messages, ...body });
  return { origin, client, ask };
}

test("the model list tells its size and window, and only /health needs no key", async () => {
  const { origin, client } = await serve("");
  expect((await client.models.list()).data).toMatchObject([{ id: "tiny", meta: { n_params: 3e9, n_ctx: 200 } }]);
  expect((await fetch(`${origin}/health`)).status).toBe(200);
  expect((await fetch(`${origin}/v1/models`)).status).toBe(401);
  expect((await fetch(`${origin}/v1/chat/completions`, { method: "POST" })).status).toBe(401);
});

test("a stream has progress, text, calls and usage", async () => {
  const { client } = await serve(`Look.${CALL}`);
  const progress = [];
  const stream = client.chat.completions.stream({ model: "tiny", messages, tools });
  stream.on("chunk", (chunk) => chunk.prompt_progress && progress.push(chunk.prompt_progress));
  const { choices, usage } = await stream.finalChatCompletion();
  expect(progress).toMatchObject([1, 4, 5].map((processed) => ({ total: 5, cache: 1, processed })));
  expect(choices[0]).toMatchObject({
    finish_reason: "tool_calls",
    message: { content: "Look.", tool_calls: [{ function: { name: "read_file", arguments: '{"path":"a.js"}' } }] },
  });
  expect(usage).toMatchObject({ prompt_tokens: 5, prompt_tokens_details: { cached_tokens: 1 } });
});

test.each([
  ["no tools were offered", CALL, {}, CALL, "stop"],
  ["a call is not JSON", "<tool_call>{oops}</tool_call>", { tools }, "<tool_call>{oops}</tool_call>", "stop"],
  ["a call is cut off", CALL, { tools, max_tokens: 20 }, CALL.slice(0, 20), "length"],
  ["the window fills", "abcdef", { messages: [{ role: "user", content: "x".repeat(196) }] }, "abc", "length"],
  ["a stop sequence comes", "one END two", { stop: "END" }, "one ", "stop"],
])("the reply is text when %s", async (_, reply, body, content, finish_reason) => {
  const { choices } = await (await serve(reply)).ask(body);
  expect(choices).toEqual([{ index: 0, message: { role: "assistant", content }, finish_reason }]);
});

test("a last message of the model's own is the start of its reply", async () => {
  const chats = [];
  const { ask } = await serve(" there", { tokenize: (chat) => [chats.push(chat)] });
  const { choices } = await ask({ messages: [...messages, { role: "assistant", content: "Hi" }] });
  expect([chats[0], choices[0].message.content]).toMatchObject([{ messages, opening: "Hi" }, " there"]);
});

test("calls are found wherever the tokens end", () => {
  const text = `a < b${CALL}<tool_call>[{"name": "say", "arguments": {"text": "</tool_call>"}}]</tool_call><tool_call>{"name": "end"}`;
  const property = fc.property(fc.uniqueArray(fc.nat(text.length), { maxLength: 40 }), (cuts) => {
    const reply = new Reply({ mayCall: true, stop: [] });
    const starts = [0, ...cuts.sort((a, b) => a - b)];
    for (const [index, start] of starts.entries()) reply.add(text.slice(start, starts[index + 1]));
    reply.end();
    expect([reply.content, ...reply.calls.map((call) => call.function.name)]).toEqual([
      "a < b",
      "read_file",
      "say",
      "end",
    ]);
  });
  fc.assert(property, { seed: 1 });
});

test("an overflow is answered as llama.cpp does, also for a stream", async () => {
  const { ask } = await serve("");
  await expect(ask({ messages: [{ role: "user", content: "x".repeat(300) }], stream: true })).rejects.toMatchObject({
    status: 400,
    error: { type: "exceed_context_size_error", n_prompt_tokens: 300, n_ctx: 200 },
  });
});

test.each([
  [{ messages: [] }, '"messages"'],
  [{ messages: [null] }, '"role"'],
  [{ messages: [{ role: "user", content: [{ type: "image_url" }] }] }, "image input"],
  [{ temperature: "hot" }, '"temperature"'],
  [{ max_tokens: 0 }, '"max_tokens"'],
  [{ tools: [{}] }, '"tools"'],
  [{ stop: "" }, '"stop"'],
])("%j is refused with its reason", async (body, reason) => {
  const { ask } = await serve("");
  await expect(ask(body)).rejects.toMatchObject({ status: 400, message: expect.stringContaining(reason) });
});

test("a temperature of 0 reaches the model, and none leaves its default", async () => {
  const { ask } = await serve("", { write: (_, sampling) => JSON.stringify(sampling) });
  expect((await ask({ temperature: 0 })).choices[0].message.content).toBe('{"temperature":0}');
  expect((await ask({})).choices[0].message.content).toBe("{}");
});

test.each(["read", "write"])(
  "a hang-up ends an endless %s, and only then does the next request start",
  async (step) => {
    const events = [];
    async function* endless() {
      try {
        for (;;) yield await nextTurn("1");
      } finally {
        events.push("first ended");
      }
    }
    function brief() {
      events.push("second began");
      return [];
    }
    const steps = [endless, brief];
    const { ask } = await serve("", { contextSize: Infinity, maxTokens: Infinity, [step]: () => steps.shift()() });
    const first = await ask({ stream: true });
    const second = await ask({ stream: true });
    expect(events).toEqual([]);
    first.controller.abort();
    for await (const _ of second);
    expect(events).toEqual(["first ended", "second began"]);
  },
);

test("a failure of the model is told, and the server goes on", async () => {
  const replies = [undefined, "fine"];
  const { ask } = await serve("", { write: () => replies.shift() });
  await expect(ask({})).rejects.toMatchObject({ status: 500 });
  expect((await ask({})).choices[0].message.content).toBe("fine");
});
