import assert from "node:assert/strict";
import fs from "node:fs";
import { waitFor } from "../../scripts/lib/wait.mjs";
import { test } from "../rig/host.mjs";
import { call } from "../rig/scripted-model.mjs";

test("makes a failing test pass: run, read, edit, run", async ({ model, files, runTask }) => {
  files.write({
    "sum.js": "exports.sum = (a, b) => a - b;\n",
    "check.js": 'require("node:assert").equal(require("./sum.js").sum(2, 3), 5);\n',
  });
  model.queue(
    call("run_command", { command: "node check.js" }),
    call("read_file", { path: "sum.js" }),
    call("edit_file", { path: "sum.js", old_string: "a - b", new_string: "a + b" }),
    call("run_command", { command: "node check.js" }),
    "The test passes.",
  );

  const { status, answer, turns, report } = await runTask("make the failing test pass");

  assert.deepEqual({ status, answer, turns }, { status: "done", answer: "The test passes.", turns: 5 });
  const [failing, source, , passing] = model.requests.at(-1).results;
  assert.match(failing, /Exit code: 1/);
  assert.match(source, /1: exports\.sum/);
  assert.match(passing, /Exit code: 0/);
  assert.equal(files.read("sum.js"), "exports.sum = (a, b) => a + b;\n");
  assert.deepEqual(report.edited, ["sum.js"]);
});

test("Undo takes an edit back", async ({ files, useTool, show, command }) => {
  const path = files.fresh("one\ntwo\n");
  await show(path);
  await useTool("edit_file", { path, old_string: "two", new_string: "three" });
  assert.equal(await show(path), "one\nthree\n");

  // Undo goes to whatever has the focus, and the sidebar may take it while it loads.
  const undo = async () => (await show(path)) !== "one\nthree\n" || void (await command("undo"));
  await waitFor("Undo", undo, { interval: 250 });
  assert.equal(await show(path), "one\ntwo\n");
});

test("search and list leave out what .gitignore names", async ({ files, useTool }) => {
  files.write({
    ".gitignore": "build/\n*.log\n",
    ".github/notes.md": "needle\n",
    "src/kept.js": "// needle\n",
    "build/bundle.js": "// needle\n",
    "debug.log": "needle\n",
  });
  const found = await useTool("search_files", { pattern: "needle" });
  const listed = await useTool("list_files", { recursive: true });
  for (const result of [found, listed]) {
    assert.match(result, /kept\.js/);
    assert.match(result, /notes\.md/);
    assert.doesNotMatch(result, /bundle\.js|debug\.log/);
  }
});

test("paths outside the workspace are refused", async ({ files, useTool }) => {
  files.write({ "../outside/private.txt": "private\n" });
  fs.symlinkSync(files.path("../outside"), files.path("link"), "junction");
  const attempts = [
    ["read_file", { path: "../outside/private.txt" }],
    ["read_file", { path: files.path("../outside/private.txt") }],
    ["read_file", { path: "link/private.txt" }],
    ["list_files", { path: ".." }],
    ["search_files", { pattern: "private", path: "link" }],
    ["write_file", { path: "link/new.txt", content: "x" }],
    ["edit_file", { path: "../outside/private.txt", old_string: "private", new_string: "changed" }],
    ["run_command", { command: "echo hello", cwd: "../outside" }],
  ];
  for (const [name, args] of attempts) assert.match(await useTool(name, args), /^ERROR: Path escapes workspace/);
  assert.deepEqual(fs.readdirSync(files.path("../outside")), ["private.txt"]);
  assert.equal(files.read("../outside/private.txt"), "private\n");
});

test("a dry run sends nothing", async ({ model, configure, runTask }) => {
  await configure({ "myagent.dryRun": true });
  const { status, answer } = await runTask();
  assert.equal(status, "done");
  assert.match(answer, /dry run/i);
  assert.equal(model.requests.length, 0);
});
