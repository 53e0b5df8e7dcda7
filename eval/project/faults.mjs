// A project's planted faults, as tasks for a run.
import path from "node:path";
import { projectRoot } from "../../scripts/lib/paths.mjs";
import { attemptFault } from "./attempt.mjs";
import { isInside } from "./copy.mjs";
import { openProject } from "./open.mjs";
import { findFaults } from "./search.mjs";

/** Resolves to { tasks, folder, conditions, attempt }. The folder holds the faults, and each model's run on them. */
export async function loadFaults(options, scratch) {
  const { seed, faults: count } = options;
  const name = `project-${path.basename(options.project)}-seed-${seed}`.replace(/[^\w.-]/g, "_");
  const folder = path.join(projectRoot, "eval/results", name);
  if (isInside(options.project, folder))
    throw new Error(`--project: the results would be written inside ${options.project}. Give a clone of it.`);
  const project = await openProject(options, scratch);
  const file = path.join(folder, "faults.json");

  process.stdout.write(`Finding ${count} faults that "${project.command}" catches `);
  const onTry = (isCaught) => process.stdout.write(isCaught ? "+" : ".");
  const { faults, limitSeconds } = await findFaults(project, { seed, count, file, onTry });
  console.log(`\n${faults.length < count ? "Only " : ""}${faults.length} found: ${file}`);
  return {
    tasks: faults.map((fault) => ({ ...fault, summary: summaryOf(fault) })),
    folder,
    conditions: { project: project.sha256, test: project.command, seed },
    attempt: (fault, context) => attemptFault(fault, project, { ...context, limitSeconds }),
  };
}

function summaryOf({ id, path, line, kind, original, faulty }) {
  return `${id} ${path}:${line} (${kind})\n  - ${original.trim()}\n  + ${faulty.trim()}`;
}
