import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { normaliseBaseUrl } from "../../../src/core/settings/base-url";
import { ChatStream } from "../../../src/model/chat-stream";
import { Endpoint } from "../../../src/model/endpoint";
import { classify } from "../../../src/model/failures";
import { servedModel } from "../../../src/model/served-model";
import { recoverFromText } from "../../../src/model/text-calls";
import { chunk, DONE, frames, hold, httpError, startScriptedModel } from "../../rig/scripted-model.mjs";

const [A, B] = ['{"path":"あ😀"}', '{"path":"b"}'];
const fragment = (index, id, name, args) => chunk({ tool_calls: [{ index, id, function: { name, arguments: args } }] });
const sse = (list, end = "\n\n") =>
  Buffer.from(list.map((each) => (typeof each === "string" ? each : `data: ${JSON.stringify(each)}`) + end).join(""));
const written = ({ calls }) => calls.map((call) => call.name + call.arguments);
const recover = (text) => recoverFromText({ text, reasoning: "", calls: [], hitLimit: false }, ["read"]);
const none = undefined;

function assemble(bytes, cuts = []) {
  const assembler = new ChatStream(() => {});
  const edges = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  for (let n = 1; n < edges.length; n++) assembler.write(bytes.subarray(edges[n - 1], edges[n]));
  return assembler.end();
}

describe("streams give the same calls wherever their bytes are split", () => {
  const cuts = fc.array(fc.nat(100_000), { maxLength: 60, size: "max" });

  test.each([
    ["no index", [fragment(none, "1", "read", A), fragment(none, "2", "read", B)]],
    ["always index 0", [fragment(0, "1", "read", ""), fragment(0, none, none, A), fragment(0, "2", "read", B)]],
    [
      "from index 1, interleaved",
      [fragment(1, "1", "read", ""), fragment(2, "2", "read", ""), fragment(1, null, null, A), fragment(2, "", "", B)],
    ],
    ["numeric ids", [fragment(none, 0, "read", A), fragment(none, 1, "read", B)]],
    ["one id for all", [fragment(0, "x", "read", A), fragment(1, "x", "read", B)]],
    ["no id and no index", [fragment(none, none, "read", A), fragment(none, none, "read", B)]],
    [
      "no id, index 0, names sent ahead",
      [fragment(0, "", "read", ""), fragment(0, "", none, A), fragment(0, "", "read", ""), fragment(0, "", none, B)],
    ],
    [
      "the name repeated",
      [
        fragment(0, "1", "read", "{"),
        fragment(0, "", "read", A.slice(1)),
        fragment(0, "", "read", ""),
        fragment(1, "", "read", B),
      ],
    ],
    ["the name in pieces", [fragment(0, "1", "re"), fragment(0, none, "ad", A), fragment(1, "2", "read", B)]],
    [
      "arguments as objects",
      [fragment(0, "1", "read", JSON.parse(A)), fragment(1, "2", "read", {}), fragment(1, none, none, B)],
    ],
    [
      "noise between chunks",
      [": ping", { choices: [] }, fragment(0, "1", "read", A), { choices: [{}] }, "data:", fragment(1, "2", "read", B)],
    ],
  ])("%s", (_, list) => {
    const property = fc.property(
      cuts,
      fc.constantFrom("\n\n", "\r\n\r\n", "\n"),
      fc.constantFrom("stop", "tool_calls"),
      (at, end, finish) => {
        expect(written(assemble(sse([...list, chunk({}, finish)], end), at))).toEqual([`read${A}`, `read${B}`]);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("a stream recorded from llama-server, whose call is text", () => {
    const bytes = fs.readFileSync(new URL("../../fixtures/streams/llama-server-smollm2.sse", import.meta.url));
    const completion = assemble(bytes);
    expect(recoverFromText(completion, ["read_file"])).toMatchObject({
      text: "",
      calls: [{ name: "read_file" }],
      usage: { prompt: 215, completion: 33 },
    });
    fc.assert(
      fc.property(cuts, (at) => void expect(assemble(bytes, at)).toEqual(completion)),
      { seed: 1 },
    );
  });
});

const TAGGED = `<tool_call>\n{"name":"read","arguments":${B}}\n</tool_call>`;

describe("calls in text", () => {
  test.each([
    ["tagged JSON", `Looking.\n${TAGGED}`, "Looking."],
    ["a list, never closed", `<tool_call>[{"name":"read","arguments":${B}}]`, ""],
    ["bare JSON", `{"name":"read","parameters":${B}}`, ""],
    ["Qwen XML", "<tool_call>\n<function=read>\n<parameter=path>\nb\n</parameter>\n</function>\n</tool_call>", ""],
    ["Llama", `<function=read>${B}</function>`, ""],
    ["Mistral", `[TOOL_CALLS]read[ARGS]${B}`, ""],
    [
      "harmony",
      `<|channel|>analysis<|message|>Hm<|end|><|start|>assistant<|channel|>commentary to=functions.read <|constrain|>json<|message|>${B}<|call|>`,
      "",
    ],
    ["after thinking", `<think>Or ${TAGGED}?</think>${TAGGED}`, ""],
    ["after a code fence", `\`\`\`\nx\n\`\`\`\n${TAGGED}`, "```\nx\n```"],
  ])("recovered: %s", (_, text, rest) => {
    expect([written(recover(text)), recover(text).text]).toEqual([[`read${B}`], rest]);
  });

  test.each([
    ["in a fence", `So:\n\`\`\`xml\n${TAGGED}\n\`\`\``],
    ["in a fence in a list", `1. So:\n    \`\`\`\n    ${TAGGED}\n    \`\`\``],
    ["in a fence opened within a line", `So: \`\`\`\n${TAGGED}\n\`\`\``],
    ["in a span", `So: \`${TAGGED.replaceAll("\n", "")}\``],
    ["of a tool that is not offered", TAGGED.replace("read", "fly")],
    ["unfinished", "<function=read>\n<parameter=path>\nb"],
  ])("left alone: %s", (_, text) => {
    expect(recover(text)).toMatchObject({ text, calls: [] });
  });

  test.each(["<think>Hm</think>\nYes", "Hm\n</think>\nYes"])("reasoning is set apart from %j", (text) => {
    expect(recover(text)).toMatchObject({ text: "Yes", reasoning: "Hm" });
  });

  test("a draft is set apart with reasoning that the prompt had opened", () => {
    const reasoning = "I must use ``` fences. Perhaps:\n\na.py\n```python\nx = 1\n```\n\nNo.";
    expect(recover(`${reasoning}\n</think>\nYes`)).toMatchObject({ text: "Yes", reasoning });
  });

  test.each([
    ["a block", "a.txt\n```\nx\n</think>\n```"],
    ["a block that is not closed yet", "a.txt\n~~~\nx\n</think>\ny"],
    ["a block that opens within a line", "So: ```\n</think>\n```"],
    ["a pair of tags in the prose", "It writes\n<think>\nHm\n</think>\nfirst."],
  ])("a closing tag in %s is text", (_, text) => {
    expect(recover(text)).toMatchObject({ text, reasoning: "" });
  });
});

test("random input gives a completion or a failure, never an exception", () => {
  const syntax = fc.constantFrom(
    "data: ",
    "error: ",
    "event: error",
    "\n",
    "[DONE]",
    "<tool_call>",
    "</tool_call>",
    "<function=read>",
    "[TOOL_CALLS]",
    "<think>",
    "```",
    '{"name":"read"',
    "}",
  );
  const odd = fc.jsonValue({ maxDepth: 2 });
  const oddChunk = fc
    .tuple(odd, odd, odd, odd, odd)
    .map(([a, b, c, d, e]) =>
      sse([
        fragment(a, b, c, d),
        chunk({ content: a, reasoning_details: [b], tool_calls: c }, d),
        { choices: e, usage: a },
      ]),
    );
  const bytes = fc
    .array(fc.oneof(fc.uint8Array(), syntax, fc.json(), oddChunk))
    .map((parts) => Buffer.concat(parts.map((part) => Buffer.from(part))));
  const property = fc.property(bytes, (input) => {
    const answer = assemble(input);
    expect("kind" in answer ? classify(answer).message : recoverFromText(answer, ["read"]).text).toBeTypeOf("string");
    for (const call of recover(input.toString()).calls)
      expect(call).toMatchObject({ name: "read", arguments: expect.any(String) });
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

describe("an endpoint", () => {
  const KEY = "secret-key-123";
  const PROMPT = {
    model: "m",
    omit: [],
    tools: [],
    messages: [{ role: "assistant", content: "", echo: { reasoning_content: "r" } }],
  };
  const BODY = {
    model: "m",
    stream: true,
    stream_options: { include_usage: true },
    messages: [{ role: "assistant", content: "", reasoning_content: "r" }],
  };
  let server;
  const endpoint = (more) => new Endpoint({ baseUrl: server.url, apiKey: KEY, timeout: 60, ...more });
  const complete = (reply, more) =>
    server.queue(reply) ?? endpoint(more).complete(PROMPT, () => {}, new AbortController().signal);
  const error = (message, more) => ({ error: { message, ...more } });
  const shrink = (window) => ({ cure: "shrink", window });
  const wait = (waitMs) => ({ cure: "wait", waitMs });
  const stop = (remedy, words = "") => ({ cure: "stop", remedy, message: expect.stringContaining(words) });
  const omit = (parameter) => ({ cure: "omit", parameter });
  const gemini = (quotaId) => [
    error("You exceeded your current quota, please check your plan and billing details.", {
      code: 429,
      details: [{ violations: [{ quotaId }] }, { retryDelay: "34s" }],
    }),
  ];

  beforeEach(async () => {
    server = await startScriptedModel();
  });
  afterEach(() => server.close());

  test.each([
    [
      "OpenAI",
      400,
      "This model's maximum context length is 8192 tokens. However, your messages resulted in 9001 tokens.",
      shrink(8192),
    ],
    [
      "OpenAI",
      429,
      "Request too large for gpt-4o in organization org-x on tokens per min (TPM): Limit 30000, Requested 45000.",
      shrink(30000),
    ],
    [
      "vLLM",
      400,
      {
        object: "error",
        message:
          "You passed 9001 input tokens and requested 0 output tokens. However, the model's context length is only 8192 tokens.",
      },
      shrink(8192),
    ],
    [
      "llama.cpp",
      400,
      error("the request exceeds the available context size, try increasing it", {
        n_prompt_tokens: 9001,
        n_ctx: 4096,
      }),
      shrink(4096),
    ],
    [
      "a gateway",
      400,
      error("Provider returned error", { metadata: { raw: '{"error":{"n_ctx":4096}}' } }),
      shrink(4096),
    ],
    [
      "LM Studio",
      400,
      {
        error:
          "Trying to keep the first 9001 tokens when context the overflows. However, the model is loaded with context length of only 4096 tokens",
      },
      shrink(4096),
    ],
    ["Anthropic", 400, "prompt is too long: 210000 tokens > 200000 maximum", shrink(200000)],
    [
      "Gemini",
      400,
      [error("The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).")],
      shrink(1048576),
    ],
    [
      "Mistral",
      400,
      {
        message:
          "Prompt contains 40000 tokens and 0 draft tokens, too large for model with 32768 maximum context length",
      },
      shrink(32768),
    ],
    [
      "xAI",
      400,
      { error: "This model's maximum prompt length is 131072 but the request contains 140000 tokens." },
      shrink(131072),
    ],
    ["Moonshot", 400, "Invalid request: Your request exceeded model token limit: 8192", shrink(8192)],
    [
      "TGI",
      422,
      {
        error:
          "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 8192. Given: 9001 `inputs` tokens",
      },
      shrink(8192),
    ],
    ["a proxy", 413, "Payload Too Large", shrink(none)],
    [
      "OpenAI",
      429,
      "Rate limit reached on tokens per min (TPM): Limit 30000, Used 29000, Requested 2000. Please try again in 820ms.",
      wait(820),
    ],
    [
      "Groq",
      429,
      "Rate limit reached. Please try again in 1m2.5s. Upgrade at https://console.groq.com/settings/billing",
      wait(62_500),
    ],
    [
      "Cerebras",
      429,
      { message: "Tokens per minute limit exceeded - too many tokens processed.", code: "token_quota_exceeded" },
      wait(none),
    ],
    ["Gemini", 429, gemini("GenerateRequestsPerMinutePerProjectPerModel"), wait(34_000)],
    ["Gemini", 429, gemini("GenerateRequestsPerDayPerProjectPerModel"), stop("setUp", "quota")],
    ["OpenAI", 429, error("You exceeded your current quota", { code: "insufficient_quota" }), stop("setUp", "quota")],
    ["DeepSeek", 402, "Insufficient Balance", stop("setUp", "Insufficient Balance")],
    ["llama.cpp", 503, "Loading model", wait(none)],
    ["OpenAI", 401, "Incorrect API key provided", stop("setApiKey", "Incorrect API key")],
    ["Gemini", 400, [error("API key not valid. Please pass a valid API key.")], stop("setApiKey", "not valid")],
    ["Ollama", 404, 'model "m" not found, try pulling it first', stop("setUp", "try pulling")],
    ["Ollama", 400, "registry.ollama.ai/library/gemma:2b does not support tools", stop("useTextActions")],
    ["FastAPI", 400, { detail: "model not loaded" }, stop("retry", "model not loaded")],
    [
      "Mistral",
      422,
      { message: { detail: [{ loc: ["body", "stream_options"], msg: "Extra inputs are not permitted" }] } },
      omit("stream_options"),
    ],
    ["Groq", 400, "'messages.2': property 'reasoning_content' is unsupported", omit("reasoning_content")],
    [
      "DeepSeek",
      400,
      "Missing `reasoning_content` field in the assistant message at message index 2.",
      omit("absent reasoning_content"),
    ],
  ])("classifies %s's %i (%#), in one request", async (_, status, body, expected) => {
    expect(await complete(httpError(status, body))).toMatchObject(expected);
    expect(server.requests).toHaveLength(1);
  });

  const half = chunk({ content: "Half" });
  test.each([
    ["Retry-After", httpError(429, "Slow down", { "retry-after": "2" }), wait(2000)],
    ["a wait of an hour", httpError(429, "Slow down", { "retry-after": "3600" }), stop("retry")],
    ["an error field", frames('error: {"code":400,"message":"no slot"}\n\n'), stop("retry", "no slot")],
    ["an error event", frames('event: error\ndata: {"error":{"type":"overloaded_error"}}\n\n'), wait(none)],
    ["an error after text", frames(half, error("Upstream died", { code: 502 })), wait(none)],
    ["an error as a 200", httpError(200, { error: "Unexpected endpoint" }), stop("setUp", "Unexpected endpoint")],
    ["a web page", frames("<html><title>Sign in</title>"), stop("setUp", "Sign in")],
    ["no bytes", frames(), { cure: "wait", message: expect.stringContaining("empty") }],
    [
      "no words",
      frames(chunk({ content: " " }, "stop"), DONE),
      { cure: "wait", message: expect.stringContaining("empty") },
    ],
    ["an early end", frames(half), wait(none)],
    ["a cut connection", frames(half, (response) => response.destroy()), wait(none)],
    ["the output limit", frames(half, chunk({}, "length")), { text: "Half", hitLimit: true }],
    ["a connection left open", frames(half, DONE, () => new Promise(() => {})), { text: "Half" }],
    [
      "a whole completion",
      httpError(200, { choices: [{ message: { tool_calls: [{ function: { name: "read" } }] } }] }),
      { calls: [{ name: "read" }] },
    ],
    [
      "reasoning",
      frames(chunk({ reasoning_content: "a" }), chunk({ reasoning_content: "b" }), half, DONE),
      { reasoning: "ab", echo: { reasoning_content: "ab" } },
    ],
  ])("reads %s", async (_, reply, expected) => {
    expect(await complete(reply)).toMatchObject(expected);
  });

  test("fails on silence, and on a closed port", async () => {
    expect(await complete(hold("Half"), { timeout: 0.05 })).toMatchObject(stop("retry", "timed out"));
    await server.close();
    expect((await complete("Hello")).message).toContain("Could not reach");
  });

  test("hangs up on Stop", async () => {
    const controller = new AbortController();
    server.queue(hold("Half"));
    expect(await endpoint().complete(PROMPT, () => controller.abort(), controller.signal)).toHaveProperty("cure");
    await expect.poll(() => server.requests[0].aborted).toBe(true);
  });

  test("sends the encoded prompt, and a key only if there is one, and never repeats the key", async () => {
    expect(JSON.stringify(await complete(httpError(401, `Bad key ${KEY}`)))).not.toContain(KEY);
    await complete("Hello", { apiKey: none });
    expect(server.requests.map(({ headers, body }) => [headers.authorization, body])).toEqual([
      [`Bearer ${KEY}`, BODY],
      [none, BODY],
    ]);
  });

  test.each([
    [{ max_model_len: 4096 }, 0, 4096],
    [{ context_length: 4096 }, 2000, 2000],
    [{ meta: { n_ctx_train: 131072 } }, 0, none],
  ])("takes the window from %j and the setting %i", async (listed, contextWindow, window) => {
    server.models = [
      { id: "other", max_model_len: 1 },
      { id: "m", ...listed },
    ];
    const model = servedModel(
      endpoint(),
      { model: "m", contextWindow, requestBody: {} },
      { described: new Map(), refused: () => [] },
    );
    expect(await model.traits()).toMatchObject({ window, refused: [] });
  });
});

test("the window comes from llama.cpp's /props when the model list has none", async () => {
  const props = JSON.stringify({ default_generation_settings: { n_ctx: 4096 } });
  const server = http.createServer(({ url }, response) => response.end(url === "/props" ? props : "{}"));
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const endpoint = new Endpoint({ baseUrl: `http://127.0.0.1:${server.address().port}/v1`, timeout: 60 });
  expect((await endpoint.describe("m")).window).toBe(4096);
});

test("base URLs are taken as people paste them", () => {
  expect(normaliseBaseUrl(" http://localhost:1/v1/chat/completions/ ")).toBe("http://localhost:1/v1");
  for (const bad of ["localhost:1", "http://localhost/v1?key=x"])
    expect(() => normaliseBaseUrl(bad)).toThrow(/base URL/);
});

test("a window that could not be asked for is asked for again once the server is up", async () => {
  const server = {
    address: "scripted",
    describe: async () => ({}),
    complete: async () => classify({ kind: "unreachable", body: "ECONNREFUSED" }),
  };
  const model = servedModel(
    server,
    { model: "m", contextWindow: 0, requestBody: {} },
    { described: new Map(), refused: () => [] },
  );
  await model.traits();
  await model.complete({}, () => {}, new AbortController().signal);
  server.describe = async () => ({ window: 8192 });
  expect((await model.traits()).window).toBe(8192);
});
