import { Minimatch } from "minimatch";
import type { Place } from "../ports";

/** A place is protected if its real path or the name that led to it is. */
export type IsProtected = (target: Place | string) => boolean;

/** A folder protects all that is in it. Case is ignored, as some file systems ignore it. */
export function protectedBy(globs: readonly string[]): IsProtected {
  // At any depth, so that a glob also holds in each folder of a multi-root workspace.
  const matchers = globs
    .map((glob) => glob.trim().replace(/^\.?\/|\/$/g, ""))
    .filter(Boolean)
    .flatMap((glob) => [`**/${glob}`, `**/${glob}/**`])
    .map((glob) => new Minimatch(glob, { dot: true, nocase: true }));
  const matches = (path: string): boolean => matchers.some((matcher) => matcher.match(path));
  return (target) =>
    typeof target === "string"
      ? matches(target)
      : matches(target.path) || (target.named !== target.path && matches(target.named));
}
