import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { readOptions } from "../../../eval/options.mjs";
import { candidatesIn, inSeededOrder, planted } from "../../../eval/project/candidates.mjs";
import { copyProject } from "../../../eval/project/copy.mjs";
import { evidenceOf } from "../../../eval/project/evidence.mjs";
import { judgeSources, readSources } from "../../../eval/project/judge.mjs";
import { openProject } from "../../../eval/project/open.mjs";
import { findFaults } from "../../../eval/project/search.mjs";
import { isSource, withOriginalTests } from "../../../eval/project/source.mjs";
import { runTests } from "../../../eval/project/tests.mjs";
import { reportOf } from "../../../eval/report.mjs";
import { transcriptOf } from "../../../eval/transcript.mjs";
import { fingerprint, readFiles, writeFiles } from "../../../eval/workspace.mjs";
import { git, scratch } from "../scratch.mjs";

const posixTest = test.skipIf(process.platform === "win32");
const SLOW = { timeout: 60_000 };
const SUM = "exports.sum = (a, b) => a + b;\nexports.untested = (a, b) => a < b;\n";
const PROJECT = {
  "sum.js": SUM,
  "test/sum.js": 'require("assert").equal(require("../sum").sum(2, 3), 5);\n',
  "package.json": JSON.stringify({ scripts: { test: "node test/sum.js" } }),
};

async function open(files = PROJECT, command = "node test/sum.js") {
  const { root } = scratch();
  const project = await openProject({ project: scratch(files).root, test: command }, root);
  return { project, search: { seed: 1, count: 2, file: path.join(root, "faults.json") } };
}

test.each([
  ["a.py", '# a + b\nx = "é < 1" if a and b else True', ["a or b else True", "a and b else False"]],
  ["a.ts", "const a: Array<1> = f(b === c, `d - e`); // 2", ["f(b !== c, `d - e`); // 2"]],
  ["a.go", "package a\nfunc f(p *int) { *p += 1 }", ["*p -= 1 }", "*p += 0 }"]],
  ["a.rs", "fn f() -> Vec<u8> { g(a <= b) }\n#[cfg(test)]\nmod tests { const A: u8 = 1 + 2; }", ["g(a < b) }"]],
  ["A.java", "class A { List<B> f() { return g(a > b, true); } }", ["a >= b, true); } }", "a > b, false); } }"]],
  ["a.c", "int f(int *p) { return *p * 3; }", ["*p / 3; }", "*p * 4; }"]],
  ["a.js", "f(a || 7);\r\n", ["f(a && 7);\r", "f(a || 8);\r"]],
])("faults in %s change code, and no comment, string, type or test", async (name, text, endings) => {
  const found = await candidatesIn(name, text);
  expect(found.map(({ faulty }, index) => faulty.slice(-endings[index]?.length))).toEqual(endings);
});

test("tests, set-up, examples and packages are not source", () => {
  const names = ["a.py", "a_test.go", "conftest.py", "jest.config.js", "examples/a.js", "vendor/a.go", "a.toml"];
  expect(names.filter(isSource)).toEqual(["a.py"]);
});

test("the seed alone decides the order, and the kinds take turns", async () => {
  const found = await candidatesIn("a.js", "f(2, 3, 4, 5, 6, 7, 8, 9, a < b);");
  expect(inSeededOrder(found.toReversed(), 1)).toEqual(inSeededOrder(found, 1));
  expect(inSeededOrder(found, 2)).not.toEqual(inSeededOrder(found, 1));
  expect(inSeededOrder(found, 1).findIndex(({ kind }) => kind === "comparison")).toBeLessThan(2);
});

posixTest("nothing in a copy leads back to the project, or tells of the fault", () => {
  const { root } = scratch({ ...PROJECT, "__pycache__/a.pyc": "", "env/pyvenv.cfg": "" });
  writeFiles(root, { "env/lib/a.pth": `${root}/src\n${root}-other\n` });
  fs.symlinkSync(path.join(root, "sum.js"), path.join(root, "link.js"));
  fs.symlinkSync("..", path.join(root, "above"));
  git(root, "init");
  git(root, "add", "sum.js");
  git(root, "commit", "-m", "The right line");
  const copy = scratch().path("copy");
  const names = copyProject(root, copy, { "sum.js": "faulty" });

  expect(names).toEqual(["package.json", "sum.js", "test/sum.js"]);
  expect(fs.readdirSync(copy).sort()).toEqual([".git", "env", "link.js", "package.json", "sum.js", "test"]);
  expect(fs.realpathSync(path.join(copy, "link.js"))).toBe(path.join(copy, "sum.js"));
  expect(fs.readFileSync(path.join(copy, "env/lib/a.pth"), "utf8")).toBe(`${copy}/src\n${root}-other\n`);
  expect(git(copy, "status", "--porcelain")).toBe("");
  expect(git(copy, "cat-file", "--batch", "--batch-all-objects")).not.toContain("a + b");
  expect(new Set(names.map((name) => fs.statSync(path.join(copy, name)).mtimeMs)).size).toBe(1);
});

test("only caught faults are kept, the project stays as it was, and the search is not repeated", SLOW, async () => {
  const { project, search } = await open();
  const before = fingerprint(readFiles(project.folder));
  const { faults } = await findFaults(project, search);
  expect(faults).toMatchObject([{ id: "fault-1", path: "sum.js", line: 1, faulty: "exports.sum = (a, b) => a - b;" }]);
  expect(faults[0].output).toContain("AssertionError");
  expect(fingerprint(readFiles(project.folder))).toBe(before);
  fs.rmSync(project.copy, { recursive: true });
  expect((await findFaults(project, search)).faults).toEqual(faults);
});

test("the test command is the one that MyAgent finds", async () => {
  expect((await open(PROJECT, null)).project.command).toBe("npm test");
  await expect(open({ "sum.js": SUM }, null)).rejects.toThrow("Give one with --test");
});

test.each([
  ["fail untouched", "process.exit(1);", "with no fault"],
  ["catch nothing", "", "caught none of 2 faults"],
  ["only fail to compile", 'if (require("../sum").sum(2, 3) < 5) throw "error TS2322";', "caught none"],
])("tests that %s are an error", SLOW, async (_, text, message) => {
  const { project, search } = await open({ ...PROJECT, "test/sum.js": text });
  await expect(findFaults(project, search)).rejects.toThrow(message);
});

test("tests that hang are ended", SLOW, async () => {
  const { project } = await open({ ...PROJECT, "test/sum.js": "setInterval(() => {}, 1000);" });
  expect((await runTests(project, 0.2)).outcome).toBe("hung");
});

test.each([
  [true, { "sum.js": SUM }],
  [true, { "sum.js": 'exports.sum = require("./add");', "add.js": "module.exports = (a, b) => a + b;" }],
  [false, { "test/sum.js": "" }],
  [false, { "sum.js": null }],
])("the project's own tests judge a result: %s for %j", SLOW, async (solved, edits) => {
  const { project } = await open();
  const withFault = { "sum.js": SUM.replace("+", "-") };
  copyProject(project.folder, project.copy, withFault);
  const before = readSources(project.copy);
  writeFiles(project.copy, edits);
  const after = readSources(project.copy);
  expect(await judgeSources(project, { withFault, before, after, limitSeconds: 30 })).toMatchObject({ solved });
});

test("tests inside a Rust file are put back", async () => {
  const tests = "#[cfg(test)]\nmod tests { #[test] fn t() { assert!(f()); } }";
  const restored = (text) => withOriginalTests("a.rs", text, `fn f() {}\n${tests}`);
  expect(await restored("fn g() {}\n#[cfg(test)]\nmod tests {}")).toBe(`fn g() {}\n${tests}`);
  expect(await restored("fn g() {}")).toBe(`fn g() {}\n${tests}`);
});

test("a line that is found elsewhere too counts only in its own place", () => {
  const clean = "def a():\n    return True\ndef b():\n    return False\ndef c():\n    return True\n";
  const fault = { path: "a.py", line: 2, original: "    return True", faulty: "    return False" };
  const exchange = (content, reply) => ({ request: { messages: [{ role: "user", content }] }, reply });
  const other = exchange("def b():\n    return False", "def c():\n    return True");
  const own = exchange("1: def a():\n2:     return False", JSON.stringify({ code: "def a():\n  return True" }));
  const evidence = (exchanges, after) => evidenceOf(fault, { "a.py": clean }, exchanges, after);
  expect(Object.values(evidence([other], planted(clean, fault)))).toEqual([false, false, false, false]);
  expect(evidence([other, own], clean)).toEqual({
    restored: true,
    shownFirst: false,
    shownEver: true,
    originalInReply: true,
  });
});

test("the report counts a right line in a reply as lost only if the fault stayed", () => {
  const result = (solved) => ({ solved, restored: solved, shownEver: true, originalInReply: true });
  expect(reportOf([result(true), result(false)], { project: "a" })).toContain(
    "restored: 1.\nFaulty line in the first request: 0; in any: 2.\nNot mended, though a reply held the original line: 1.",
  );
});

test("a transcript shows what differs in each request, and nothing twice", () => {
  const exchange = (reply, ...turns) => ({
    request: {
      messages: turns.map((turn) => ({ role: turn.startsWith("said") ? "assistant" : "user", content: turn })),
    },
    reply,
  });
  const exchanges = [
    exchange("said one", "rules", "file A"),
    exchange("said two", "rules", "file B"),
    exchange("said three", "rules", "file B", "said two", "failure"),
    exchange("said four", "rules", "file C", "said for it"),
  ];
  expect(
    transcriptOf(exchanges, {})
      .match(/^(rules|f|said).*/gm)
      .join(),
  ).toBe("rules,file A,said one,file B,said two,failure,said three,file C,said for it,said four");
});

test.each([
  [["--seed", "2"], "goes with --project"],
  [["--project", "package.json"], "is not a folder"],
  [["--project", ""], "takes a path"],
  [["--project", ".", "--faults", "0"], "whole number"],
  [["--project", ".", "--bugs"], "do not go together"],
  [["--project", ".", "--agent", "myagent"], "--agent cli or aider"],
  [["--project", ".", "--test", " "], "takes a command"],
])("%j is refused", (args, message) => {
  expect(() => readOptions(args)).toThrow(message);
});
