// The half of the in-host suite's runner that is inside the editor. host-launcher.mjs is the other.
import fs from "node:fs";
import { remoteControl } from "../../scripts/lib/editor/host.mjs";
import { withDeadline } from "../../scripts/lib/wait.mjs";
import { loadTests } from "./host.mjs";
import { setStage } from "./stage.mjs";

export async function runInHost(vscode, { filter, kind, workspace, reportFile }) {
  const editor = remoteControl(async (fn, ...args) => fn(vscode, ...args));
  for (const test of await loadTests(filter)) {
    if (test.workspace !== kind) continue;
    const start = Date.now();
    const failure = await attempt(test, vscode, editor, workspace);
    // A file, because each editor treats the host's console in its own way.
    fs.appendFileSync(reportFile, `${JSON.stringify({ name: test.name, ms: Date.now() - start, failure })}\n`);
  }
}

async function attempt({ body, timeout }, vscode, editor, workspace) {
  const errors = [];
  let stage;
  try {
    stage = await withDeadline("Setting up", setStage(editor, workspace), 60_000);
    await withDeadline("The test", Promise.resolve(body({ vscode, command: editor.command, ...stage })), timeout);
  } catch (error) {
    errors.push(error);
  }
  if (stage) await withDeadline("Tidying up", stage.strike(), 20_000).catch((error) => errors.push(error));
  return errors.length ? errors.map(describe).join("\n") : undefined;
}

/** The message, and only those stack frames that are in a test. */
function describe(error) {
  const frames = (error?.stack ?? "").split("\n").filter((line) => /^\s+at .*\.test\.mjs/.test(line));
  return [String(error), ...frames].join("\n");
}
