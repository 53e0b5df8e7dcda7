import { Minimatch } from "minimatch";

/** A folder protects all that is in it. Case is ignored, as some file systems ignore it. */
export function protectedBy(globs: readonly string[]): (path: string) => boolean {
  // At any depth, so that a glob also holds in each folder of a multi-root workspace.
  const matchers = globs
    .map((glob) => glob.trim().replace(/^\.?\/|\/$/g, ""))
    .filter(Boolean)
    .flatMap((glob) => [`**/${glob}`, `**/${glob}/**`])
    .map((glob) => new Minimatch(glob, { dot: true, nocase: true }));
  return (path) => matchers.some((matcher) => matcher.match(path));
}
