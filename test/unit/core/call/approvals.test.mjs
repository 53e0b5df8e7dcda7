// What asks and what does not, and what each answer does. No command here runs: the world's shell only records them.
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { cardOf } from "../../../../src/core/views/question";
import { newInterpreter } from "../../interpreter.mjs";
import { call, calls, js, world } from "../../world.mjs";

const run = (command, more) => call("run_command", { command, ...more });
const defaults = (settings) => ({ permissions: {}, protectedPaths: ["**/.env", "**/*.pem"], ...settings });

async function play(script, { mode, settings, text = "Do the task.", ...options } = {}) {
  const w = world({ files: { "a.txt": "old\n", ".env": "S=1\n" }, script, settings: defaults(settings), ...options });
  w.end = await w.run(text, { mode });
  return w;
}

test.each([
  ["git status", false],
  ["git blame -L 10,20 a.txt", false],
  ["git blame -L10,+5 -w -- a.txt", false],
  ["git blame -L /start/,/end/ a.txt", false],
  ["grep -n old a.txt | head -1", false],
  ["npm test 2>&1 | tail -5", false],
  ["git diff && npm test", false],
  ["git branch topic", false],
  ["git branch -D topic", true],
  ["git branch --delete topic", true],
  ["git push origin +main", true],
  ["git push origin main", false],
  ["git blame -L 1,2 .env", true],
  ["git log -L1,2:.env", true],
  ["npm test | tee out", true],
  ["npm test | cat /etc/hosts", true],
  ["cd /etc && cat hosts", true],
  ["cat a.txt > b.txt", true],
  ["cat $(which node)", true],
])("by default, %s asks: %s", async (command, asks) => {
  const w = await play([run(command)], { settings: { allowedCommands: ["npm test", "git branch", "git push", "cd"] } });
  expect([w.questions.length, w.commands.length]).toEqual(asks ? [1, 0] : [0, 1]);
});

test("a level that the user set keeps its meaning, also in Auto", async () => {
  const settings = { permissions: { run_command: "ask", write_file: "ask", edit_file: "deny" } };
  for (const mode of ["agent", "auto"]) {
    const edit = call("edit_file", { path: "a.txt", old_string: "old", new_string: "new" });
    const w = await play([run("ls"), call("write_file", { path: "b", content: "" }), edit], { mode, settings });
    expect([w.questions.length, w.end.report.blocked.length]).toEqual([2, 3]);
  }
});

test.each([
  ["npm test | tail -5", "“npm test”"],
  ["npm test > log", undefined],
  ["git branch -D topic", undefined],
  ["git clean -n", "“git clean -n”"],
  ["git restore --staged a.txt", "“git restore --staged a.txt”"],
  ["git checkout -b topic", "“git checkout -b”"],
])("Always Allow for %s covers %s", async (command, covered) => {
  const { alwaysAllow } = cardOf((await play([run(command)])).questions[0], 1);
  expect(alwaysAllow?.match(/“.*”/)[0]).toBe(covered);
});

test("Always Skip on a protected file refuses that file, and no other read", async () => {
  const read = (path) => call("read_file", { path });
  const w = await play([read(".env"), read("a.txt"), read(".env"), run("cat .env")], { answers: ["alwaysSkip"] });
  expect(w.ofType("result").map(({ outcome }) => outcome)).toEqual(["denied", "ok", "denied", "denied"]);
  expect(w.questions.map((question) => cardOf(question, 1).alwaysSkip)).toEqual([
    expect.stringContaining(".env, and no other"),
  ]);
});

test("an edited command runs in place of the model's, which is told", async () => {
  const w = await play([calls(["run_command", { command: "npm test" }], ["final_answer", { text: "All pass." }])], {
    answers: [{ command: "make lint" }],
  });
  expect([w.commands, w.end.report.task, w.end.answer]).toEqual([["make lint"], "unverified", "Done."]);
  expect(w.results()[0]).toContain("This ran instead: make lint");
});

test("an edited command that is denied stays denied", async () => {
  const w = await play([run("make")], {
    answers: [{ command: "git push" }],
    settings: { deniedCommands: ["git push"] },
  });
  expect([w.commands, w.results()[0]]).toEqual([[], expect.stringMatching(/^PERMISSION_DENIED.*deniedCommands/)]);
});

test("a refusal's reason reaches the model, and ends the reply", async () => {
  const w = await play([calls(["run_command", { command: "make" }], ["run_command", { command: "ls" }])], {
    answers: [{ reason: "Use ninja" }],
  });
  expect([w.commands, w.end.report.blocked.length]).toEqual([[], 1]);
  expect(JSON.stringify(w.requests.at(-1))).toMatch(/Use ninja.*Not run/);
});

test("in code too, and the wait for the user is not the code's time", async () => {
  const HOUR = 3_600_000;
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const refuse = () => vi.setSystemTime(Date.now() + HOUR) && "cancel";
  const script = [js('run_command({ command: "make" }); run_command({ command: "ls" })')];
  const w = await play(script, { answers: [refuse], settings: { actions: "code" }, interpreter: newInterpreter() });
  expect([w.commands, w.questions.length]).toEqual([[], 1]);
  expect(w.ofType("result").map(({ ms }) => ms)).toEqual([0, 0, 0]);
});

describe("Auto", () => {
  const mode = "auto";

  test("edits and runs unasked, but refuses and protects as ever", async () => {
    const write = (path) => call("write_file", { path, content: "new\n" });
    const script = [write("b.txt"), run("make > log"), run("git push"), write("k.pem")];
    const w = await play(script, { mode, settings: { deniedCommands: ["git push"] } });
    expect(w.end.report).toMatchObject({ edited: ["b.txt"], confined: 1, unconfined: 0 });
    expect([w.commands, w.questions.length]).toEqual([["make > log"], 1]);
  });

  test("leaving the sandbox asks, whatever is allowed, and Always Skip refuses only that", async () => {
    const outside = run("make", { outside_sandbox: true });
    const settings = { permissions: { run_command: "auto" }, allowedCommands: ["make"] };
    const w = await play([outside, outside, run("make")], { mode, settings, answers: ["alwaysSkip"] });
    expect(w.questions.map(({ grant }) => grant)).toEqual([undefined]);
    expect(w.end.report).toMatchObject({ confined: 1, unconfined: 0 });
  });

  test.each([
    ["getaddrinfo EAI_AGAIN example.test", true],
    ["AssertionError: 1 != 2", false],
  ])("a failure with %s is put down to the sandbox: %s", async (output, isHinted) => {
    const w = await play([run("make")], { mode, print: () => output, exitCode: () => 1 });
    expect(w.results()[0].includes("outside_sandbox")).toBe(isHinted);
  });

  test("a check that has passed only outside asks to run there again, and does not fail inside", async () => {
    const write = call("write_file", { path: "a.txt", content: "new\n" });
    const settings = defaults({ verifyCommand: "make check" });
    const w = world({
      settings,
      answers: ["allow", "allow"],
      script: [run("make check", { outside_sandbox: true }), write],
    });
    expect((await w.run("Do the task.", { mode })).report).toMatchObject({
      task: "passing",
      confined: 0,
      unconfined: 2,
    });
    expect(w.questions).toHaveLength(2);
  });

  test("in text, repeating the command asks to leave", async () => {
    const failing = { print: () => "Read-only file system", exitCode: () => 1 };
    const w = await play(["<run>make</run>", "<run>make</run>"], { mode, settings: { actions: "text" }, ...failing });
    expect(w.results()[0]).toContain("same command again");
    expect(w.questions).toMatchObject([{ cautions: [{ is: "outsideSandbox" }] }]);
  });
});

test.each([
  ["What does a.txt hold?", "agent", true, undefined],
  ["What does a.txt hold?", "readOnly", true, false],
  ["Plan the new cache. Do not change anything.", "readOnly", true, true],
  ["Add a cache.", "readOnly", true, true],
  ["Add a cache.", "agent", undefined, undefined],
])("“%s” in %s mode is an answer: %s, and a plan: %s", async (text, mode, isAnswer, isPlan) => {
  const { end } = await play([], { text, mode });
  expect([end.isAnswer, end.isPlan]).toEqual([isAnswer, isPlan]);
});
