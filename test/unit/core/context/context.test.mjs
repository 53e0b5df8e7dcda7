import { createHash } from "node:crypto";
import fs from "node:fs";
import fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { bound } from "../../../../src/core/context/bound";
import { estimateTokens } from "../../../../src/core/context/tokens";
import { classify } from "../../../../src/model/failures";
import { call, calls, outputsOf, say, world } from "../../world.mjs";

const WINDOW = 8192;
const sizeOf = ({ messages, tools }) => countTokens(JSON.stringify({ messages, tools }));
const textOf = ({ messages }) => messages.map(({ content }) => content).join("\n");
const lines = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("\n");
const noise = (n) => createHash("sha512").update(String(n)).digest();
const read = (path) => ["read_file", { path }];
const overflow = classify({
  kind: "reported",
  status: 400,
  body: `This model's maximum context length is ${WINDOW} tokens.`,
});

const LINES = {
  English: (n) => `record ${n} is fine`,
  Japanese: (n) => `第${n}項：設定を読み込み、検証に失敗した場合は警告を表示する。`,
  Russian: (n) => `Запись ${n}: проверка настроек завершилась ошибкой.`,
  Polish: () => "Sprawdzanie ustawień zakończyło się niepowodzeniem, spróbuj jeszcze raz.",
  code: (n) => `\tif (a[${n}] !== "\\n") { b.push(c?.d ?? {}); }`,
  base64: (n) => noise(n).toString("base64"),
  hex: (n) => noise(n).toString("hex"),
  "random letters": (n) => String.fromCharCode(...noise(n).map((byte) => 97 + (byte % 26))),
  emoji: (n) => String.fromCodePoint(...[...noise(n).subarray(0, 9)].map((byte) => 0x1f400 + byte)),
};

/** A server with a small window, whose model takes `steps` in turn. It notes each turn that lacks the newest results. */
function windowed(steps, { contextWindow = WINDOW, reportsUsage = false, ...options } = {}) {
  const serve = (next) => (body) => {
    const prompt = sizeOf(body);
    if (prompt <= WINDOW) return { ...next(body), usage: { prompt: reportsUsage ? prompt : 1, completion: 1 } };
    w.refused++;
    return overflow;
  };
  const w = world({
    ...options,
    settings: { contextWindow, maxTurns: 200 },
    refused: 0,
    turns: [],
    summary: serve(() => say("SUMMARY of the work.")),
    fallback: serve((body) => steps[w.turns.push(textOf(body)) - 1] ?? say("Done.")),
  });
  return w;
}

describe("an 8,192-token window", () => {
  test.each([
    ...Object.keys(LINES).map((kind) => [kind, "known", {}, 0]),
    ["English", "known, with usage", { reportsUsage: true }, 0],
    ["English", "learnt", { contextWindow: 0 }, 1],
    ["Japanese", "learnt, with usage", { contextWindow: 0, reportsUsage: true }, 1],
  ])("holds 30 reads of %s (%s)", async (kind, _, options, refused) => {
    const names = lines(30, (n) => `f${n}`).split("\n");
    const count = Math.floor(700 / countTokens(`1: ${LINES[kind](1)}\n`));
    const files = Object.fromEntries(names.map((name) => [name, `${lines(count, LINES[kind])}\nEND-${name}.`]));
    const w = windowed(
      names.map((name) => calls(read(name))),
      { files, ...options },
    );
    const end = await w.run("GOAL");
    expect([end.status, w.refused]).toEqual(["done", refused]);
    expect(end.requests).toBeLessThanOrEqual(35);
    expect(w.ofType("compaction").length).toBeLessThanOrEqual(10);
    expect(
      names.filter((name, n) => !w.turns[n + 1].includes(`END-${name}.`) || !w.turns[n + 1].includes("GOAL")),
    ).toEqual([]);
  });

  test.each([
    [6, "English", WINDOW],
    [12, "Japanese", WINDOW],
    [12, "Russian", 0],
    [8, "base64", WINDOW],
    [40, "code", WINDOW],
    [40, "English", 0],
  ])("holds a reply of %i large reads of %s (setting: %i)", async (count, kind, contextWindow) => {
    const names = lines(count, (n) => `f${n}`).split("\n");
    const files = Object.fromEntries(names.map((name) => [name, `TOP-${name}.\n${lines(300, LINES[kind])}`]));
    const step = calls(...names.map(read));
    const w = windowed([step, step], { files, contextWindow });
    expect([(await w.run("GOAL")).status, w.refused]).toEqual(["done", contextWindow ? 0 : 1]);
    for (const turn of w.turns.slice(1)) expect(names.filter((name) => !turn.includes(`TOP-${name}.`))).toEqual([]);
  });

  const long = lines(1500, LINES.English);
  test.each([
    ["arguments", calls(["write_file", { path: "b", content: long }], read("a"))],
    ["text", { ...calls(["list_files"], read("a")), text: long }],
    ["reasoning", { ...calls(["list_files"], read("a")), echo: { reasoning_content: long } }],
  ])("gives up a reply's huge %s, and not its results", async (_, step) => {
    const w = windowed([step], { files: { a: long } });
    expect([(await w.run("GOAL")).status, w.refused]).toEqual(["done", 0]);
    expect(w.turns[1]).toContain(w.results()[1]);
  });

  test("keeps the task, later instructions, standing context and file lists through summaries", async () => {
    const steps = Array.from({ length: 90 }, (_, n) => call("run_command", { command: `step ${n}` }));
    const w = windowed([calls(read("seen.txt"), ["write_file", { path: "made.txt", content: "x" }]), ...steps], {
      files: { "seen.txt": "x" },
      print: (command) => (command === "step 3" && w.steering.push("LATER")) + lines(9, LINES.English),
    });
    const end = await w.run("GOAL", { attachments: [{ label: "AGENTS.md", text: "RULES", standing: true }] });
    const summaries = w.requests.filter(({ tools }) => !tools).length;
    expect([end.status, w.refused, end.requests]).toEqual(["done", 0, 92 + summaries]);
    expect(summaries).toBeLessThanOrEqual(6);
    for (const kept of ["GOAL", "LATER", "RULES", "SUMMARY", "Files read: seen.txt", "Files changed: made.txt"]) {
      expect(w.turns.at(-1)).toContain(kept);
    }
  });

  test("keeps read-only mode, when the summary fails too", async () => {
    const w = windowed(
      Array.from({ length: 20 }, (_, n) => ({ ...calls(read(`f${n}`)), text: lines(50, LINES.English) })),
    );
    w.summary = classify({ kind: "reported", status: 500, body: "Down" });
    expect((await w.run("GOAL", { mode: "readOnly" })).status).toBe("done");
    expect(w.turns.at(-1)).toMatch(/Earlier steps were removed/);
    expect(w.turns.filter((turn) => !turn.includes("Read-only mode") || !turn.includes("GOAL"))).toHaveLength(0);
  });

  test("waits out a rate limit on the summary, and drops nothing at the monthly limit", async () => {
    const replies = () =>
      Array.from({ length: 20 }, (_, n) => ({ ...calls(read(`f${n}`)), text: lines(50, LINES.English) }));
    const w = windowed(replies());
    const limited = [classify({ kind: "reported", status: 429, body: "Try again in 1ms" })];
    w.summary = () => limited.shift() ?? "NOTES";
    await w.run("GOAL");
    expect(w.ofType("compaction").find(({ dropBefore }) => dropBefore).summary).toBe("NOTES");

    const capped = windowed(replies());
    capped.settings = { ...capped.settings, monthlyRequestLimit: w.requests.findIndex(({ tools }) => !tools) };
    expect((await capped.run("GOAL")).status).toBe("over_budget");
    expect(capped.ofType("compaction").filter(({ dropBefore }) => dropBefore)).toEqual([]);
  });

  test("keeps, on shortened steps, the fields that providers require back", async () => {
    const step = (_, n) => {
      const reply = {
        ...call("read_file", { path: "a", offset: n }),
        echo: { reasoning_content: lines(40, LINES.English) },
      };
      return { ...reply, calls: [{ ...reply.calls[0], extra: "signature" }] };
    };
    const w = windowed(Array.from({ length: 6 }, step), { files: { a: long } });
    await w.run();
    const replies = w.requests.at(-1).messages.filter((message) => message.tool_calls);
    expect(replies.map((each) => each.reasoning_content && each.tool_calls[0].extra_content)).toEqual(
      Array(6).fill("signature"),
    );
  });

  test("refuses a task that cannot fit, and the chat goes on", async () => {
    const w = windowed([call("list_files")]);
    w.settings.maxTurns = 1;
    await w.run();
    expect(await w.run(long)).toMatchObject({
      status: "error",
      requests: 0,
      answer: expect.stringContaining("does not fit"),
    });
    expect((await w.run("SMALL")).status).toBe("done");
    expect(w.turns.at(-1)).toContain("SMALL");
  });
});

test.each([
  ...Object.entries(LINES).map(([kind, line]) => [kind, lines(50, line)]),
  ...["LICENSE", "package.json", "src/model/failures.ts"].map((path) => [path, fs.readFileSync(path, "utf8")]),
])("the estimate of %s is not under the real count, nor wildly over", (_, text) => {
  const ratio = estimateTokens(text) / countTokens(text);
  expect(ratio).toBeGreaterThanOrEqual(1);
  expect(ratio).toBeLessThan(2.5);
});

describe("invariant 2: a cut says what is missing, and how to get it", () => {
  test("the lines shown and the lines said to be omitted make up the output", () => {
    const widths = fc.array(fc.integer({ min: 0, max: 25 }), { minLength: 1, maxLength: 200, size: "max" });
    const property = fc.property(
      widths,
      fc.integer({ min: 120, max: 900 }),
      fc.constantFrom("", "\n"),
      (all, tokens, ending) => {
        const whole = all.map((width, n) => `${n}${"a".repeat(width)}`);
        const saved = [];
        const { text } = bound(
          { text: whole.join("\n") + ending, footer: "FOOTER" },
          { tokens, characters: 1e4 },
          outputsOf(saved),
        );
        expect(estimateTokens(text)).toBeLessThanOrEqual(tokens);
        const restored = text.replace(
          /\[(\d+) of (\d+) lines omitted; read_output id="1" offset=(\d+) shows them\]/,
          (_, count, total, offset) => {
            expect(Number(total)).toBe(whole.length);
            return saved[0]
              .split("\n")
              .splice(offset - 1, count)
              .join("\n");
          },
        );
        expect(restored.trimEnd().split(/\n+/)).toEqual([...whole, "FOOTER"]);
      },
    );
    fc.assert(property, { seed: 1 });
  });

  test.each([
    [
      "lines skipped on capture",
      { text: "a\nb", gap: { skipped: 7, tail: "z\n" }, savedAs: "9" },
      /^a\nb\n\[7 of 10 lines omitted; read_output id="9" offset=3 .*\nz\n?$/,
    ],
    ["one long line", { text: `HEAD${"😀".repeat(5000)}TAIL\n` }, /^HEAD😀+\n\[Characters omitted.*\n😀+TAIL\n?$/u],
    ["blank output", { text: " \n" }, /^\(no output\)$/],
  ])("%s", (_, output, expected) => {
    expect(bound(output, { tokens: 200, characters: 1e4 }, outputsOf([])).text).toMatch(expected);
  });

  test.each([
    ["many lines", "\n"],
    ["one long line", " "],
  ])("following the directions shows all of %s", async (_, separator) => {
    const words = Array.from({ length: 1500 }, (_, n) => `<${n}>`);
    const follow = ({ messages }) => {
      const { content } = messages.at(-1);
      const [, id, offset] = /(?:id="(\d+)"|Continue with) offset=(\d+)/.exec(content) ?? [];
      return offset ? call(id ? "read_output" : "read_file", { id, path: "a", offset }) : "Done.";
    };
    const w = world({
      files: { a: words.join(separator) },
      settings: { contextWindow: WINDOW },
      script: [calls(read("a"))],
      fallback: follow,
    });
    expect((await w.run()).status).toBe("done");
    expect(
      w
        .results()
        .join("")
        .replace(/\n\[.*\]|\d+: |\s/g, ""),
    ).toBe(words.join(""));
  });
});

/** What Mistral and the strict chat templates demand between them. */
function expectStrict({ messages }) {
  const roles = messages.map(({ role, tool_calls }) => (tool_calls ? "c" : role[0])).join("");
  expect(roles).toMatch(/^su(ct+|au)*$/);
  const ids = messages.flatMap((message) => message.tool_calls?.map(({ id }) => id) ?? []);
  expect(messages.flatMap((message) => message.tool_call_id ?? [])).toEqual([...new Set(ids)]);
  messages.forEach(({ content, tool_calls = [] }, index) => {
    expect(content.isWellFormed() && Boolean(content.trim() || tool_calls.length)).toBe(true);
    tool_calls.forEach(({ id, function: { name, arguments: args } }, n) => {
      expect(`${id} ${name}`).toMatch(/^[a-zA-Z0-9]{9} [\w-]{1,64}$/);
      expect([JSON.parse(args).constructor, messages[index + 1 + n].tool_call_id]).toEqual([Object, id]);
    });
  });
}

test("any history gives a request that a strict server accepts, holding the task and the newest results", async () => {
  const big = lines(400, LINES.English);
  const anyCall = fc.constantFrom(
    read("big"),
    read("small"),
    read("none"),
    ["no such tool"],
    ["edit_file", '{"path":'],
    ["run_command", { command: "make" }],
    ["write_file", { path: "new", content: big }],
  );
  const anyTurn = fc.record({
    list: fc.array(anyCall, { maxLength: 5 }),
    text: fc.constantFrom("", "Half a pair: \ud83d", big),
    answer: fc.constantFrom("allow", "cancel", "alwaysSkip", "stop"),
    twist: fc.constantFrom("", "", "", "", "", "steer", "steer", "stop", "length", "fail", "wait"),
  });
  const anyTask = fc.record({ turns: fc.array(anyTurn, { maxLength: 8 }), crash: fc.option(fc.nat(), { freq: 2 }) });

  const property = fc.asyncProperty(
    fc.array(anyTask, { minLength: 1, maxLength: 4 }),
    fc.constantFrom(0, WINDOW),
    async (tasks, contextWindow) => {
      const w = world({ files: { big, small: "s" }, settings: { contextWindow, permissions: {} }, print: () => big });
      const seen = [];
      for (const [number, { turns, crash }] of tasks.entries()) {
        const start = w.events.length;
        const left = [...turns];
        w.fallback = (body) => {
          if (!w.traits.window && !contextWindow && sizeOf(body) > WINDOW) return overflow;
          seen.push([body, [...w.events]]);
          const { list = [], text = "", answer, twist } = left.shift() ?? {};
          w.answers = list.map(() => (answer === "stop" ? () => w.stop() ?? "cancel" : answer));
          if (twist === "steer") w.steering.push(`STEER-${seen.length}.`);
          if (twist === "stop") w.stop();
          if (twist === "fail" || twist === "wait")
            return classify({ kind: "reported", status: twist === "wait" ? 429 : 400, body: "Try again in 0s" });
          return {
            ...calls(...list),
            text: text || (list.length || twist === "length" ? "" : "Done."),
            hitLimit: twist === "length",
          };
        };
        const end = await w.run(`TASK-${number}.`);
        if (end.status === "error") expect(end.answer).toContain("Try again in 0s");
        if (crash !== null) w.events.length = start + (crash % (w.events.length - start));
      }
      for (const [body, events] of seen) {
        expectStrict(body);
        expect(sizeOf(body)).toBeLessThanOrEqual(WINDOW);
        const since = (type) =>
          events.slice(
            Math.max(
              0,
              events.findLastIndex((event) => event.type === type),
            ),
          );
        const recut = events.findLast(({ type }) => type === "compaction")?.recut ?? {};
        const said = since("task").filter(({ type }) => type === "task" || type === "steer");
        const results = since("reply").filter(({ type }) => type === "result");
        for (const { callId, text } of [...said, ...results]) expect(textOf(body)).toContain(recut[callId] || text);
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 100 });
}, 60_000);
