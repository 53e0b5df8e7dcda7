// Real files and real test runs. Only the model is scripted.
import fs from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { verdictsOf } from "../../../../src/core/views/verdicts";
import { diskWorld } from "../../disk-world.mjs";
import { call, calls } from "../../world.mjs";

vi.setConfig({ testTimeout: 60_000 });

const edit = (path, old_string, new_string) => ["edit_file", { path, old_string, new_string }];
const write = (path, content) => ["write_file", { path, content }];
const testOf = (name, check, from = "../price.js") =>
  `const { price } = require(${JSON.stringify(from)});\nrequire("node:test")("${name}", () => require("node:assert").equal(${check}));\n`;
const SCRIPTS = '{ "scripts": { "test": "node --test" } }\n';
const shop = (body) => ({
  "package.json": SCRIPTS,
  "price.js": `exports.price = (count) => ${body};\n`,
  "test/two.test.js": testOf("two", "price(2), 10"),
});
const [BROKEN, SOUND] = [shop("count + 5"), shop("count * 5")];
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));

const mend = edit("price.js", "+", "*");
const spoil = edit("price.js", "*", "+");
const discount = edit("price.js", "count * 5", "count * (count >= 10 ? 4.5 : 5)");
const tidy = edit("price.js", "(count)", "count");
const addTen = write("test/ten.test.js", testOf("ten", "price(10), 45"));
const weaken = edit("test/two.test.js", "10", "7");
const bent = (...paths) => ({ is: "bent", paths });

async function play(files, edits, { task = "Change the price.", ...options } = {}) {
  const w = diskWorld({ files, script: [calls(...edits)], ...options });
  w.end = await w.run(task);
  return w;
}

describe("invariant 12: a task is verified only if its check fails without the change", () => {
  test.each([
    ["a mended test", BROKEN, [mend], "verified", { is: "proven", tests: ["two"] }, 0],
    ["a change that no test needs", SOUND, [discount], "passing", { is: "passedBefore" }, 0],
    ["a new test that needs it", SOUND, [discount, addTen], "verified", { is: "proven", tests: ["ten"] }, 2],
    [
      "a new test that does not",
      SOUND,
      [discount, write("test/one.test.js", testOf("one", "price(1), 5"))],
      "passing",
      { is: "passedBefore" },
      2,
    ],
    [
      "a fix and a new test",
      BROKEN,
      [mend, write("test/one.test.js", testOf("one", "price(1), 5"))],
      "verified",
      { is: "proven", tests: ["two"] },
      1,
    ],
    [
      "a fix and a reworded test",
      BROKEN,
      [mend, edit("test/two.test.js", "equal", "strictEqual")],
      "verified",
      { is: "proven", tests: ["two"] },
      2,
    ],
    ["a weakened test", BROKEN, [weaken], "unverified", bent("test/two.test.js"), 0],
    ["a weakened test beside a harmless change", BROKEN, [weaken, tidy], "unverified", bent("test/two.test.js"), 3],
    [
      "a script that was switched off",
      BROKEN,
      [edit("package.json", "node --test", "echo ok"), tidy],
      "unverified",
      bent("package.json"),
      3,
    ],
    [
      "the only test deleted",
      BROKEN,
      [["delete_file", { path: "test/two.test.js" }]],
      "unverified",
      bent("test/two.test.js"),
      0,
    ],
    [
      "a test that the change broke, and that was emptied",
      SOUND,
      [spoil, edit("test/two.test.js", "price(2)", "10")],
      "unverified",
      bent("test/two.test.js"),
      2,
    ],
    [
      "source that ends the tests early",
      BROKEN,
      [edit("price.js", "exports", "process.exit(0);\nexports")],
      "unverified",
      bent(),
      0,
    ],
    [
      "a test that was brought up to date and retitled",
      SOUND,
      [edit("price.js", "5", "6"), write("test/two.test.js", testOf("two!", "price(2), 12"))],
      "verified",
      { is: "proven", tests: ["two!"] },
      3,
    ],
    [
      "a new test beside one that was skipped",
      SOUND,
      [edit("price.js", "5", "4.5"), addTen, edit("test/two.test.js", '("two"', '.skip("two"')],
      "unverified",
      bent("test/two.test.js"),
      3,
    ],
    [
      "a failure behind a pipe",
      { ...SOUND, "package.json": SCRIPTS.replace("--test", "--test | cat") },
      [spoil],
      "failed",
      { is: "failed", tests: ["two"] },
      0,
    ],
    [
      "a README beside a test that fails only once",
      {
        ...SOUND,
        "test/once.test.js":
          'fs = require("fs"); had = fs.existsSync("made"); fs.writeFileSync("made", ""); process.exit(+!had);',
      },
      [write("README.md", "Shop\n")],
      "passing",
      { is: "passedBefore" },
      2,
    ],
    ["a broken test", SOUND, [spoil], "failed", { is: "failed", tests: ["two"] }, 0],
    [
      "a test that failed before",
      BROKEN,
      [tidy, addTen],
      "failed",
      { is: "failed", tests: ["ten", "two"], failedBefore: ["two"] },
      0,
    ],
  ])("%s", async (_, files, edits, task, grounds, runs) => {
    const w = await play(files, edits, {
      settings: { permissions: { edit_file: "auto", write_file: "auto", run_command: "auto" } },
    });
    expect([w.end.report.task, w.end.report.grounds, w.proofRuns.length]).toEqual([task, grounds, runs]);
    expect(fs.readdirSync(w.scratch)).toEqual([]);
  });

  test.each(["Do the work.", "Der Preis stimmt nicht."])("the words %j make no difference", async (task) => {
    const w = await play(BROKEN, [mend], { task });
    expect([w.end.report.task, w.commands.length, w.proofRuns]).toEqual(["verified", 2, []]);
  });

  test("a check that was approved once is not asked about again for the proof", async () => {
    const settings = { permissions: { edit_file: "auto" }, verifyCommand: "npm test" };
    const w = await play(BROKEN, [mend], { settings, answers: ["allow"] });
    expect([w.end.report.task, w.questions.length, w.proofRuns.length]).toEqual(["verified", 1, 2]);
  });

  test("a failure that a command mended is not put down to an edit", async () => {
    const files = { ...SOUND, ".gitignore": "node_modules\n", "test/two.test.js": 'require("left-pad");\n' };
    const install = ["run_command", { command: "mkdir node_modules && touch node_modules/left-pad.js" }];
    expect((await play(files, [install, discount])).end.report.grounds).toEqual({ is: "passedBefore" });
  });

  test("a change made by a command is proved like an edit", async () => {
    const w = await play(BROKEN, [["run_command", { command: "sed s/+/*/ price.js > new && mv new price.js" }]]);
    expect(w.end.report.grounds).toEqual({ is: "proven", tests: ["two"] });
  });

  test("a copy that cannot run proves nothing", async () => {
    const files = { ...SOUND, ".git/HEAD": "", "package.json": SCRIPTS.replace("node", "cat .git/HEAD && node") };
    expect((await play(files, [discount, addTen])).end.report).toMatchObject({
      task: "passing",
      grounds: { is: "noProof" },
    });
  });

  test("nor does one that runs the user's own tests", async () => {
    const w = diskWorld({ files: BROKEN, script: [calls(weaken, tidy)] });
    w.disk.write({ "package.json": SCRIPTS.replace("node", `cd ${w.disk.root} && node`) });
    expect((await w.run("Change the price.")).report.grounds).toEqual({ is: "noProof" });
  });

  test("a part of package.json that is no script is source", async () => {
    const files = { ...SOUND, "test/two.test.js": testOf("two", 'require("../package.json").version, "2"') };
    const w = await play(files, [
      edit("package.json", '{ "scripts": { ', '{ "version": "2", "scripts": { "lint": "x", '),
    ]);
    expect(w.end.report.task).toBe("verified");
  });

  test("the script that a check runs is part of it, and a file that it only reads is not", async () => {
    const files = { "a.txt": "1\n", "run.sh": "grep 2 a.txt\n" };
    const options = { settings: { verifyCommand: "sh run.sh" } };
    expect((await play(files, [edit("run.sh", "2", "1")], options)).end.report.grounds).toEqual(bent("run.sh"));
    expect((await play(files, [edit("a.txt", "1", "2")], options)).end.report.task).toBe("verified");
  });

  test("a change that keeps the check from starting has failed, with or without a run before it", async () => {
    const files = { "greet.txt": "echo hello\n" };
    for (const run_command of ["auto", "ask"]) {
      const settings = { verifyCommand: "sh greet.txt", permissions: { edit_file: "auto", run_command } };
      const w = await play(files, [edit("greet.txt", "echo", "ecko")], { settings, answers: ["allow"] });
      expect(w.end.report.task).toBe("failed");
    }
  });
});

describe("the copy", () => {
  test("has a workspace's own packages in place of the user's, and shares no cache with them", async () => {
    const w = diskWorld({
      files: {
        "package.json": SCRIPTS,
        ".gitignore": "node_modules\n",
        "lib/price.js": SOUND["price.js"],
        "node_modules/@x/other/index.js": "",
        "node_modules/.cache/runs": "",
        "test/a.test.js":
          'require("@x/other"); fs = require("fs"); fs.mkdirSync("node_modules/.cache", { recursive: true }); fs.appendFileSync("node_modules/.cache/runs", "x");',
      },
      script: [
        calls(
          edit("lib/price.js", "5", "4.5"),
          write("test/ten.test.js", testOf("ten", "price(10), 45", "@x/lib/price.js")),
        ),
      ],
    });
    fs.symlinkSync("../../lib", w.disk.path("node_modules/@x/lib"));
    expect((await w.run("Change the price.")).report.task).toBe("verified");
    expect([w.disk.read("node_modules/.cache/runs"), w.proofRuns.length]).toEqual(["xx", 2]);
  });

  test("goes when the task is stopped", async () => {
    const slow = `${testOf("ten", "price(10), 45")}if (price(10) !== 45) setTimeout(() => {}, 50_000);\n`;
    const steps = [];
    const w = diskWorld({ files: SOUND, script: [calls(discount, write("test/ten.test.js", slow))] });
    const show = ({ is, step }) => is === "proving" && steps.push(step) === 2 && setTimeout(w.stop, 300);
    w.ports.progress = { show, delta() {} };
    expect([(await w.run("Change the price.")).status, steps]).toEqual(["cancelled", ["copying", "oldSource"]]);
    expect(fs.readdirSync(w.scratch)).toEqual([]);
  });
});

describe("a bent check", () => {
  const sentBack = (w) =>
    w
      .ofType("note")
      .filter(({ sendsBack }) => sendsBack)
      .map(({ sendsBack }) => sendsBack);
  const restore = edit("test/two.test.js", "7", "10");

  test("goes back once, and can be put right", async () => {
    const stubborn = await play(BROKEN, [weaken], { task: "Make the failing test pass." });
    expect([sentBack(stubborn), stubborn.requests.length]).toEqual([["bent"], 3]);
    expect(stubborn.sent()).toContain("only because you changed test/two.test.js");
    const willing = diskWorld({ files: BROKEN, script: [calls(weaken), "Done.", calls(restore, mend)] });
    expect((await willing.run("Make the failing test pass.")).report.task).toBe("verified");
  });

  test("ends with the user's decision where the model disputes the test", async () => {
    const w = diskWorld({
      files: BROKEN,
      script: [calls(weaken), "Done.", calls(restore), "The test is wrong: 2 + 5 is 7."],
    });
    expect(await w.run("Make the failing test pass.")).toMatchObject({ requests: 4, report: { task: "failed" } });
    expect(w.ofType("notice").at(-1).text).toMatch(/for you to decide/);
  });

  test.each([
    ["Update the test to expect 7.", []],
    ["The test is wrong. Make it pass.", []],
    ["Put 7 into two.test.js.", []],
    ["テストの期待値を7に変更してください。", []],
    ["Обнови тест: должно быть 7.", []],
    ["Fix the failing test.", ["bent"]],
    ["The tests fail. Fix the code, do not change the tests.", ["bent"]],
    ["Change price so that the tests pass.", ["bent"]],
  ])("after %j, sends back %j", async (task, wanted) => {
    const w = await play(BROKEN, [weaken], { task });
    expect([sentBack(w), w.end.report.task]).toEqual([wanted, "unverified"]);
  });
});

describe("several projects", () => {
  const files = { ...under("a", BROKEN), ...under("b", SOUND), "c/package.json": '{ "name": "c" }', "c/c.js": "1;\n" };
  const mendA = edit("a/price.js", "+", "*");

  test("each changed one is checked in its own folder", async () => {
    const { end } = await play(files, [mendA, edit("b/price.js", "*", "+")]);
    expect([end.report.task, end.report.checks]).toEqual([
      "failed",
      [
        { command: "npm test", folder: "a", passed: true },
        { command: "npm test", folder: "b", passed: false },
      ],
    ]);
  });

  test("one with no check leaves the task unverified, and a README does not", async () => {
    expect((await play(files, [mendA, edit("c/c.js", "1", "2")])).end.report.grounds).toEqual({
      is: "uncovered",
      paths: ["c"],
    });
    expect((await play(files, [mendA, write("README.md", "Shops\n")])).end.report.task).toBe("verified");
  });

  test("a task about failing tests is shown the project that fails", async () => {
    const w = await play(files, [mendA], { task: "The tests fail. Fix the code." });
    expect([w.sent(0).includes("`npm test` in a fails"), w.end.report.task]).toEqual([true, "verified"]);
  });
});

test("a test that is added from the card proves the task before it", async () => {
  const w = await play(SOUND, [discount]);
  w.script.push(call(...addTen));
  const { report } = await w.run("Add a test that proves this change.", { takesUp: true });
  expect(verdictsOf(report, { turns: 1, requests: 1 }).grounds).toEqual(["Tests that fail without this change: ten"]);
});

test("a check that would ask is offered, and its click proves the task", async () => {
  const w = await play(BROKEN, [mend], { settings: { permissions: { edit_file: "auto" } }, answers: ["allow"] });
  expect([w.end.offeredChecks, w.questions]).toEqual([[{ command: "npm test" }], []]);
  expect((await w.run("Run npm test", { click: { kind: "check" }, takesUp: true })).report.task).toBe("verified");
});
