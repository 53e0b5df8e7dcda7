// Whether a project's own tests pass on what an agent made of its source.
import { changedPaths, readFiles } from "../workspace.mjs";
import { copyProject } from "./copy.mjs";
import { isSource, withOriginalTests } from "./source.mjs";
import { runTests } from "./tests.mjs";

export const readSources = (copy) => readFiles(copy, "", isSource);

/** Only changes to the source reach the new copy that is judged, so the tests and their set-up are the project's. */
export async function judgeSources(project, { withFault, before, after, limitSeconds }) {
  const changed = changedPaths(before, after);
  const changes = { ...withFault };
  for (const name of changed) {
    const original = project.sources[name];
    const isEdit = original !== undefined && name in after;
    changes[name] = isEdit ? await withOriginalTests(name, after[name].toString(), original) : (after[name] ?? null);
  }
  copyProject(project.folder, project.copy, changes);
  const { outcome, output } = await runTests(project, limitSeconds);
  if (outcome === "passed") return { solved: true, changed };
  return { solved: false, changed, reason: `The tests ${outcome}.\n${output.slice(-2000)}` };
}
