import { afterEach, describe, expect, test, vi } from "vitest";
import { makeRoom } from "../../../../src/core/ask/ask";
import { windowOf } from "../../../../src/core/ask/window";
import { systemPrompts } from "../../../../src/core/context/prompt";
import { assertObserved } from "../../../../src/core/context/request";
import { recover } from "../../../../src/core/loop/recovery";
import { lastTaskPlan } from "../../../../src/core/views/reverts";
import { classify } from "../../../../src/model/failures";
import { call, calls, say, world } from "../../world.mjs";

const read = (path) => ["read_file", { path }];
const write = (path) => ["write_file", { path, content: "x" }];
const run = (command) => ["run_command", { command }];
const refusal = (status, body, prompt) => classify({ kind: "reported", status, body }, prompt);
const asking = { permissions: {} };
const sent = (w) => JSON.stringify(w.requests.at(-1).messages);
const outcomes = (w) => w.ofType("result").map(({ outcome }) => outcome);

afterEach(() => vi.useRealTimers());

describe("invariant 1: every call has exactly one result", () => {
  test("after success, failure and denial", async () => {
    const w = world({ files: { a: "A" }, settings: asking, script: [calls(read("a"), read("none"), write("b"))] });
    await w.run();
    expect(outcomes(w)).toEqual(["ok", "error", "denied"]);
    expect(w.ofType("result").map(({ callId }) => callId)).toEqual(w.ofType("reply")[0].calls.map(({ id }) => id));
  });

  test("after Stop, which runs no later call", async () => {
    const w = world({ script: [calls(run("slow"), write("b"))], print: () => w.stop() ?? "so far" });
    expect((await w.run()).status).toBe("cancelled");
    expect([outcomes(w), w.files]).toEqual([["interrupted", "interrupted"], {}]);
    expect(w.results()[0]).toContain("so far");
  });

  test("after a crash, and it is never run again", async () => {
    const w = world({ script: [calls(run("one"), run("two"))] });
    await w.run();
    w.events.length = w.events.findIndex(({ type }) => type === "result") + 1;
    await w.run("Go on.");
    expect([outcomes(w), w.commands]).toEqual([
      ["ok", "interrupted"],
      ["one", "two"],
    ]);
    expect(sent(w)).toContain("interrupted, outcome unknown");
    expect(w.ofType("end").map(({ status }) => status)).toEqual(["cancelled", "done"]);
  });
});

test.each([
  ["an empty file", read("empty"), /is empty/],
  ["a silent command", run("true"), /^Exit code: 0$/],
  ["a missing file", read("emptx"), /^ERROR: .*Did you mean "empty"/],
  ["a path outside", read("../a"), /^ERROR: Path escapes workspace/],
  ["an unknown tool", ["fly"], /^ERROR: There is no tool named fly.*read_file/],
  ["a tool without a name", [""], /^ERROR: There is no tool/],
  ["a missing argument", ["read_file"], /^ERROR: Bad arguments. path.*read_file\(\{path\?: string/],
  ["broken JSON", ["write_file", '{"path":"a","content":"x'], /^ERROR: .*not a valid JSON object/],
  ["a list for arguments", ["read_file", "[1]"], /^ERROR: .*not a valid JSON object/],
  ["arguments encoded twice", ["read_file", JSON.stringify('{"path":"empty"}')], /is empty/],
  ["a number as text, and null", ["read_file", { path: "empty", offset: "1", limit: null }], /is empty/],
])("invariant 2: a result is never blank and never lies: %s", async (_, step, expected) => {
  const w = world({ files: { empty: "" }, script: [calls(step)] });
  expect((await w.run()).status).toBe("done");
  const [reply, result] = w.requests[1].messages.slice(-2);
  expect(result.content).toMatch(expected);
  expect(reply.tool_calls[0].function.arguments).toMatch(/^\{.*\}$/);
  expect(w.files).toEqual({ empty: "" });
});

test("invariant 3: the newest results reach the next request whole, which is checked on the request", async () => {
  const w = world({ files: { a: "A", b: "B" }, script: [calls(read("a"), read("b"))] });
  await w.run();
  const body = w.requests[1];
  expect(body.messages.slice(-2).map(({ content }) => content)).toEqual(w.results());
  const events = w.events.slice(
    0,
    w.events.findLastIndex(({ type }) => type === "request"),
  );
  expect(() => assertObserved(events, { ...body, messages: body.messages.slice(0, -1) })).toThrow(/missing/);
});

test("invariant 4: each request extends the one before, through warnings, steering, failures and tasks", async () => {
  const again = calls(read("a"));
  const steered = () => w.steering.push("Also this.") && again;
  const cutOff = { ...say(""), hitLimit: true };
  const w = world({ files: { a: "A" }, script: [again, again, again, steered, cutOff, refusal(400, "No."), again] });
  for (const text of ["One.", "Two.", "Three."]) await w.run(text);
  expect(w.requests).toHaveLength(9);
  w.requests.reduce((before, { tools, messages }) => {
    expect(JSON.stringify([tools, messages.slice(0, before.messages.length)])).toBe(
      JSON.stringify([before.tools, before.messages]),
    );
    return { tools, messages };
  });
});

describe("invariant 6: a reply that was cut off, or stopped, runs nothing", () => {
  test("cut off, though its call is whole", async () => {
    const w = world({ script: [{ ...calls(write("a")), hitLimit: true }] });
    expect([(await w.run()).status, w.files]).toEqual(["done", {}]);
    expect(sent(w)).toContain("cut off");
  });

  test.each([
    ["while it streams", (w) => w.script.unshift(() => w.stop() ?? calls(write("a")))],
    ["while the dialog is open", (w) => w.answers.push(() => w.stop() ?? "allow")],
  ])("stopped %s", async (_, arrange) => {
    const w = world({ settings: asking, script: [calls(write("a"))] });
    arrange(w);
    expect([(await w.run()).status, w.files]).toEqual(["cancelled", {}]);
  });
});

test.each([
  ["an answer", {}, { status: "done", answer: "Done.", turns: 1, requests: 1 }],
  [
    "the turn limit",
    { settings: { maxTurns: 2 }, fallback: call("list_files") },
    { status: "max_turns", turns: 2, remedy: "continue" },
  ],
  [
    "a dry run",
    { settings: { dryRun: true } },
    { status: "done", answer: expect.stringContaining("dry run"), requests: 0 },
  ],
  [
    "a wrong key",
    { fallback: refusal(401, "Bad key") },
    { status: "error", answer: expect.stringMatching(/Bad key\n.*API key/), requests: 1 },
  ],
  ["a wait", { script: [refusal(429, "Try again in 0s")] }, { status: "done", turns: 1, requests: 2 }],
  ["endless waits", { fallback: refusal(429, "Try again in 0s") }, { status: "error", requests: 5, remedy: "retry" }],
  ["endless overflow", { fallback: refusal(413, "Too large") }, { status: "error", turns: 0 }],
  ["a port that throws", { fallback: () => Promise.reject(new Error("Boom")) }, { status: "error", answer: "Boom" }],
])("invariant 7: one event ends the task, and counts every request: %s", async (_, options, expected) => {
  const w = world(options);
  expect(await w.run()).toMatchObject(expected);
  expect(w.ofType("end")).toEqual([w.events.at(-1)]);
  expect(w.events.at(-1).requests).toBe(w.requests.length);
});

test("a message sent during the last reply gets a turn", async () => {
  const w = world({ script: [() => w.steering.push("One more thing.") && "Finished."] });
  expect(await w.run()).toMatchObject({ answer: "Done.", turns: 2 });
  expect(sent(w)).toContain("One more thing.");
});

test.each([
  ["reads do not ask", {}, [], [["list_files"]], ["ok"], 0],
  ["deny does not ask", { permissions: { write_file: "deny" } }, ["allow"], [write("a")], ["denied"], 0],
  ["Allow holds once", {}, ["allow"], [write("a"), write("b")], ["ok", "denied"], 2],
  [
    "Always Allow holds for the tool",
    {},
    ["alwaysAllow"],
    [write("a"), write("b"), run("make")],
    ["ok", "ok", "denied"],
    2,
  ],
  ["Always Skip denies the tool", {}, ["alwaysSkip", "allow"], [run("make"), run("ls")], ["denied", "denied"], 1],
  [
    "Always Allow holds for a prefix",
    {},
    ["alwaysAllow"],
    [run("npm test"), run("npm test -- a"), run("npm publish"), run("npm test && make")],
    ["ok", "ok", "denied", "denied"],
    3,
  ],
  [
    "allowed prefixes are whole words",
    { allowedCommands: ["npm test"] },
    [],
    [run("npm test"), run("npm testx"), run("npm test > a")],
    ["ok", "denied", "denied"],
    2,
  ],
])("permissions: %s", async (_, settings, answers, steps, expected, questions) => {
  const w = world({ settings: { ...asking, ...settings }, answers, script: steps.map((step) => calls(step)) });
  const { report } = await w.run();
  expect([outcomes(w), w.questions.length]).toEqual([expected, questions]);
  const denied = expected.filter((outcome) => outcome === "denied").length;
  expect(report.blocked).toHaveLength(denied);
  expect(w.results().filter((text) => text.startsWith("PERMISSION_DENIED:"))).toHaveLength(denied);
});

describe("stalls", () => {
  test.each(["a", "ab", "abc", "abcd", "aab", "aaab"])(
    "the cycle %s is warned of, and ends by its fifth round",
    async (cycle) => {
      const w = world({ fallback: () => calls(run(cycle[w.requests.length % cycle.length])) });
      expect(await w.run()).toMatchObject({ status: "stalled", remedy: "continue" });
      expect(w.requests.length).toBeLessThanOrEqual(4 * cycle.length + 1);
      expect(sent(w)).toMatch(/no progress: run_command/);
    },
  );

  test("timings in the output do not hide a cycle", async () => {
    const w = world({ fallback: calls(run("npm test")), print: () => `1 failed in ${w.requests.length} ms` });
    expect((await w.run()).status).toBe("stalled");
  });

  test("edit-and-test rounds are progress", async () => {
    const round = (_, n) => [
      call("edit_file", { path: "a", old_string: `n=${n}`, new_string: `n=${n + 1}` }),
      calls(run("test")),
    ];
    const w = world({ files: { a: "n=0\n" }, script: Array.from({ length: 8 }, round).flat(), print: () => "failing" });
    expect(await w.run()).toMatchObject({ status: "done", turns: 17, report: { edited: ["a"] } });
    expect(w.ofType("note")).toEqual([]);
  });

  test("so is one call whose result changes", async () => {
    const w = world({ script: Array(8).fill(calls(run("poll"))), print: () => `${w.requests.length} of 8` });
    expect((await w.run()).status).toBe("done");
  });

  test.each([
    ["text", () => "I will check that again. ", "stalled"],
    ["reasoning", () => "Wait, no. ", "stalled"],
    ["text", (n) => `| row ${n} | the same words |\n`, "done"],
    ["arguments", () => "0, 0, 0, 0,\n", "done"],
  ])("a long stream of %s is stopped only if it is going nowhere (%#)", async (kind, piece, status) => {
    const stream = (_, onDelta, signal) => {
      for (let n = 0; n < 2000 && !signal.aborted; n++) onDelta({ [kind]: piece(n) });
      return "The end.";
    };
    const w = world({ script: [stream] });
    expect((await w.run()).status).toBe(status);
    expect((await w.run()).status).toBe("done");
    expect(sent(w).length).toBeLessThan(1000);
  });
});

describe("asking the model", () => {
  test("waits grow, are shown, and follow the server where it names one", async () => {
    vi.useFakeTimers();
    const w = world({ script: [refusal(503, "Busy"), refusal(503, "Busy"), refusal(429, "Try again in 30s")] });
    const started = Date.now();
    const [end] = await Promise.all([w.run(), vi.runAllTimersAsync()]);
    expect([end.status, Date.now() - started]).toEqual(["done", 33_000]);
    expect(w.ofType("notice").map(({ text }) => text.match(/\d+ s/)[0])).toEqual(["1 s", "2 s", "30 s"]);
  });

  test.each([
    ["a wait", { fallback: refusal(429, "Try again in 100s") }],
    ["a look-up of the window that hangs", { traits: new Promise(() => {}) }],
  ])("Stop ends %s", async (_, options) => {
    const w = world(options);
    setImmediate(() => w.stop());
    expect((await w.run()).status).toBe("cancelled");
  });

  test("a refused parameter is dropped, and remembered", async () => {
    const w = world({
      fallback: (body, _onDelta, _signal, prompt) =>
        body.stream_options ? refusal(400, "Unknown: stream_options", prompt) : "Fine.",
    });
    expect([(await w.run()).requests, (await w.run()).requests]).toEqual([2, 1]);
  });

  test.each([
    ["the model that made it", {}, true],
    ["another model", { origin: "other" }, false],
    ["a server that has refused it", { traits: { refused: ["reasoning_content", "extra_content"] } }, false],
  ])("reasoning and %s", async (_, change, isReturned) => {
    const reply = { ...call("list_files"), echo: { reasoning_content: "THOUGHT" } };
    reply.calls[0].extra = { google: "SIGNATURE" };
    const w = world({ script: [reply] });
    await w.run();
    await Object.assign(w, change).run();
    expect([sent(w).includes("THOUGHT"), sent(w).includes("SIGNATURE")]).toEqual([isReturned, isReturned]);
  });

  test.each([
    [2050, true],
    [13_000, false],
  ])("%i tokens counted of 14,000: warns, with the server's advice: %s", async (prompt, warns) => {
    const traits = { refused: [], windowAdvice: "RAISE IT" };
    const w = world({ traits, fallback: { ...say("Hm."), usage: { prompt, completion: 1 } } });
    await w.run("word ".repeat(11_000));
    expect(JSON.stringify(w.ofType("notice")).includes("RAISE IT")).toBe(warns);
  });
});

test.each([
  [
    "in order, trimmed, without comments",
    { "00-seq.txt": "\ufeff# c\r\nb # why\r\n\r\na", "a.txt": " A\n", "b.txt": "B" },
    ["B", "A"],
    0,
  ],
  ["a missing part is skipped", { "00-seq.txt": "gone\na", "a.txt": "A" }, ["A"], 1],
  ["an id is never a path", { "00-seq.txt": "../a\nb", "../a.txt": "A", "b.txt": "B" }, ["B"], 1],
  ["no parts", {}, ["Bundled"], 1],
  ["no folder", undefined, ["Bundled"], 0],
])("prompt loading: %s", async (_, files, parts, warnings) => {
  const folder = (held) => held && (async (name) => held[name]);
  const folders = { custom: folder(files), bundled: folder({ "00-seq.txt": "p", "p.txt": "Bundled" }) };
  const warn = vi.fn();
  const { tools: prompt } = await systemPrompts(
    folders,
    { os: "Linux", shell: "zsh", folders: [{ name: "w", path: "/w" }] },
    warn,
  );
  expect(prompt.split("\n\n---\n\n")).toEqual([...parts, expect.stringMatching(/Linux.*zsh.*\/w/)]);
  expect(warn).toHaveBeenCalledTimes(warnings);
});

test("the edits of a task that a crash cut short can be reverted", async () => {
  const w = world({ script: [calls(write("b"))] });
  await w.run();
  w.events.pop();
  recover(w.task.chat);
  expect(lastTaskPlan(w.events).changes).toEqual([{ path: "b", before: null, after: "x" }]);
});

test("/compact drops nothing until it has a summary", async () => {
  const w = world({ summary: refusal(500, "Down.") });
  await w.run();
  const ending = await makeRoom(w.task, await windowOf(w.task), true);
  expect([w.ofType("compaction"), ending.answer]).toEqual([[], expect.stringContaining("Down.")]);
  w.summary = "Notes.";
  await makeRoom(w.task, await windowOf(w.task), true);
  expect(w.events.at(-1)).toMatchObject({ type: "compaction", summary: "Notes." });
});

test("the model is told once that read-only mode has ended", async () => {
  const w = world();
  await w.run("Explain.", { mode: "readOnly" });
  await w.run("Fix it.");
  await w.run("Go on.");
  expect(sent(w).match(/Read-only mode is now off/g)).toHaveLength(1);
});
