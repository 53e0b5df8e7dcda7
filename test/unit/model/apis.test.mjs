// The forms of a request, the choice between them, and what is asked of a server besides.
import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { inspect } from "../../../src/core/context/inspector";
import { summaryOf } from "../../../src/core/context/summary";
import { normaliseBaseUrl } from "../../../src/core/settings/base-url";
import { encode } from "../../../src/model/encode";
import { ResponsesStream } from "../../../src/model/responses-stream";
import { call, frames, httpError, say } from "../../rig/scripted-model.mjs";
import { served } from "../served.mjs";

const event = (type, rest) => ({ type: `response.${type}`, ...rest });
const completed = (output, more) => event("completed", { response: { status: "completed", output, ...more } });
const answer = (text) => frames(event("output_text.delta", { delta: text }), completed([]));
const THOUGHT = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "SEALED" };
const READ = { type: "function_call", id: "fc_1", call_id: "1", name: "read_file", arguments: '{"path":"a"}' };
const WANTS_RESPONSES =
  "Function tools with reasoning_effort are not supported in /v1/chat/completions. Use /v1/responses or set reasoning_effort to 'none'.";
const shownRequests = (w) =>
  w.events.flatMap(({ type }, index) =>
    type === "request" ? JSON.parse(inspect(w.events, index, "request", { encode })) : [],
  );

test.each([
  [{ cost: 0.95, is_byok: true, cost_details: { upstream_inference_cost: 19 } }, 19.95],
  [{ cost: 2, is_byok: false, cost_details: { upstream_inference_cost: 2 } }, 2],
])("OpenRouter's %j costs %d", async (usage, cost) => {
  const { server, chat, ledger } = await served();
  server.queue(
    frames({
      choices: [{ delta: { content: "Yes." }, finish_reason: "stop" }],
      usage: { prompt_tokens: 1, completion_tokens: 1, ...usage },
    }),
  );
  await chat().run("Is it?");
  expect(ledger.usage[0].cost).toBeCloseTo(cost);
});

describe("the Responses API", () => {
  test("keeps commentary out of the answer, and sends each phase back", async () => {
    const { server, chat, last } = await served({ api: "responses" });
    server.apis = ["/v1/responses"];
    const said = (phase, text) => ({
      type: "message",
      role: "assistant",
      phase,
      content: [{ type: "output_text", text }],
    });
    server.queue(frames(completed([said("commentary", "Looking."), said("final_answer", "Yes.")])), answer("Still."));
    const w = chat();
    expect((await w.run("Is it?")).answer).toBe("Yes.");
    await w.run("Sure?");
    expect(last().input.filter(({ role }) => role === "assistant")).toMatchObject([
      { phase: "commentary", content: "Looking." },
      { phase: "final_answer", content: "Yes." },
    ]);
  });

  test("carries calls, results and sealed reasoning, and the inspector shows each request as it was sent", async () => {
    const { server, chat, last, ledger } = await served({ api: "responses", requestBody: { reasoning_effort: "low" } });
    server.apis = ["/v1/responses"];
    const usage = { input_tokens: 100, output_tokens: 5, input_tokens_details: { cached_tokens: 64 } };
    server.queue(frames(completed([THOUGHT, READ], { usage })), answer("It says A."));
    const w = chat({ files: { a: "A\n" } });
    expect((await w.run("What is in it?")).answer).toBe("It says A.");
    const [{ id }] = w.ofType("reply")[0].calls;
    expect(last()).toMatchObject({ store: false, reasoning: { effort: "low" }, instructions: expect.any(String) });
    expect(last().input.slice(1)).toEqual([
      THOUGHT,
      { type: "function_call", call_id: id, name: "read_file", arguments: READ.arguments },
      { type: "function_call_output", call_id: id, output: w.results()[0] },
    ]);
    expect(ledger.usage).toEqual([{ prompt: 100, completion: 5, cached: 64 }]);
    expect(shownRequests(w)).toEqual(server.requests.map(({ body }) => body));
  });

  test.each([
    ["is taken up when the server asks for it", ["/v1/responses"], ["/v1/responses", undefined]],
    ["gives way to no reasoning where the server lacks it", [], ["/v1/chat/completions", "none"]],
  ])("%s, and later chats go there at once", async (_, more, expected) => {
    const { server, chat } = await served();
    server.apis.push(...more);
    server.fallback = ({ body }) =>
      body.input ? answer("Yes.") : body.reasoning_effort === "none" ? "Yes." : httpError(400, WANTS_RESPONSES);
    const w = chat();
    expect((await w.run("Is it?")).answer).toBe("Yes.");
    expect(shownRequests(w).at(0)).toEqual(server.requests[0].body);
    expect((await chat().run("Is it?")).requests).toBe(1);
    const { url, body } = server.requests.at(-1);
    expect([url, body.reasoning_effort]).toEqual(expected);
  });

  test.each([
    [
      "a failure",
      [event("failed", { response: { status: "failed", error: { code: "server_error" } } })],
      { kind: "reported" },
    ],
    ["an early end", [event("output_text.delta", { delta: "Hal" })], { kind: "cut" }],
    [
      "the output limit",
      [event("incomplete", { response: { status: "incomplete", output: [READ] } })],
      { hitLimit: true },
    ],
  ])("reads %s", (_, events, expected) => {
    const stream = new ResponsesStream(() => {});
    for (const each of events) stream.write(Buffer.from(`data: ${JSON.stringify(each)}\n\n`));
    expect(stream.end()).toMatchObject(expected);
  });

  test("a stream recorded from llama-server gives its call wherever the bytes are split", () => {
    const bytes = fs.readFileSync(new URL("../../fixtures/streams/llama-server-responses.sse", import.meta.url));
    const property = fc.property(fc.nat(bytes.length), (cut) => {
      const stream = new ResponsesStream(() => {});
      for (const piece of [bytes.subarray(0, cut), bytes.subarray(cut)]) stream.write(piece);
      const { calls, usage } = stream.end();
      expect(calls.map((each) => [each.name, JSON.parse(each.arguments)])).toEqual([["read_file", { path: "a.txt" }]]);
      expect(usage.prompt).toBeGreaterThan(0);
    });
    fc.assert(property, { seed: 1 });
  });
});

test("the user's fields win, null removes ours, and one that is refused is named", async () => {
  const requestBody = { temperature: 0.3, stream_options: null };
  const { server, chat, last } = await served({ requestBody, requestHeaders: { "X-Team": "heron-secret-value" } });
  await chat().run("Why?");
  expect([last().temperature, "stream_options" in last(), server.requests[0].headers["x-team"]]).toEqual([
    0.3,
    false,
    "heron-secret-value",
  ]);
  server.queue(httpError(400, "Unsupported value: 'temperature' for heron-secret-value"));
  const { answer, requests } = await chat().run("Why?");
  expect([answer, requests]).toEqual([
    expect.stringMatching(/for \[API key]\nCheck temperature in myagent.requestBody/),
    1,
  ]);
});

test("Claude's requests are marked for its cache, and cached tokens and cost are added up", async () => {
  const { server, chat, last } = await served({ model: "anthropic/claude-x" });
  const usage = { prompt_tokens: 100, completion_tokens: 1, prompt_tokens_details: { cached_tokens: 80 }, cost: 0.002 };
  server.queue(call("list_files", {}, { usage }), say("Nothing.", { usage }));
  const w = chat();
  await w.run("What is here?");
  expect(last().messages.map((each) => JSON.stringify(each).includes("cache_control"))).toEqual([
    true,
    false,
    false,
    true,
  ]);
  expect(summaryOf(w.events, [])).toMatch(/160 of 200 tokens.*\n.*\$0\.0040/);
});

describe("the window", () => {
  const windows = (w) => w.ofType("request").map(({ window }) => window);

  test("Ollama's model is loaded to learn it, and it is asked for again in each task", async () => {
    const { server, chat } = await served({ model: "Big" });
    let [loaded, size] = [false, 8192];
    server.routes["GET /api/ps"] = () => ({ models: loaded ? [{ name: "big:latest", context_length: size }] : [] });
    server.routes["POST /api/generate"] = (body) => {
      loaded = body.model === "Big" && !body.prompt;
      return {};
    };
    const w = chat({ settings: { contextWindow: 20_000 } });
    await w.run("Why?");
    size = 32_768;
    await w.run("Why?");
    expect(windows(w)).toEqual([8192, 20_000]);
  });

  test.each([
    ["Ollama", "GET /api/ps", (context_length) => (context_length ? [{ name: "scripted", context_length }] : []), 4096],
    [
      "LM Studio",
      "GET /api/v1/models",
      (context_length) => [
        {
          key: "scripted",
          max_context_length: 131_072,
          loaded_instances: context_length ? [{ config: { context_length } }] : [],
        },
      ],
      128_000,
    ],
  ])("%s's is learnt once the first reply has loaded the model", async (_, route, modelsAt, before) => {
    const { server, chat } = await served();
    server.routes[route] = () => ({ models: modelsAt(server.requests.length && 8192) });
    server.queue(call("list_files"));
    const w = chat();
    await w.run("What is here?");
    expect(windows(w)).toEqual([before, 8192]);
  });

  test("a llama-server that was restarted with a larger one is believed", async () => {
    const { server, chat } = await served();
    const w = chat();
    for (const n_ctx of [8192, 32_768]) {
      server.routes["GET /props"] = () => ({ default_generation_settings: { n_ctx } });
      await w.run("Why?");
    }
    expect(windows(w)).toEqual([8192, 32_768]);
  });

  test("llama.cpp's router is asked about the model", async () => {
    const { server, chat } = await served();
    server.routes["GET /props"] = () => ({ role: "router", default_generation_settings: { params: null, n_ctx: 0 } });
    server.routes["GET /props?model=scripted"] = () => ({ default_generation_settings: { n_ctx: 8192 } });
    const w = chat();
    await w.run("Why?");
    expect(windows(w)).toEqual([8192]);
  });

  test("one that another client gave Ollama is not taken for ours", async () => {
    const { server, chat } = await served();
    let size = 32_768;
    server.routes["GET /api/ps"] = () => ({ models: [{ name: "scripted", context_length: size }] });
    server.routes["POST /api/generate"] = () => {
      size = 8192;
      return {};
    };
    const w = chat();
    await w.run("Why?");
    expect(windows(w)).toEqual([8192]);
  });

  test("a reply to a request that was cut is not used", async () => {
    const { server, chat } = await served();
    server.routes["GET /api/ps"] = () => ({ models: [{ name: "scripted", context_length: 32_768 }] });
    const cut = {
      choices: [{ delta: { content: "WRONG" }, finish_reason: "stop" }],
      usage: { prompt_tokens: 4096, completion_tokens: 1 },
    };
    server.queue(frames(cut));
    const w = chat();
    expect((await w.run("word ".repeat(11_000))).answer).toMatch(/window of 4.096 tokens/);
    expect(w.ofType("reply")).toEqual([]);
  });

  const counting = (prompt_tokens) =>
    frames({
      choices: [{ delta: { content: "Yes." }, finish_reason: "stop" }],
      usage: { prompt_tokens, completion_tokens: 1 },
    });

  test("a low count does not overrule a server that would have refused", async () => {
    const { server, chat } = await served();
    server.routes["GET /props"] = () => ({ default_generation_settings: { n_ctx: 32_768 } });
    server.queue(counting(4096));
    expect((await chat().run("word ".repeat(11_000))).answer).toBe("Yes.");
  });

  test("a stated window, and then a cut, cost one request each", async () => {
    const { server, chat } = await served();
    server.routes["GET /api/ps"] = () => ({ models: [{ name: "scripted", context_length: 131_072 }] });
    server.fallback = () => counting(4096);
    const w = chat();
    server.queue("One.", httpError(400, "This model's maximum context length is 16384 tokens."));
    await w.run("word ".repeat(7000));
    await w.run("more ".repeat(7000));
    expect(server.requests.length).toBeLessThan(8);
  });

  test("LM Studio 0.3 tells it at /api/v0", async () => {
    const { server, chat } = await served();
    const data = [{ id: "scripted", state: "loaded", max_context_length: 131_072, loaded_context_length: 8192 }];
    server.routes["GET /api/v0/models"] = () => ({ data });
    const w = chat();
    await w.run("Why?");
    expect(windows(w)).toEqual([8192]);
  });

  test("OpenRouter's suffix names the same model", async () => {
    const { server, chat } = await served({ model: "maker/big:nitro" });
    server.models = [{ id: "maker/big", context_length: 16_384 }, { id: "maker/small" }];
    const w = chat();
    await w.run("Why?");
    expect(windows(w)).toEqual([16_384]);
  });

  test("a task too large for it is told how to raise it", async () => {
    const { server, chat } = await served();
    server.routes["GET /api/ps"] = () => ({ models: [{ name: "scripted", context_length: 4096 }] });
    expect((await chat().run("word ".repeat(9000))).answer).toMatch(/4.096 tokens.*OLLAMA_CONTEXT_LENGTH/);
    expect(server.requests).toEqual([]);
  });
});

describe("a base URL", () => {
  test.each(["/v1/models", "/v1/responses", "/v1/completions"])("may end in %s", (route) => {
    expect(normaliseBaseUrl(`http://localhost:1${route}`)).toBe("http://localhost:1/v1");
  });

  test.each([
    ["localhost:11434/v1", "http://localhost:11434/v1"],
    ["https://a.example/openai/deployments/m/chat/completions?api-version=1", "https://a.example/openai/v1"],
  ])("that cannot work (%s) is answered with the right one", (pasted, right) => {
    expect(() => normaliseBaseUrl(pasted)).toThrow(`Use this base URL: ${right}`);
  });

  test.each(["", "/api/chat"])("with the path %j fails with the right one", async (route) => {
    const { server, chat } = await served();
    const { answer } = await chat({ settings: { baseUrl: server.url.replace("/v1", route) } }).run();
    expect(answer).toContain(`Use this base URL: ${server.url}`);
  });
});

describe("the connection test", () => {
  test("asks for a call, and cures what a task would meet", async () => {
    const { server, test: tryOut, chat, ledger } = await served({ dryRun: true });
    server.fallback = ({ body }) =>
      body.reasoning_effort ? call("report_status", { status: "ready" }) : httpError(400, WANTS_RESPONSES);
    expect(await tryOut({ api: "chat" })).toMatchObject({
      calledTool: true,
      lessons: [expect.stringContaining("reasoning")],
    });
    expect(ledger.requests).toBe(2);
    server.queue(({ body }) => `Effort: ${body.reasoning_effort}`);
    expect((await chat().run("Why?")).answer).toBe("Effort: none");
  });

  test.each([
    ["only talks", ["Ready."], []],
    ["has no tools", [httpError(400, "m does not support tools"), "OK"], ["tools"]],
  ])("tells of a model that %s", async (_, replies, refused) => {
    const { server, test: tryOut } = await served();
    server.queue(...replies);
    expect(await tryOut()).toMatchObject({ calledTool: false, traits: { refused } });
  });
});
