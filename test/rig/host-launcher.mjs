// Runs the in-host suite: one editor for each kind of workspace that the chosen tests ask for.
import fs from "node:fs";
import path from "node:path";
import { findEditor } from "../../scripts/lib/editor/find.mjs";
import { createProfile } from "../../scripts/lib/editor/profile.mjs";
import { projectRoot } from "../../scripts/lib/paths.mjs";
import { scratchFolder } from "../../scripts/lib/scratch.mjs";
import { withDeadline } from "../../scripts/lib/wait.mjs";
import { loadTests } from "./host.mjs";
import { TEST_ENV } from "./stage.mjs";
import { createWorkspace } from "./workspaces.mjs";

const STARTUP_ALLOWANCE = 120_000;

/** Prints each outcome as it comes, and throws unless every test passed. */
export async function runHostSuite(filter = "") {
  const tests = await loadTests(filter);
  if (tests.length === 0) throw new Error(`No in-host test matches "${filter}".`);
  const editor = await findEditor();
  let passed = 0;
  for (const kind of new Set(tests.map(({ workspace }) => workspace))) {
    console.log(`${editor.name}, workspace: ${kind}`);
    const group = tests.filter(({ workspace }) => workspace === kind);
    const timeout = group.reduce((sum, test) => sum + test.timeout, STARTUP_ALLOWANCE);
    const outcomes = await runWindow(editor, { kind, filter, timeout });
    for (const { name } of group.slice(outcomes.length)) print({ name, ms: 0, failure: "The editor never ran it." });
    passed += outcomes.filter(({ failure }) => !failure).length;
  }
  console.log(`${passed} passed, ${tests.length - passed} failed`);
  if (passed < tests.length) throw new Error("The in-host suite failed.");
}

async function runWindow(editor, { kind, filter, timeout }) {
  const scratch = scratchFolder("host");
  const workspace = createWorkspace(kind, scratch.folder);
  const reportFile = path.join(scratch.folder, "report.jsonl");
  const MYAGENT_HOST_RUN = JSON.stringify({ filter, kind, workspace, reportFile });
  const profile = createProfile({ env: { ...TEST_ENV, MYAGENT_HOST_RUN } });
  const stopFollowing = follow(reportFile);

  const testsPath = path.join(projectRoot, "test/rig/host-entry.cjs");
  const running = editor.runHostTests(profile, { folder: workspace.open, extensionPath: projectRoot, testsPath });
  await withDeadline("The editor", running, timeout).catch((error) => console.error(error.message));

  const outcomes = stopFollowing();
  profile.remove();
  scratch.remove();
  return outcomes;
}

/** Prints outcomes as they are appended to the file. The returned function stops that, and gives them all. */
function follow(file) {
  const outcomes = [];
  const catchUp = () => {
    for (const line of fs.readFileSync(file, "utf8").split("\n").slice(outcomes.length, -1)) {
      outcomes.push(JSON.parse(line));
      print(outcomes.at(-1));
    }
  };
  fs.writeFileSync(file, "");
  const timer = setInterval(catchUp, 100);
  return () => {
    clearInterval(timer);
    catchUp();
    return outcomes;
  };
}

function print({ name, ms, failure }) {
  console.log(`  ${failure ? "FAIL" : "ok  "} ${name} (${ms} ms)`);
  if (failure) console.log(failure.replace(/^/gm, "       "));
}
