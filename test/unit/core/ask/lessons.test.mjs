// What is learnt from a server's errors, and for how long.
import { describe, expect, test } from "vitest";
import { externalTool } from "../../../../src/core/tools/external";
import { portableSchema } from "../../../../src/core/tools/portable-schema";
import { classify } from "../../../../src/model/failures";
import { call, chunk, DONE, frames, httpError } from "../../../rig/scripted-model.mjs";
import { served } from "../../served.mjs";

const IMAGE = { images: ["data:image/png;base64,AAAA"] };
const holds = (body, text) => JSON.stringify(body).includes(text);
const NOW = { "retry-after": "0" };

describe("images", () => {
  test.each([
    [400, "image dimensions exceed max allowed size: 8000 pixels"],
    [400, "You uploaded an unsupported image. Please make sure your image has one of these formats: png"],
    [400, { error: { message: "Could not process it", code: "invalid_image" } }],
    [413, "Request Entity Too Large"],
  ])("a %i (%#) costs this chat its images so far, and no later image", async (status, body) => {
    const { server, chat, last } = await served();
    server.queue(httpError(status, body));
    const w = chat();
    expect((await w.run("What is this?", IMAGE)).status).toBe("done");
    expect(w.notices()).toContain("images so far are left out");
    await w.run("What is this other one?", { images: ["data:image/png;base64,BBBB"] });
    expect([holds(last(), "AAAA"), holds(last(), "BBBB")]).toEqual([false, true]);
    const later = chat();
    await later.run("What is this?", IMAGE);
    expect([holds(last(), "AAAA"), later.ofType("request")[0].window]).toEqual([true, 128_000]);
  });

  test.each([
    [500, "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj"],
    [400, "'messages.1.content' : value must be a string"],
    [404, "No endpoints found that support image input"],
    [400, "Invalid content type. image_url is only supported by certain models."],
  ])("a model that has no vision (%i) is sent none again", async (status, message) => {
    const { server, chat, last } = await served();
    server.queue(httpError(status, message));
    await chat().run("What is this?", IMAGE);
    expect((await chat().run("What is this?", IMAGE)).requests).toBe(1);
    expect(holds(last(), "AAAA")).toBe(false);
  });

  test("“provisioned” is not about vision", async () => {
    const { server, chat, last } = await served();
    server.queue(httpError(503, "The provisioned capacity is not supported just now", NOW));
    await chat().run("What is this?", IMAGE);
    expect([server.requests.length, holds(last(), "AAAA")]).toEqual([2, true]);
  });
});

test.each([
  ["a field", "Unknown parameter: stream_options", (body) => body.stream_options],
  ["tools", "This model does not support tools", (body) => body.tools],
  ["images", "This model does not support image input", (body) => holds(body, "AAAA")],
])("a refusal of %s that the retry does not confirm is forgotten", async (_, message, isSent) => {
  const { server, chat, last } = await served();
  const settings = { actions: "auto" };
  server.queue(httpError(400, message), httpError(401, "No key"));
  expect((await chat({ settings }).run("What is this?", IMAGE)).status).toBe("error");
  expect(isSent(last())).toBeFalsy();
  await chat({ settings }).run("What is this?", IMAGE);
  expect(isSent(last())).toBeTruthy();
});

test.each([
  ["a bare 413 shrinks only its chat", httpError(413, "Payload Too Large"), 128_000],
  [
    "a stated window holds for later chats",
    httpError(400, "This model's maximum context length is 8192 tokens."),
    8192,
  ],
])("%s", async (_, refusal, later) => {
  const { server, chat } = await served();
  server.queue(call("read_file", { path: "a" }), refusal);
  const w = chat({ files: { a: "a line of some words, 1 2 3\n".repeat(600) } });
  expect((await w.run("What is in it?")).status).toBe("done");
  await w.run("And what else?");
  expect(w.ofType("request").at(-1).window).toBeLessThan(20_000);
  const next = chat();
  await next.run("Why?");
  expect(next.ofType("request")[0].window).toBe(later);
});

test.each([
  ["a provider that drops out", undefined, { code: "server_error", message: "Provider disconnected" }, "wait"],
  ["an error in mid-stream with no code", undefined, { message: "Something broke" }, "wait"],
  ["an overloaded server", 529, { type: "overloaded_error" }, "wait"],
  [
    "a call that Groq could not parse",
    400,
    { code: "tool_use_failed", failed_generation: "reduce the length" },
    "wait",
  ],
  ["a failure that only mentions a field", 500, { message: "worker died at stream_options" }, "wait"],
  ["Copilot's overflow", undefined, { message: "Message exceeds token limit." }, "shrink"],
  ["an overflow in a code alone", 400, { code: "context_length_exceeded", message: "No." }, "shrink"],
  ["a field in `param` alone", 400, { param: "stream_options", message: "No." }, "omit"],
  ["words quoted from the request", 422, { message: "Bad role", input: "prompt is too long" }, "stop"],
])("classifies %s", (_, status, error, cure) => {
  const prompt = { model: "m", omit: [], tools: [], messages: [] };
  expect(classify({ kind: "reported", status, body: JSON.stringify({ error }) }, prompt).cure).toBe(cure);
});

test.each([
  "Unexpected empty grammar stack after accepting piece",
  "Traceback: starlette/responses.py, line 1",
  "The worker of big-vision-model died",
])("a passing failure teaches nothing: %s", (body) => {
  const messages = [{ role: "user", content: [{ type: "image", url: "x" }] }];
  const prompt = { model: "big-vision-model", omit: [], wire: { api: "auto" }, tools: [{ name: "s__a" }], messages };
  expect(classify({ kind: "reported", status: 500, body }, prompt).cure).toBe("wait");
});

test("a reply limit that fills the window is blamed, and not the prompt", async () => {
  const { server, chat } = await served({ requestBody: { max_tokens: 32_000 } });
  server.queue(httpError(400, "'max_tokens' is too large: 32000. This model's maximum context length is 32768 tokens"));
  expect((await chat().run("Why?")).answer).toMatch(/too large: 32000.*\nCheck max_tokens/);
});

test("a 403 from moderation does not blame the key", () => {
  const body = JSON.stringify({
    error: { code: 403, message: "Your input was flagged", metadata: { reasons: ["x"] } },
  });
  expect(classify({ kind: "reported", status: 403, body })).toMatchObject({
    remedy: "retry",
    advice: expect.stringContaining("filter"),
  });
});

test("a request that reached no server is not counted, and a refused one is", async () => {
  const { server, chat, ledger } = await served();
  server.queue(httpError(401));
  await chat().run();
  expect(ledger.requests).toBe(1);
  await server.close();
  const closed = await served();
  await closed.server.close();
  expect((await closed.chat().run()).answer).toContain("Could not reach");
  expect(closed.ledger.requests).toBe(0);
});

describe("reasoning", () => {
  const listing = (delta) =>
    frames(
      chunk(delta),
      chunk({ tool_calls: [{ id: "x", function: { name: "list_files", arguments: "{}" } }] }, "tool_calls"),
      DONE,
    );
  const signed = (format) =>
    listing({ reasoning: "Hm", reasoning_details: [{ type: "reasoning.text", text: "Hm", signature: "SIG", format }] });

  test("an empty one goes back, and a missing one is filled in for a server that insists", async () => {
    const { server, chat, last } = await served();
    server.queue(listing({ reasoning_content: "" }), listing({}), httpError(400, "Missing `reasoning_content` field"));
    expect((await chat().run("What is here?")).status).toBe("done");
    const echoes = ({ messages }) =>
      messages.filter(({ role }) => role === "assistant").map((each) => each.reasoning_content);
    expect([echoes(server.requests[2].body), echoes(last())]).toEqual([
      ["", undefined],
      ["", ""],
    ]);
  });

  test.each([
    ["anthropic-claude-v1", false],
    ["google-gemini-v1", true],
  ])("after a compaction, a signature of %s is kept: %s", async (format, isKept) => {
    const { server, chat, last } = await served();
    server.queue(signed(format));
    const w = chat();
    await w.run("What is here?");
    expect(holds(last(), "SIG")).toBe(true);
    w.events.push({
      type: "compaction",
      dropBefore: 0,
      recap: "",
      summary: "",
      shortenBefore: 1,
      recut: {},
      tokens: {},
    });
    await w.run("What else?");
    expect(holds(last(), "SIG")).toBe(isKept);
  });

  test("a refused signature is dropped, and later ones are sent", async () => {
    const { server, chat, last } = await served();
    server.queue(
      signed("x"),
      httpError(400, "messages.1.content.0: Invalid `signature` in `thinking` block"),
      signed("y"),
    );
    expect((await chat().run("What is here?")).status).toBe("done");
    expect(
      last()
        .messages.flatMap((each) => each.reasoning_details ?? [])
        .map(({ format }) => format),
    ).toEqual(["y"]);
  });

  test("thinking among the content's parts is no part of the answer", async () => {
    const { server, chat } = await served();
    const thinking = { type: "thinking", thinking: [{ type: "text", text: "Hm" }] };
    server.queue(frames(chunk({ content: [thinking] }), "data: ping\n\n", chunk({ content: "Yes." }, "stop"), DONE));
    const w = chat();
    await w.run("Is it?");
    expect(w.ofType("reply")).toMatchObject([{ text: "Yes.", reasoning: "Hm" }]);
  });
});

describe("an MCP tool's schema", () => {
  test("loses a top-level choice, and its arrays gain items", () => {
    const schema = {
      $schema: "x",
      properties: { items: { type: "array" }, deep: { anyOf: [{ type: ["array", "null"] }] } },
      oneOf: [{ properties: { id: { type: "string" } }, required: ["id"] }, { properties: { id: { type: "number" } } }],
    };
    expect(portableSchema(schema)).toEqual({
      type: "object",
      properties: {
        items: { type: "array", items: {} },
        deep: { anyOf: [{ type: ["array", "null"], items: {} }] },
        id: { anyOf: [{ type: "string" }, { type: "number" }] },
      },
    });
  });

  const isOdd = (tool) => tool.function.parameters.properties.odd;

  test("that many tools share costs three requests, and no task", async () => {
    const { server, chat } = await served();
    const inputSchema = { properties: { odd: {} } };
    const tools = [..."abcdefgh"].map((name) => externalTool("s", { name, description: "", inputSchema }, () => {}));
    server.fallback = ({ body }) =>
      body.tools.some(isOdd) ? httpError(400, `Invalid schema for ${body.tools.find(isOdd).function.name}`) : "Fine.";
    expect(await chat({ tools }).run("Why?")).toMatchObject({ status: "done", requests: 4 });
  });

  test.each([
    ["by name", () => "Invalid schema for function 's__odd': no", ["s__odd"]],
    [
      "by position",
      ({ tools }) => `tools.${tools.findIndex(isOdd)}.custom.input_schema: JSON schema is invalid`,
      ["s__odd"],
    ],
    ["without a name", () => "JSON schema conversion failed", ["s__fine", "s__odd"]],
  ])("that is refused %s goes into its description", async (_, message, loosened) => {
    const { server, chat, last } = await served();
    const toolOf = (name) =>
      externalTool("s", { name, description: "", inputSchema: { properties: { [name]: {} } } }, () => {});
    server.fallback = ({ body }) => (body.tools.some(isOdd) ? httpError(400, message(body)) : "Fine.");
    const options = { tools: [toolOf("fine"), toolOf("odd")] };
    expect([(await chat(options).run("Why?")).requests, (await chat(options).run("Why?")).requests]).toEqual([2, 1]);
    const described = last().tools.filter((tool) => tool.function.description.includes("JSON schema"));
    expect(described.map((tool) => tool.function.name)).toEqual(loosened);
  });
});
