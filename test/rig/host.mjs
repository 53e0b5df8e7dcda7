// Declares the tests of test/host/*.test.mjs, which run inside the extension host:
//
//   test("reads a file", async ({ files, useTool }) => { ... });
//   test("finds both folders", { workspace: "multi-root" }, async ({ vscode, model, runTask }) => { ... });
//
// A test gets `vscode`, `command` and the helpers of stage.mjs. VS Code refuses to show a modal dialog during such a
// run, so tests that answer one belong in test/browser.
import fs from "node:fs";
import { WORKSPACES } from "./workspaces.mjs";

const FOLDER = new URL("../host/", import.meta.url);
const tests = [];
let currentFile;

/** `options` may be left out. `workspace` is a key of WORKSPACES, `timeout` is in ms. */
export function test(title, options, body = options) {
  const { workspace = "folder", timeout = 60_000 } = options;
  if (!WORKSPACES[workspace]) throw new Error(`"${title}" asks for an unknown workspace, "${workspace}"`);
  tests.push({ name: `${currentFile}: ${title}`, workspace, timeout, body });
}

/** The tests whose "file: title" holds `filter`. */
export async function loadTests(filter = "") {
  for (const file of fs.readdirSync(FOLDER).sort()) {
    if (!file.endsWith(".test.mjs")) continue;
    currentFile = file.replace(".test.mjs", "");
    await import(new URL(file, FOLDER));
  }
  return tests.filter(({ name }) => name.toLowerCase().includes(filter.toLowerCase()));
}
