import type { LineRange } from "../log/events";
import type { Place } from "./workspace";

export interface ChangedLines {
  path: string;
  /** In the file as it is on disk. */
  ranges: LineRange[];
}

/** A git command without the flags that only shape its output. `files`: all that it tracks. `everything`: all that it ever did. */
export interface GitQuery {
  command: "diff" | "log" | "show" | "files" | "everything";
  args: string[];
}

export interface Git {
  /** One outside the workspace has an empty `path`. Throws, with the reason, where git cannot tell. */
  filesShownBy(query: GitQuery, cwd: Place): Promise<Place[]>;
  /** Whether the repository's own config has `git diff` start a program. */
  namesDiffProgram(cwd: Place): Promise<boolean>;
  /** What differs from the last commit. Empty where there is none, git is slow, or too many files differ to tell anything. */
  changedLines(): Promise<ChangedLines[]>;
  /** Undefined where there is no repository, or git is slow. `changed` are workspace paths. */
  status(folder: Place): Promise<{ branch: string; changed: string[] } | undefined>;
  /** What is not committed, as a diff without the protected files. Throws, with the reason, where there is no repository. */
  uncommitted(isProtected: (place: Place) => boolean): Promise<string>;
}
