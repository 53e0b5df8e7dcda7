import { describe, expect, test } from "vitest";
import { isTestCommand } from "../../../../src/core/permissions/test-commands";
import { AREA, diskWorld } from "../../disk-world.mjs";
import { call, calls } from "../../world.mjs";

const FIX = "The tests fail. Fix the code.";
const ASKS = { permissions: { edit_file: "auto" } };
const edit = (from, to, path = "src/maths.js") => ["edit_file", { path, old_string: from, new_string: to }];
const [right, wrong] = [edit("a + b", "a * b"), edit("a + b", "a - b")];
const recolour = call(...edit("red", "blue", "src/colour.js"));

test("a test command is one whose exit code is the tests'", () => {
  const yes = [
    String.raw`.venv\Scripts\python.exe -m pytest`,
    "npm.cmd test",
    "npm test",
    "cd api && pytest -q",
    ".venv/bin/python -m pytest",
    "node test/a.js",
    "python3 -B test_a.py",
    "go test ./... 2>&1",
  ];
  const no = [
    "npm test | tail",
    "pytest || true",
    "cat test.js",
    "node latest.js",
    "rm a && npm test",
    "pytest --version",
  ];
  expect([...yes, ...no].filter(isTestCommand)).toEqual(yes);
});

describe("the check", { timeout: 30_000 }, () => {
  test("a fix and its answer are verified in one request, in either order", async () => {
    const w = diskWorld({ files: AREA, script: [calls(["final_answer", { text: "It added." }], right)] });
    expect(await w.run(FIX)).toMatchObject({ answer: "It added.", requests: 1, report: { task: "verified" } });
  });

  test.each([
    ["a failed edit", edit("absent", "x")],
    ["a read", ["read_file", { path: "src/area.js" }]],
    ["a failed check", wrong],
  ])("an answer is held back by %s", async (_, first) => {
    const w = diskWorld({
      files: AREA,
      script: [calls(first, ["final_answer", { text: "Early." }])],
      fallback: "Later.",
    });
    expect((await w.run(FIX)).answer).toBe("Later.");
  });

  test("its result rides on a reply's last edit, and it is not run again at the end", async () => {
    const w = diskWorld({ files: AREA, script: [calls(edit("red", "blue", "src/colour.js"), right)] });
    expect((await w.run(FIX)).report.task).toBe("verified");
    expect(w.requests[1].messages.at(-1)).toMatchObject({
      role: "tool",
      content: expect.stringContaining("`npm test` passes"),
    });
    expect(w.commands).toEqual(["npm test", "npm test"]);
  });

  test("a slow one waits for the answer", async () => {
    const w = diskWorld({ files: AREA, script: [call(...wrong), call(...edit("a - b", "a * b"))] });
    w.events.push({ type: "check", command: "npm test", outcome: "unfinished", ms: 15_000 });
    expect([(await w.run("Fix times().")).report.task, w.commands]).toEqual(["verified", ["npm test"]]);
  });

  test("nothing is rerun when nothing changed, and a failure goes back at most three times", async () => {
    const idle = diskWorld({ files: AREA, script: [call(...wrong), "Done.", call("run_command", { command: "ls" })] });
    expect([(await idle.run(FIX)).report.task, idle.commands]).toEqual(["failed", ["npm test", "npm test", "ls"]]);
    const tries = [..."1234567"].map((n) => calls(edit("=> ", `=> ${n} + `), ["final_answer", { text: "Done." }]));
    const busy = diskWorld({ files: { ...AREA, "src/maths.js": "exports.times = (a, b) => 50;\n" }, script: tries });
    expect(await busy.run(FIX)).toMatchObject({ requests: 4, report: { task: "failed" } });
  });

  test.each([
    ["a question", "Why do the tests fail?", [], {}],
    ["a task that is not about tests, where it would ask", "Make the colour blue.", [recolour], ASKS],
    ["a task that forbids it", `${FIX} Do not run the tests.`, [call(...right)], {}],
    ["off", FIX, [call(...right)], { verifyCommand: "off" }],
    ["a denied command", FIX, [call(...right)], { deniedCommands: ["npm"] }],
    ["a dry run", FIX, [], { dryRun: true }],
  ])("%s neither runs nor asks", async (_, task, script, settings) => {
    const w = diskWorld({ files: AREA, script, settings });
    expect([(await w.run(task)).report, w.commands, w.questions]).toMatchObject([
      { task: "unverified", blocked: [] },
      [],
      [],
    ]);
  });

  test("a task about tests asks, and a failure stands when its rerun is refused", async () => {
    const w = diskWorld({ files: AREA, script: [call(...right)], settings: ASKS, answers: ["allow", "cancel"] });
    expect([(await w.run(FIX)).report.task, w.questions.length, w.requests.length]).toEqual(["failed", 2, 2]);
  });

  test("a test command that the model has just run is adopted, and not run again", async () => {
    const { "package.json": _, ...files } = AREA;
    const run = call("run_command", { command: "node test/area.test.js" });
    const before = diskWorld({ files, script: [run, call(...right)] });
    expect([(await before.run(FIX)).report.task, before.commands.length]).toEqual(["verified", 2]);
    const after = diskWorld({ files, script: [call(...right), run], settings: ASKS, answers: ["allow"] });
    expect([(await after.run("Fix times().")).report.task, after.questions.length]).toEqual(["verified", 1]);
  });

  test("a part of the tests that passes does not hide the check's failure", async () => {
    const script = [call(...wrong), call("run_command", { command: "node test/other.test.js" })];
    const files = { ...AREA, "test/other.test.js": "" };
    const w = diskWorld({ files, script, settings: ASKS, answers: ["allow", "allow", "cancel"] });
    expect((await w.run(FIX)).report.task).toBe("failed");
  });

  test("unchecked changes are checked after Continue, but not by a question in between", async () => {
    const w = diskWorld({
      files: AREA,
      script: [call(...right)],
      settings: { maxTurns: 1, ...ASKS, verifyCommand: "npm test" },
      answers: ["allow"],
    });
    expect((await w.run("Change times().")).status).toBe("max_turns");
    expect([(await w.run("What is this?")).report.task, w.commands]).toEqual(["unverified", []]);
    expect((await w.run("Continue.")).report.task).toBe("verified");
  });

  test("one that cannot start is reported once, and costs no request", async () => {
    const w = diskWorld({ files: AREA, script: [recolour], settings: { verifyCommand: "no-such-checker" } });
    expect(await w.run("Make the colour blue.")).toMatchObject({ requests: 2, report: { task: "unverified" } });
    expect(w.ofType("notice").map(({ text }) => text)).toEqual([
      expect.stringMatching(/no-such-checker could not start/),
    ]);
    expect(w.sent()).not.toContain("no-such-checker");
  });

  test("an old failure in other code uses no round, and a new one does", async () => {
    const old = diskWorld({ files: AREA, script: [recolour] });
    expect(await old.run("Make the colour blue.")).toMatchObject({ requests: 2, report: { task: "failed" } });
    expect(old.ofType("notice").at(-1).text).toMatch(/same way as before/);
    const broken = diskWorld({ files: AREA, script: [call(...edit("exports.area", "exports.size", "src/area.js"))] });
    expect((await broken.run("Make the colour blue.")).requests).toBe(3);
  });

  test("a repository's verifyCommand asks once, also on auto", async () => {
    const options = { files: AREA, settings: { verifyCommand: "true" }, repositorySetsCheck: true };
    const w = diskWorld({ ...options, script: [recolour, "Done.", call(...right)], answers: ["allow"] });
    const verdicts = [(await w.run("Make it blue.")).report.task, (await w.run("Fix times().")).report.task];
    expect([verdicts, w.questions.length]).toEqual([["passing", "passing"], 1]);
    const declined = diskWorld({ ...options, script: [recolour] });
    expect([(await declined.run("Make it blue.")).report.task, declined.commands]).toEqual(["unverified", []]);
  });

  test("the card's offer runs it with no request", async () => {
    const w = diskWorld({ files: AREA, settings: ASKS, answers: ["allow"] });
    expect(await w.run("Run npm test", { click: { kind: "check" } })).toMatchObject({
      requests: 0,
      remedy: "continue",
      report: { task: "failed" },
    });
  });
});

describe("a reply that is no answer", () => {
  const run = async (reply, task = "Set the colour to blue.") => {
    const w = diskWorld({ files: AREA, settings: { verifyCommand: "off" }, fallback: reply });
    return (await w.run(task)).requests;
  };

  test.each([
    "It is red. Now I'll change it:",
    "Let me read the file.",
    "I have updated the colour.",
    "では、色を変更します。",
    "色を変更しました。",
    "Сейчас я исправлю цвет.",
    "Я исправил цвет.",
    "It was previously red. I have changed it to blue.",
    "I have changed it. Anything else?",
    "The colour is red, so I will fix it now.",
    "Я исправлю цвет.",
    "色を修正します。",
    'Use this:\n```js\nexports.colour = "blue";\n```\nThat is all it takes.',
  ])("%s goes back twice at most", async (reply) => {
    expect(await run(reply)).toBe(3);
  });

  test.each([
    ["It is blue already, so I changed nothing."],
    ["I have not changed anything: there are two colours. Let me know which."],
    ["Shall I change both?"],
    ["There are two colours. I'll add a third if needed."],
    ["It has been renamed twice.", "colour history"],
    ["It reads a file. It parses it. Let's look at it as a pipeline.", "How does it work?"],
    ["まず、ファイルを読んで色を返します。それを画面に出します。", "どう動きますか？"],
    ["I will change it if you tell me the shade."],
    ["I can't: the file is generated. Run this:\n```sh\nmake colours\n```"],
    ["Я не исправил цвет: файл создаётся скриптом."],
    ["The colour has been changed twice, says the log.", "What is the colour's history?"],
  ])("%s is a real answer", async (reply, task) => {
    expect(await run(reply, task)).toBe(1);
  });

  test("a claim goes back after a command that only read", async () => {
    const script = [call("run_command", { command: "cat src/colour.js" })];
    const w = diskWorld({ files: AREA, settings: { verifyCommand: "off" }, script, fallback: "I have changed it." });
    expect((await w.run("Set the colour to blue.")).requests).toBe(4);
  });
});
