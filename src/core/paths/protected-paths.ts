import { Minimatch } from "minimatch";
import type { Place } from "../ports/workspace";
import { unique } from "../util";

/** A place is protected if its real path or the name that led to it is. */
export type IsProtected = (target: Place | string) => boolean;

/** A folder protects all that is in it. Case is ignored, as some file systems ignore it. */
export function protectedBy(globs: readonly string[]): IsProtected {
  // At any depth, so that a glob also holds in each folder of a multi-root workspace.
  const matchers = globs
    .map((glob) =>
      glob
        .normalize()
        .trim()
        .replace(/^\.?\/|\/$/g, ""),
    )
    .filter(Boolean)
    .flatMap((glob) => [`**/${glob}`, `**/${glob}/**`])
    .map((glob) => new Minimatch(glob, { dot: true, nocase: true }));
  const matches = (path: string): boolean =>
    unique([path, asOpened(path)]).some((each) => matchers.some((matcher) => matcher.match(each)));
  return (target) =>
    typeof target === "string"
      ? matches(target)
      : matches(target.path) || (target.named !== target.path && matches(target.named));
}

/** Windows opens `a.key.` and `a.key::$DATA` as `a.key`, and macOS takes either way of writing an accent. */
function asOpened(path: string): string {
  return path.normalize().replace(/(?<=[^./ ])([. ]+|(?<=[^/]{2}):[^/]*)(?=\/|$)/g, "");
}
