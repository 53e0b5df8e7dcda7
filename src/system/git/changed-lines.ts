/** Asks git which lines of a workspace folder differ from the last commit. */
import type { ChangedLines } from "../../core/ports/git";
import { askGit, repositoryAround } from "./run";

/** The first request waits for the answer. */
const GIT_MS = 1000;
/** More than this is a merge or a reformatting, and says nothing of where the work is. */
const MAX_FILES = 20;
const DIFF = ["diff", "--unified=0", "--relative", "--no-prefix", "--no-renames", "--no-color"];
const WITHOUT_HELPERS = ["--no-ext-diff", "--no-textconv", "--ignore-submodules"];

export async function changedLinesIn({ real, prefix }: { real: string; prefix: string }): Promise<ChangedLines[]> {
  if (!repositoryAround(real)) return [];
  const [diff, untracked = ""] = await Promise.all([
    askGit(real, ["-c", "core.quotePath=false", ...DIFF, ...WITHOUT_HELPERS, "HEAD", "--", "."], GIT_MS),
    askGit(real, ["ls-files", "-z", "--others", "--exclude-standard"], GIT_MS),
  ]);
  if (diff === undefined) return [];
  const edited = diff.split(/^diff --git /m).flatMap((section) => {
    const path = /^\+\+\+ ([^\t\n]+)/m.exec(section)?.[1];
    const ranges = [...section.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)].map(([, first, count = 1]) => ({
      first: Number(first),
      // Where lines were only removed, the one before them stands for the change.
      last: Number(first) + Math.max(0, Number(count) - 1),
    }));
    return path && path !== "/dev/null" ? { path, ranges } : [];
  });
  const added = untracked
    .split("\0")
    .filter(Boolean)
    .map((path) => ({ path, ranges: [{ first: 1, last: Number.POSITIVE_INFINITY }] }));
  // Untracked files are often a tool's droppings, and then the edits still tell.
  const all = [...edited, ...(edited.length + added.length <= MAX_FILES ? added : [])];
  if (all.length > MAX_FILES) return [];
  return all.map(({ path, ranges }) => ({ path: prefix ? `${prefix}/${path}` : path, ranges }));
}
