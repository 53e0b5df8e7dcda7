/** What a task did to the workspace, as its chat records it. */

/** One step in a file's content, as SHA-256 hashes of snapshots. `null`: there was no file. */
export interface Change {
  path: string;
  before: string | null;
  after: string | null;
  /** Permission bits before the step, for bringing a file back. */
  mode?: number;
  /** The topmost folder that was made for a new file. */
  newFolder?: string;
  /** The file or folder was moved here, and no snapshot holds it. Taking this back moves it back. */
  movedFrom?: string;
  /** It may have come from a place that no snapshot covers, so a revert leaves it. */
  mayBeLastCopy?: boolean;
  /** The file is new, unless it proves to be older than this time: then it was moved here, and a revert leaves it. */
  newUnlessBefore?: number;
  /** It was made while a program of the task ran, so it may also be a save in another editor. */
  isAuthorUnknown?: boolean;
  /** It was replaced by a hard link to another file, which restoring it in place would overwrite too. */
  becameHardLink?: boolean;
}

/** A file's whole change over a task. Line counts are absent for binary files. */
export interface ChangedFile extends Change {
  added?: number;
  removed?: number;
}

/** What the integrity check, and so the revert, could not cover. Each list names 100 paths at most. */
export interface Unchecked {
  ignored: string[];
  /** Past a size limit, or unreadable. */
  tooLarge: string[];
  /** Top-level folders with too many files. */
  unlisted?: string[];
  /** Folders that cannot be opened, and names that are not UTF-8. */
  unreadable?: string[];
  /** Ignored places that are known to have changed. */
  changedIgnored?: string[];
  incomplete?: boolean;
  /** False when the task ran no program that could write, so that all it did is known. */
  ranPrograms: boolean;
}

/** How the workspace differs from how a task found it. */
export interface Survey {
  sideEffects: string[];
  /** Changed during the task, and not by it: by the user in this window, and by other programs. */
  leftAlone?: { user: string[]; others: string[] };
  unchecked: Unchecked;
  files: ChangedFile[];
  /** In a view: how many more there are than `files` lists. */
  moreFiles?: number;
  /** What a revert takes back, oldest first. */
  changes: Change[];
}
