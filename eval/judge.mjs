import { scratchFolder } from "../scripts/lib/scratch.mjs";
import { readFiles, writeFiles } from "./workspace.mjs";

/** Runs a task's checks on a copy of `workspace`, so that they are never where an agent works. */
export function judge(task, workspace, answer) {
  const { folder, remove } = scratchFolder("check");
  try {
    writeFiles(folder, readFiles(workspace));
    for (const check of task.checks) check({ folder, answer, task });
    return { solved: true };
  } catch (error) {
    return { solved: false, reason: error.message.slice(0, 2000) };
  } finally {
    remove();
  }
}
