// Replies that would never end by themselves.
import { expect, test } from "vitest";
import { ChatStream } from "../../../../src/model/chat-stream";
import { classify } from "../../../../src/model/failures";
import { call, calls, world } from "../../world.mjs";

const WRITE = ["write_file", { path: "a", content: "x" }];

/** A reply that streams `deltasAt(0)`, `deltasAt(1)` and so on, until it is stopped. */
function streaming(steps, deltasAt) {
  const reply = (_, onDelta, signal) => {
    const assembler = new ChatStream(onDelta);
    const send = (choice) => assembler.write(Buffer.from(`data: ${JSON.stringify({ choices: [choice] })}\n\n`));
    for (reply.sent = 0; reply.sent < steps && !signal.aborted; reply.sent++)
      for (const delta of deltasAt(reply.sent)) send({ delta });
    if (!signal.aborted) send({ finish_reason: "stop" });
    return assembler.end();
  };
  return reply;
}

const writing = (pathAt) => (index) =>
  [{ name: "write_file", arguments: '{"content":"x",' }, { arguments: `"path":"${pathAt(index)}"}` }].map((piece) => ({
    tool_calls: [{ index, function: piece }],
  }));
const singleCalls = (w) => w.requests.map((body) => body.parallel_tool_calls === false);

test("text that repeats without end is stopped, and the task stalls", async () => {
  const reply = streaming(10_000, () => [{ content: "Let me look again. " }]);
  const w = world({ script: [reply] });
  expect((await w.run()).status).toBe("stalled");
  expect(reply.sent).toBeLessThan(200);
});

test.each([1, 2])(
  "a cycle of %i calls is stopped, runs nothing, and the task goes on a call at a time",
  async (cycle) => {
    const reply = streaming(
      1000,
      writing((index) => `runaway-${index % cycle}`),
    );
    const w = world({ script: [reply, call(...WRITE)] });
    expect((await w.run()).status).toBe("done");
    expect(reply.sent).toBeLessThan(30);
    expect(w.files).toEqual({ a: "x" });
    expect(singleCalls(w)).toEqual([false, true, true]);
    const [assistant, result] = w.requests[1].messages.slice(-2);
    expect(assistant.tool_calls).toHaveLength(1);
    expect(result.content).toMatch(/^ERROR: .*repeating/);
  },
);

test("a reply that is stopped for repeating its calls still returns its reasoning to the server", async () => {
  const repeated = writing(() => "a");
  const reply = streaming(1000, (step) => (step ? repeated(step) : [{ reasoning_content: "Write it." }]));
  const w = world({ script: [reply] });
  await w.run();
  expect(w.ofType("reply")[0]).toMatchObject({ cutOff: "repeatedCalls", reasoning: "Write it." });
  expect(w.requests[1].messages.at(-2)).toMatchObject({ role: "assistant", reasoning_content: "Write it." });
});

test("many different calls all run", async () => {
  const w = world({ script: [streaming(40, writing(String))] });
  await w.run();
  expect(Object.keys(w.files)).toHaveLength(40);
  expect(singleCalls(w)).toEqual([false, false]);
});

test.each([
  [true, 0],
  [false, 3],
])("three copies are a runaway only at the output limit (%s)", async (hitLimit, ran) => {
  const w = world({ script: [{ ...calls(...Array(3).fill(["list_files"])), hitLimit }] });
  await w.run();
  expect(w.ofType("result").filter(({ outcome }) => outcome === "ok")).toHaveLength(ran);
  expect(singleCalls(w)).toEqual([false, hitLimit]);
});

test("a server that refuses parallel_tool_calls is asked again without it, and another model never sees it", async () => {
  const runaway = { ...calls(WRITE, WRITE, WRITE), hitLimit: true };
  const body = "Unknown parameter: parallel_tool_calls";
  const refusal = (_body, _onDelta, _signal, prompt) => classify({ kind: "reported", status: 400, body }, prompt);
  const w = world({ script: [runaway, refusal] });
  expect((await w.run()).status).toBe("done");
  Object.assign(w, { origin: "another", traits: { refused: [] } });
  await w.run();
  expect(singleCalls(w)).toEqual([false, true, false, false]);
});

test("a reply that never ends and never repeats meets the limit, which the user is told", async () => {
  const words = (step) => Array.from({ length: 2000 }, (_, n) => (step * 2000 + n).toString(36)).join(" ");
  const reply = streaming(Infinity, (step) => [{ content: words(step) }]);
  const end = await world({ script: [reply] }).run();
  expect([end.status, end.answer]).toEqual(["stalled", expect.stringMatching(/limit of 4.000.000 characters/)]);
});

test("where the server cannot hold a model to one call, the calls before the first copy run", async () => {
  const cycle = () =>
    streaming(
      1000,
      writing((index) => `file-${index % 2}`),
    );
  const second = cycle();
  const w = world({ script: [cycle(), second] });
  expect((await w.run()).status).toBe("done");
  expect([Object.keys(w.files), second.sent]).toEqual([["file-0", "file-1"], 4]);
});
