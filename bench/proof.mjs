// What the proof costs besides its test runs, in a large project with its packages installed.
import { calls } from "../test/rig/scripted-model.mjs";
import { median } from "./rig.mjs";

const [FILES, PACKAGES, FILES_A_PACKAGE, ROUNDS] = [20_000, 500, 40, 3];

/** From the last reply to the task's end. */
async function timeAfterAnswer(vscode) {
  const at = {};
  const api = await vscode.extensions.getExtension("myagent.myagent").activate();
  const listener = api.onEvent(({ type }) => {
    at[type] = performance.now();
  });
  await vscode.commands.executeCommand("myagent.newChat");
  const { report } = await vscode.commands.executeCommand("myagent.runTask", "Raise the level.");
  listener.dispose();
  return { ms: at.end - at.reply, verdict: report.task, grounds: report.grounds.is };
}

export async function proof(rig) {
  for (let n = 0; n < FILES; n++)
    rig.write(`src/folder-${n % 400}/module-${n}.js`, `exports.value = ${n};\n`.repeat(40));
  for (let n = 0; n < PACKAGES * FILES_A_PACKAGE; n++)
    rig.write(`node_modules/package-${n % PACKAGES}/file-${n}.js`, "1;\n");
  // The check takes a few milliseconds, so that all the time is the proof's own.
  rig.write("Makefile", "test:\n\tsh tests/level.sh\n");
  rig.write(".gitignore", "node_modules\n");
  const raise = ["edit_file", { path: "level.txt", old_string: "0", new_string: "1" }];
  const addTest = ["edit_file", { path: "tests/level.sh", old_string: "true", new_string: "grep 1 level.txt" }];
  const timeOf = async (edits, wanted) => {
    rig.write("level.txt", "0\n");
    rig.write("tests/level.sh", "true\n");
    rig.model.queue(calls(edits), "Done.");
    const { ms, verdict, grounds } = await rig.editor.inHost(timeAfterAnswer);
    if (verdict !== wanted) throw new Error(`The task ended ${verdict} (${grounds}), so its time means nothing.`);
    return ms;
  };
  const costs = [];
  for (let round = 0; round < ROUNDS; round++) {
    const without = await timeOf([raise], "passing");
    costs.push((await timeOf([raise, addTest], "verified")) - without);
  }
  const detail = `the median of ${costs.map(Math.round).join(", ")}`;
  return [
    {
      name: "The proof in 20,000 files, and 20,000 installed",
      value: median(costs),
      unit: " ms",
      target: 2000,
      detail,
    },
  ];
}
