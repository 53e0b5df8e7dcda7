// The real test runners, each where it is installed. Jest is installed here, into the cache.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import { cacheFolder, projectRoot } from "../../../../scripts/lib/paths.mjs";
import { findProgram, npm } from "../../../../scripts/lib/programs.mjs";
import { readTestResults } from "../../../../src/core/text/test-results";
import { diskWorld } from "../../disk-world.mjs";
import { calls } from "../../world.mjs";

vi.setConfig({ testTimeout: 240_000 });

const edit = (file, old_string, new_string) => ["edit_file", { path: file, old_string, new_string }];
const script = (command) => JSON.stringify({ scripts: { test: command } });
const ADD = "exports.add = (a, b) => a - b;\n";
const suite = (head) =>
  `${head}\nconst { add } = require("./add.cjs");\ndescribe("sums", () => {\n  it("adds", () => { if (add(2, 3) !== 5) throw new Error("WRONG"); });\n  it("zero", () => {});\n  it.skip("later", () => {});\n});\n`;
const NODE_TEST = suite('const { describe, it } = require("node:test");');
const PYTHON = "def add(a, b):\n    return a - b\n";
const UNITTEST =
  "import unittest\nfrom add import add\n\nclass Sums(unittest.TestCase):\n    def test_adds(self):\n        self.assertEqual(add(2, 3), 5, 'WRONG')\n    def test_zero(self):\n        pass\n    @unittest.skip('later')\n    def test_later(self):\n        pass\n";
const RUST =
  'pub fn add(a: i32, b: i32) -> i32 {\n    a - b\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(super::add(2, 3), 5, "WRONG");\n    }\n    #[test]\n    fn zero() {}\n    #[test]\n    #[ignore]\n    fn later() {}\n}\n';
const CRATE = {
  "Cargo.toml": '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n',
  ".gitignore": "target\n",
  "src/lib.rs": RUST,
};

function jestModules() {
  const folder = path.join(cacheFolder, "jest-30");
  if (!fs.existsSync(path.join(folder, "node_modules/.bin/jest")))
    npm(["install", "--prefix", folder, "jest@30"], { quiet: true });
  return path.join(folder, "node_modules");
}

function worldOf(files, edits, modules) {
  const w = diskWorld({ files, script: [calls(...edits)] });
  if (modules) fs.symlinkSync(modules(), w.disk.path("node_modules"));
  return w;
}

const RUNNERS = {
  "node:test, TAP": {
    source: "add.cjs",
    name: "sums > adds",
    files: { "package.json": script("node --test --test-reporter=tap"), "add.cjs": ADD, "a.test.js": NODE_TEST },
  },
  "node:test, spec": {
    source: "add.cjs",
    name: "adds",
    files: { "package.json": script("node --test --test-reporter=spec"), "add.cjs": ADD, "a.test.js": NODE_TEST },
  },
  vitest: {
    source: "add.cjs",
    name: "a.test.js > sums adds",
    modules: () => path.join(projectRoot, "node_modules"),
    files: { "package.json": script("vitest --globals --no-cache"), "add.cjs": ADD, "a.test.js": suite("") },
  },
  jest: {
    source: "add.cjs",
    name: "a.test.js > sums adds",
    modules: jestModules,
    files: { "package.json": script("jest"), "add.cjs": ADD, "a.test.js": suite("") },
  },
  "jest, watching": {
    source: "add.cjs",
    name: "a.test.js > sums adds",
    modules: jestModules,
    files: {
      "package.json": script("jest --watchAll"),
      ".npmrc": "loglevel=silent\n",
      "add.cjs": ADD,
      "a.test.js": suite(""),
    },
  },
  pytest: {
    program: "pytest",
    source: "add.py",
    name: "test_a.Sums.test_adds",
    files: { "pytest.ini": "", "add.py": PYTHON, "test_a.py": UNITTEST },
  },
  unittest: {
    program: "python3",
    source: "add.py",
    name: "test_a.Sums.test_adds",
    files: { "add.py": PYTHON, "test_a.py": UNITTEST },
  },
  go: {
    program: "go",
    source: "add.go",
    name: "TestSums/adds",
    files: {
      "go.mod": "module sums\n\ngo 1.18\n",
      "add.go": "package sums\n\nfunc Add(a, b int) int { return a - b }\n",
      "add_test.go":
        'package sums\n\nimport "testing"\n\nfunc TestSums(t *testing.T) {\n\tt.Run("adds", func(t *testing.T) {\n\t\tif Add(2, 3) != 5 {\n\t\t\tt.Error("WRONG")\n\t\t}\n\t})\n\tt.Run("zero", func(t *testing.T) { t.Log("CHATTER") })\n}\n\nfunc TestLater(t *testing.T) { t.Skip() }\n',
    },
  },
  cargo: { program: "cargo", source: "src/lib.rs", name: "tests::adds", files: CRATE },
};

for (const [runner, { program = "node", source, name, files, modules }] of Object.entries(RUNNERS))
  test.runIf(findProgram(program))(`${runner}: results are read by test, and name the proof`, async () => {
    const w = worldOf(files, [edit(source, "a - b", "a + b")], modules);
    const { report } = await w.run("The tests fail. Fix the code.");
    expect(w.ofType("check").map(({ tests }) => tests)).toMatchObject([
      { passed: 1, skipped: 1, failed: [name] },
      { passed: 2, skipped: 1, failed: [] },
    ]);
    expect([report.task, report.grounds.tests]).toEqual(["verified", [name]]);
    expect(w.sent(0)).toContain("WRONG");
    expect(w.ofType("check")[0].failure).not.toMatch(/CHATTER|myagent-run/);
  });

describe("no test ran", () => {
  test.each(
    [
      [
        "all are skipped",
        "node",
        { "package.json": script("node --test"), "a.test.js": NODE_TEST.replaceAll("it(", "it.skip(") },
      ],
      ["pytest finds none", "pytest", { "pytest.ini": "" }],
      ["Go finds none", "go", { "go.mod": "module a\n", "a.go": "package a\n" }],
    ].filter(([, program]) => findProgram(program)),
  )("%s", async (_, __, files) => {
    const w = worldOf({ ...files, "add.cjs": ADD, "notes.md": "a\n" }, [edit("notes.md", "a", "b")]);
    expect(await w.run("Change the notes.")).toMatchObject({
      requests: 2,
      report: { task: "unverified", grounds: { is: "noTests" } },
    });
  });
});

test.runIf(findProgram("cargo"))("a Rust test that is weakened in its source file is a bent check", async () => {
  const w = worldOf(CRATE, [edit("src/lib.rs", "5,", "-1,"), edit("src/lib.rs", "a - b", "(a - b)")]);
  expect((await w.run("The tests fail. Fix the code.")).report.grounds).toEqual({ is: "bent", paths: ["src/lib.rs"] });
});

test.runIf(findProgram("python3"))("a package that is installed as editable is imported from the copy", async () => {
  const w = worldOf(
    {
      ".gitignore": ".venv\n",
      "src/add.py": PYTHON,
      "tests/test_a.py": "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n",
    },
    [edit("src/add.py", "a - b", "a + b"), ["write_file", { path: "tests/test_b.py", content: UNITTEST }]],
  );
  execFileSync("python3", ["-m", "venv", "--without-pip", w.disk.path(".venv")]);
  const [version] = fs.readdirSync(w.disk.path(".venv/lib"));
  w.disk.write({ [`.venv/lib/${version}/site-packages/add.pth`]: `${w.disk.path("src")}\n` });
  expect((await w.run("Change add.")).report.grounds).toEqual({ is: "proven", tests: ["test_b.Sums.test_adds"] });
});

test.each([
  [
    "  3 passing (4ms)\n  1 pending\n  1 failing\n\n  1) sums\n       adds:\n     Error: WRONG\n",
    { passed: 3, skipped: 1, failed: ["sums adds"] },
  ],
  [
    "  Failed Shop.Adds [3 ms]\nFailed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3",
    { passed: 2, failed: ["Shop.Adds"] },
  ],
  ["FAILED t.py::test_a - no\n1 failed, 2 passed in 0.03s\n", { passed: 2, failed: ["t.py::test_a"] }],
  ["FAIL\tshop [build failed]\n", { failed: ["shop"], isBroken: true }],
])("totals in plain output: %j", (output, wanted) => {
  expect(readTestResults(output, [], "/p/")).toMatchObject(wanted);
});

test("output of no known runner has no results", () => {
  expect(readTestResults("ok\nAll 3 checks passed.\n", [], "/p/")).toBeUndefined();
});
