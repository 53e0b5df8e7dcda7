import assert from "node:assert/strict";
import { test } from "../rig/host.mjs";

const MULTI_ROOT = { workspace: "multi-root" };

test("with several folders, a path starts with its folder's name", MULTI_ROOT, async ({ files, useTool }) => {
  files.write({ "api/src/a.js": "// server\n", "web/src/a.js": "// client\n" });
  assert.match(await useTool("read_file", { path: "api/src/a.js" }), /server/);
  await useTool("edit_file", { path: "web/src/a.js", old_string: "client", new_string: "browser" });
  assert.equal(files.read("web/src/a.js"), "// browser\n");
  assert.equal(files.read("api/src/a.js"), "// server\n");
});

test("search and list cover every folder", MULTI_ROOT, async ({ files, useTool }) => {
  files.write({ "api/one.js": "// needle\n", "web/two.js": "// needle\n" });
  const found = await useTool("search_files", { pattern: "needle" });
  assert.match(found, /api\/one\.js/);
  assert.match(found, /web\/two\.js/);
  assert.match(await useTool("list_files", { recursive: true }), /one\.js.*two\.js/s);
});

test("a command runs in the folder that it names", MULTI_ROOT, async ({ files, useTool }) => {
  assert.match(await useTool("run_command", { command: "echo hello > here.txt", cwd: "web" }), /Exit code: 0/);
  assert.ok(files.exists("web/here.txt"));
});

test("the folders' common parent is outside the workspace", MULTI_ROOT, async ({ files, useTool }) => {
  files.write({ "between.txt": "private\n" });
  assert.match(await useTool("read_file", { path: "api/../between.txt" }), /^ERROR: Path escapes workspace/);
});

test("with no folder open, the user is told to open one", { workspace: "none" }, async ({ model, runTask }) => {
  const { status, answer } = await runTask();
  assert.equal(status, "error");
  assert.match(answer, /open a folder/i);
  assert.equal(model.requests.length, 0);
});
