/** Judges whether a check's failure is the task's business. */

import type { CheckEvent } from "../log/events";
import { stemOf } from "../paths/names";
import { referencesIn } from "../paths/references";
import { ProjectFiles } from "../project/project-files";
import { linesOf } from "../text/lines";
import { escapeRegExp } from "../util";
import type { Intent } from "../wording/intent";
import { currentWork, intentOf } from "../wording/intent";
import { termsOf } from "../wording/terms";
import type { CheckContext } from "./context";
import { isOldFailure } from "./failure";
import { baselineOf, editedIn } from "./state";

export type Relevance = "related" | "unrelated" | "unknown";

const IMPORT_STEPS = 4;

/**
 * For a failure that was there before the task changed anything. It is `related` when it speaks of what the task
 * names, and `unrelated` when it lies in code that does not even import the files concerned.
 */
export async function relevanceOf(
  failure: string,
  intent: Intent,
  changed: readonly string[],
  files: ProjectFiles,
): Promise<Relevance> {
  const { names, words } = termsOf(intent);
  const named = (await Promise.all(referencesIn(intent.text).map(({ written }) => files.named(written)))).flat();
  if (intent.aboutFailingTests && !names.length && !named.length) return "related";

  // A failure often gives only a file and a line, and it is that line which names the function.
  const reached = new Set<string>();
  const said = [failure];
  for (const { written, line } of referencesIn(failure)) {
    for (const path of await files.named(written)) {
      reached.add(path);
      if (line) said.push(linesOf((await files.read(path)) ?? "")[line - 1] ?? "");
    }
  }
  const mentions = (pattern: string): boolean => new RegExp(`(?<![A-Za-z])${pattern}`).test(said.join("\n"));
  const subjects = [...names, ...named.map(stemOf)];
  if (
    subjects.some((name) => mentions(`${escapeRegExp(name)}(?![a-z])`)) ||
    words.some((word) => mentions(`${escapeRegExp(word)}\\(`))
  )
    return "related";
  if (!reached.size) return intent.aboutFailingTests ? "related" : "unknown";

  for (let step = 0; step < IMPORT_STEPS; step++) {
    for (const path of [...reached]) for (const imported of await files.importedBy(path)) reached.add(imported);
  }
  if (![...changed, ...named].some((path) => reached.has(path)))
    return intent.aboutFailingTests && !named.length ? "related" : "unrelated";
  return intent.aboutFailingTests ? "related" : "unknown";
}

/** A failure that is new since the task began always counts as related. */
export async function relevanceOfRun(task: CheckContext, run: CheckEvent): Promise<Relevance> {
  const work = currentWork(task.chat.events);
  const before = baselineOf(work, run);
  if (!before || !isOldFailure(run, before)) return "related";
  return relevanceOf(run.failure ?? "", intentOf(task.chat.events), editedIn(work), new ProjectFiles(task));
}
