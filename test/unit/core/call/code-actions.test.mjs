import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { scriptIn } from "../../../../src/core/tools/code";
import { newInterpreter } from "../../interpreter.mjs";
import { js, world } from "../../world.mjs";

vi.setConfig({ testTimeout: 40_000 });

/** Code has one tool, `echo`. */
function session(answer = ({ text }) => text ?? "") {
  const s = { interpreter: newInterpreter(), calls: 0 };
  s.run = (source) => {
    const controller = new AbortController();
    s.stop = () => controller.abort();
    const callTool = async (_, json) => {
      s.calls++;
      return answer(JSON.parse(json));
    };
    return s.interpreter.run(source, ["echo"], callTool, controller.signal);
  };
  return s;
}

describe("the interpreter", () => {
  test.each([
    ['echo({ text: "a" })', "a"],
    ['await echo({ text: "a" }) + echo({ text: "b" })', "ab"],
    ['await Promise.all(["a", "b"].map(async (text) => echo({ text })))', '["a","b"]'],
    ['echo({ text: "a" }).then((text) => text + "!")', "a!"],
    ['echo({ text: "a\\0日本" })', "a\0日本"],
    ["async function main() { return 0 }\nmain()", "0"],
    ["new Map([[1, new Set([2n])]])", '{"1":["2"]}'],
    ["const a = 1;\nconst a = 2; a", "2"],
    ["[typeof process, typeof require, typeof fetch].join()", "undefined,undefined,undefined"],
    ['echo.constructor("return typeof process")()', "undefined"],
  ])("the value of %j", async (source, value) => {
    expect(await session().run(source)).toEqual({ printed: "", value });
  });

  test("variables last, may be declared again, and are gone after a restart", async () => {
    const { run, interpreter } = session();
    await run("const a = 1, { b } = await { b: 2 }; let c = 3; class D {}; print = 0");
    expect((await run("const a = b + 1; let c; class D {}; print(a, c)")).printed).toBe("3 undefined\n");
    interpreter.dispose();
    expect((await run("typeof a")).value).toBe("undefined");
  });

  test.each([
    ["missing()", /ReferenceError.*missing.*line 2: missing\(\)/],
    ["await 1; throw new Error()", /^Error.*line 2/],
    ['throw "plain"', /^plain$/],
    ['require("fs")', /no modules/],
    ['await import("node:fs")', /no modules/],
    ["await new Promise(() => {})", /never settles/],
    ["function f() { f() } f()", /stack/],
    ['const all = []; for (;;) all.push("x".repeat(1e6) + all.length, new Uint8Array(1e7))', /memory/],
  ])("%j fails after what was printed, and the next step works", async (source, error) => {
    const { run } = session();
    expect(await run(`print("before")\n${source}`)).toMatchObject({
      printed: "before\n",
      error: expect.stringMatching(error),
    });
    expect((await run("1 + 1")).value).toBe("2");
  });

  test("a syntax error has its line", async () => {
    expect((await session().run("1\nconst = 2")).error).toMatch(/SyntaxError.*line 2/);
  });

  test("the call limit cannot be caught, and final_answer is no call", async () => {
    const s = session();
    expect((await s.run("for (;;) try { echo() } catch {}")).error).toMatch(/at most 200/);
    expect(s.calls).toBe(200);
    expect((await s.run('for (let i = 0; i < 200; i++) echo(); final_answer("ok")')).finalAnswer).toBe("ok");
  });

  test.each([
    ["a loop", "Promise.resolve().then(() => echo()); for (;;) {}"],
    ["a function that nothing awaits", "(async () => { await 1; for (;;) {} })(); 1"],
    ["slow built-ins", 'const big = new Array(2e6).fill(1); for (;;) big.join("")'],
  ])("Stop ends %s, keeps what was printed, and leaves nothing to run later", async (_, source) => {
    const s = session(() => String(setTimeout(s.stop, 200)));
    const { printed, error } = await s.run(`print("before"); echo(); ${source}`);
    expect([printed, error]).toEqual(["before\n", "The user stopped the code."]);
    s.calls = 0;
    expect([(await s.run("1")).value, s.calls]).toEqual(["1", 0]);
  });

  test("10 s of computing is the limit, and time in tools does not count", async () => {
    const [busy, waiting] = await Promise.all([
      session().run('print("before"); for (;;) try { for (;;) {} } catch {}'),
      session(() => sleep(12_500, "late")).run("const text = echo(); for (let i = 0; i < 1e5; i++); text"),
    ]);
    expect(busy).toEqual({ printed: "before\n", error: "The code was stopped after 10 s of computing." });
    expect(waiting).toEqual({ printed: "", value: "late" });
  });
});

describe("on the loop", () => {
  const coding = (sources, settings) =>
    world({
      files: { "a.txt": "ALPHA\n" },
      script: sources.map(js),
      interpreter: newInterpreter(),
      settings: { actions: "code", ...settings },
    });
  const seen = (w) => w.requests.at(-1).messages.at(-1);

  test("only js blocks run", () => {
    expect(scriptIn("```js\r\na\r\n```\n```sh\nb\n```\n```javascript\nc")).toBe("a\n;c");
    expect(scriptIn("```json\n{}\n```")).toBeUndefined();
  });

  test("words after a closing fence are not code", () => {
    expect(scriptIn("```js\na\n``` That reads it.\nThen I will see.")).toBe("a");
    expect(scriptIn("```sh\nb\n``` Or rather:\n```js\na\n```")).toBe("a");
    expect(scriptIn("````md\n``` quoted\n```js\na\n```\n````")).toBeUndefined();
  });

  test.each([
    ['read_file({ path: "a.txt" })', /\[Last expression\]\n.*ALPHA/],
    ['const text = read_file("a.txt")', /\[read_file returned\]\n.*ALPHA/],
    ['read_file("b.txt"); print("on")', /on\n\[read_file returned\]\nERROR:/],
    ['print("on"); missing()', /on\n+ERROR: ReferenceError/],
    ["const a = 1", /\S/],
  ])("%j is observed in a user message", async (source, text) => {
    const w = coding([source]);
    expect(await w.run()).toMatchObject({ status: "done", answer: "Done." });
    expect(seen(w)).toEqual({ role: "user", content: expect.stringMatching(text) });
    expect(w.requests[0].tools).toBeUndefined();
  });

  test("final_answer ends the block and the task", async () => {
    const w = coding(['try { final_answer("42") } catch {}\nrun_command("echo late")']);
    expect([(await w.run()).answer, w.requests.length, w.commands]).toEqual(["42", 1, []]);
  });

  test("each call asks and is recorded, and a refusal holds the answer back", async () => {
    const w = coding(['run_command("make a"); run_command("make b"); final_answer("Made.")'], { permissions: {} });
    w.answers = ["allow", "cancel"];
    expect((await w.run()).answer).toBe("Done.");
    expect([w.questions.length, w.commands]).toEqual([2, ["make a"]]);
    expect(w.ofType("call").map(({ by }) => by)).toEqual(["code", "code"]);
    expect(seen(w).content).toMatch(/PERMISSION_DENIED.*answer was not given/s);
  });

  test.each([
    ["function sum(a, b) { return a + b }", true],
    ["module.exports = {}", true],
    ["// The answer, as a comment.", true],
    ["1 + 1", false],
    ['const text = read_file("a.txt")', false],
  ])("%j is told that it changed no file: %s", async (source, isTold) => {
    const w = coding([source]);
    await w.run();
    expect(/no file was read or changed.*final_answer/.test(seen(w).content)).toBe(isTold);
  });

  test("read-only mode refuses an edit", async () => {
    const w = coding(['write_file({ path: "b.txt", content: "B" })']);
    await w.run("Try.", { mode: "readOnly" });
    expect([w.files["b.txt"], seen(w).content]).toEqual([undefined, expect.stringMatching(/PERMISSION_DENIED/)]);
  });

  test("Stop at a question ends the block", async () => {
    const w = coding(['for (;;) run_command("make")'], { permissions: {} });
    w.answers = [() => w.stop() ?? "cancel"];
    expect([(await w.run()).status, w.questions.length, w.commands]).toEqual(["cancelled", 1, []]);
  });

  test("after a restart the model is told, once, that its variables are gone", async () => {
    const w = coding(["const a = 1"]);
    await w.run();
    await w.run();
    expect(w.ofType("note")).toEqual([]);
    w.interpreter.dispose();
    await w.run();
    await w.run();
    expect(JSON.stringify(w.requests.at(-1)).match(/are gone/g)).toHaveLength(1);
  });
});
