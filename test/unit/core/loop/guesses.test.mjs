import { describe, expect, test } from "vitest";
import { REFUSED } from "../../../../src/core/log/events";
import { changeIn, guessOf, isGuessOver, openingOf } from "../../../../src/core/protocols/guess";
import { markdownOf } from "../../../../src/core/views/export";
import { AREA, block, diskWorld } from "../../disk-world.mjs";

const OPENING = openingOf({});
const TASK = "The tests fail. Fix the code.";
const TRAITS = { parameters: 3e9, continuesReplies: true, refused: [] };
const WRONG = block("src/maths.js", "exports.times = (a, b) => a - b;\n");
const RIGHT = block("src/maths.js", "exports.times = (a, b) => a * b;\n");
const FIXED = "exports.times = (a, b) => a * b;\n";

const guessing = ({ settings, ...options }) =>
  diskWorld({ files: AREA, traits: TRAITS, ...options, settings: { actions: "text", ...settings } });
/** Answers a guess about the line `a + b` stands in with this operator, and any other with no change. */
const proposing =
  (operator) =>
  ({ messages }) => {
    const [, line] = /`(.*)` to `$/.exec(messages.at(-1).content) ?? [];
    return line ? `${line.replace("a + b", `a ${operator} b`)}\`` : "side` to `side`";
  };
const openings = (w) => w.requests.map(({ messages }) => messages.at(-1).role === "assistant");

describe("a guess", () => {
  test.each([
    ["a + b` to `a * b` because", { old: "a + b", next: "a * b" }],
    [`${OPENING}<\` into \`<=\`.`, { old: "<", next: "<=" }],
    ["a + b` so that it multiplies.\nThen `x`", undefined],
  ])("is read from %j", (continuation, change) => {
    expect([isGuessOver(OPENING, continuation), changeIn(guessOf(OPENING, continuation))]).toEqual([true, change]);
  });

  test("is not over while its second span is open", () => {
    expect(isGuessOver(OPENING, "a + b` to `a *")).toBe(false);
  });
});

describe("after a small model's first fix has failed", { timeout: 60_000 }, () => {
  test("it is given a line that computes, then asked openly, and only the guess that passes stays", async () => {
    const w = guessing({ script: [WRONG, proposing("/"), "side, side` to `side, 1`", "+` to `*`"] });
    const end = await w.run(TASK);
    expect(w.requests.slice(1).map(({ messages, temperature }) => [messages.at(-1).content, temperature])).toEqual([
      [`${OPENING}exports.times = (a, b) => a + b;\` to \``, 0],
      [OPENING, 0.9],
      [OPENING, 0.9],
    ]);
    expect(end.report).toMatchObject({ task: "verified", edited: ["src/maths.js"] });
    expect([w.disk.read("src/maths.js"), w.disk.read("src/area.js")]).toEqual([FIXED, AREA["src/area.js"]]);
    expect(w.requests[3]).toEqual(w.requests[2]);
  });

  test.each(["a + b` to `a / b`", "absent` to `x`", "9` to `6`"])(
    "a guess that was tried, fits nothing or changes a test costs no run of the check: %s",
    async (idle) => {
      const w = guessing({ script: [WRONG, proposing("/"), idle, "+` to `*`"] });
      await w.run(TASK);
      // Before the task, for the first fix, and for two guesses.
      expect([w.commands.length, w.disk.read("src/maths.js")]).toEqual([4, FIXED]);
    },
  );

  test("the chat shows a guess that was taken back as one line, and the one that stays in full", async () => {
    const w = guessing({ script: [WRONG, proposing("/"), "+` to `*`"] });
    await w.run(TASK);
    const [, afterIt] = markdownOf(w.events).split("> No fix: `exports.times = (a, b) => a + b;` to");
    expect(afterIt.match(/^\*\*\w+|^\+ .*/gm)).toEqual(["**apply_block", `+ ${FIXED.trim()}`, "**run_command"]);
  });

  test.each([
    "<think>\n\n</think>\n",
    "<|channel>thought\n<channel|>",
    "<|channel|>analysis<|message|>\n<|end|><|start|>assistant<|channel|>final<|message|>",
  ])("a guess is heard out when llama-server sends the template's %j ahead of it", async (thinking) => {
    const pieces = [`${thinking}exports`, ".times = (a, b) => a * b;", "`"];
    const streaming = (_, onDelta, signal) => {
      for (const text of pieces) if (!signal.aborted) onDelta({ text });
      return "";
    };
    const w = guessing({ script: [WRONG, streaming] });
    expect((await w.run(TASK)).requests).toBe(2);
    expect(w.disk.read("src/maths.js")).toBe(FIXED);
  });

  test("a guess keeps the comment on its line, and is never about a comment", async () => {
    const maths = "exports.times = (a, b) => {\n  // 1 + 1 = 2\n  return a + b; // the product\n};\n";
    const w = guessing({ files: { ...AREA, "src/maths.js": maths }, script: [WRONG, proposing("*")] });
    expect((await w.run(TASK)).requests).toBe(2);
    expect(w.disk.read("src/maths.js")).toBe(maths.replace("a + b", "a * b"));
  });

  test("Stop during a guess's check leaves the code as it was", async () => {
    const w = guessing({ script: [WRONG, proposing("/")] });
    const { run } = w.ports.shell;
    w.ports.shell.run = (request, signal) => {
      if (w.disk.read("src/maths.js").includes("/")) w.stop();
      return run(request, signal);
    };
    expect((await w.run(TASK)).status).toBe("cancelled");
    expect(w.disk.read("src/maths.js")).toBe(AREA["src/maths.js"]);
  });

  test("where no reply has the form, it is asked freely again", async () => {
    const w = guessing({ script: [WRONG, ...Array(4).fill("I see the problem.\n"), RIGHT] });
    expect((await w.run(TASK)).report.task).toBe("verified");
    expect(openings(w)).toEqual([false, ...Array(4).fill(true), false]);
  });

  test("a server that refuses a begun reply is not sent another", async () => {
    const refusal = { cure: "omit", retries: 1, message: "No prefill.", parameter: REFUSED.opening };
    const w = guessing({ script: [WRONG, refusal, RIGHT] });
    expect((await w.run(TASK)).report.task).toBe("verified");
    expect(openings(w)).toEqual([false, true, false]);
  });

  test.each([
    ["a server that may not go on from an opening", { traits: { parameters: 3e9, refused: [] } }],
    [
      "edits that the user reviews",
      { settings: { permissions: { run_command: "auto" } }, answers: ["allow", "allow"] },
    ],
  ])("there are no guesses with %s", async (_, options) => {
    const w = guessing({ script: [WRONG, RIGHT], ...options });
    await w.run(TASK);
    expect(openings(w)).toEqual([false, false]);
  });
});

describe("where the suspects are too long to retype", { timeout: 60_000 }, () => {
  const steps = Array.from({ length: 120 }, (_, n) => `  const step${n} = a;\n`).join("");
  const files = { ...AREA, "src/maths.js": `exports.times = (a, b) => {\n${steps}  return a + b;\n};\n` };

  test("guesses come first", async () => {
    const w = guessing({ files, script: [proposing("*")] });
    expect([(await w.run(TASK)).report.task, openings(w)]).toEqual(["verified", [true]]);
    expect(w.disk.read("src/maths.js")).toBe(files["src/maths.js"].replace("a + b", "a * b"));
  });

  test("also where the check's first run had to build everything", async () => {
    const w = guessing({ files, script: [proposing("*")] });
    const add = (event) => w.events.push({ ...event, at: 0, ...(event.isBaseline && { ms: 40_000 }) });
    w.ports.chat = { events: w.events, add };
    expect([(await w.run(TASK)).report.task, openings(w)]).toEqual(["verified", [true]]);
  });

  test("unless the task says where to look", async () => {
    const w = guessing({ files, script: [RIGHT] });
    expect([(await w.run("The tests fail. Fix times().")).report.task, openings(w)]).toEqual(["verified", [false]]);
  });

  test("once they are used up, the model is asked freely about the best suspects", async () => {
    const w = guessing({ files, fallback: ({ messages }) => (messages.at(-1).role === "user" ? RIGHT : "x` to `y`") });
    expect((await w.run(TASK)).report.task).toBe("verified");
    expect([openings(w).indexOf(false), w.sent()]).toEqual([w.requests.length - 1, expect.stringContaining("a + b")]);
  });
});

describe("a small model's reply", { timeout: 30_000 }, () => {
  const LONG = Array.from({ length: 12 }, (_, n) => `def part${n}():\n    return ${n}\n`).join("");
  const streamed = (text, sent) => (_, onDelta, signal) => {
    for (const line of text.split(/(?<=\n)/)) if (!signal.aborted && sent.push(line)) onDelta({ text: line });
    return signal.aborted ? { cure: "wait", retries: 0 } : text;
  };

  test("is ended once it has only repeated a shown file", async () => {
    const sent = [];
    const copy = streamed(`${block("parts.py", LONG)}\nThat is the file.\nIt has parts.\n`, sent);
    const w = guessing({
      files: { "parts.py": LONG },
      script: [copy, block("parts.py", "def part3():\n    return 30\n")],
    });
    await w.run("In parts.py, make part3() return 30.");
    expect([sent.join("").includes("It has parts"), w.ofType("reply")[0].cutOff]).toEqual([false, "copying"]);
    expect(w.disk.read("parts.py")).toBe(LONG.replace("return 3\n", "return 30\n"));
  });

  test("goes on where its copy holds a change, however late", async () => {
    const changed = LONG.replace("return 11", "return 110");
    const w = guessing({ files: { "parts.py": LONG }, script: [streamed(block("parts.py", changed), [])] });
    expect((await w.run("In parts.py, make part11() return 110.")).requests).toBe(1);
    expect(w.disk.read("parts.py")).toBe(changed);
  });
});
