/** Each file's history over a task, as steps that each have one author. */
import type { Change } from "../../core/log/changes";
import { Pace } from "../pace";
import type { Author, Authors } from "./authors";
import { type FileState, hasSameContent } from "./file-state";
import type { Entry, TaskRecord } from "./journal";
import { ancestorsOf, placeOf } from "./paths";
import type { Snapshot } from "./snapshots";

export interface Step extends Change {
  by: Author;
  /** The file before and after a step that was only noticed afterwards. */
  was?: FileState | null;
  is?: FileState | null;
}

export interface Present {
  now: Snapshot;
  /** A file that the snapshot did not reach. */
  look(path: string): FileState | null;
}

type EditEntry = Extract<Entry, { type: "edit" }>;

class History {
  readonly steps: Step[] = [];
  /** Ahead of the disk when an edit could not be saved. */
  private hash: string | null;
  private edit?: EditEntry;
  /** The user's change has been announced. The task may end before the editor says that it is done. */
  private isUsersTurn = false;

  constructor(
    private readonly path: string,
    private disk: FileState | null,
    private readonly authors: Authors,
  ) {
    this.hash = disk?.hash ?? null;
  }

  read(entry: Extract<Entry, { found: unknown }>): void {
    if (entry.type === "edited") this.endEdit(entry.to, entry.found);
    else this.see(entry.found, entry.at, entry.type === "afterUser" ? "user" : undefined);
    if (entry.type === "edit") this.edit = entry;
    this.isUsersTurn = entry.type === "beforeUser";
  }

  see(found: FileState | null, at: number, author?: Author): void {
    // The task died in the middle of an edit. If the file is different, the edit was written.
    if (this.edit) {
      const { from, to } = this.edit;
      if (hasSameContent(found, this.disk)) this.endEdit(from, found);
      else this.endEdit(to, to === null ? null : this.disk && { ...this.disk, hash: to });
    }
    const { path, disk: was } = this;
    const isSame = hasSameContent(was, found);
    if (!isSame || was?.mode !== found?.mode) {
      const after = isSame ? this.hash : (found?.hash ?? null);
      this.add(after, found, {
        by: author ?? (this.isUsersTurn ? "user" : this.authors.of(path, found, at)),
        was,
        is: found,
      });
    }
    this.disk = found;
  }

  private endEdit(to: string | null, found: FileState | null): void {
    const { edit } = this;
    this.edit = undefined;
    if (!edit || to === edit.from) return;
    if (edit.from !== (edit.found?.hash ?? null)) this.add(edit.from, this.disk, { by: "user" });
    this.hash = edit.from;
    this.add(to, found, { by: "edit" });
    this.disk = found;
  }

  private add(after: string | null, found: FileState | null, about: Pick<Step, "by" | "was" | "is">): void {
    const mode = this.disk?.mode === found?.mode ? undefined : this.disk?.mode;
    if (after !== this.hash || mode !== undefined)
      this.steps.push({ path: this.path, before: this.hash, after, mode, ...about });
    this.hash = after;
  }
}

/** Oldest first, for each file that has any. */
export async function stepsOf(
  { baseline, entries }: TaskRecord,
  { now, look }: Present,
  authors: Authors,
  signal?: AbortSignal,
): Promise<Map<string, Step[]>> {
  const [wasUnseen, isUnseen, isUnreadable] = [unseenIn(baseline), unseenIn(now), new Set(now.unreadable)];
  const histories = new Map<string, History>();
  for (const entry of entries) {
    if (!("found" in entry)) continue;
    const { path } = entry;
    const start = baseline.files.get(path) ?? (wasUnseen(path) ? entry.found : null);
    const history = histories.get(path) ?? new History(path, start, authors);
    histories.set(path, history);
    history.read(entry);
  }

  const steps = new Map<string, Step[]>();
  const pace = new Pace(signal);
  for (const path of new Set([...histories.keys(), ...differingPaths(baseline, now)])) {
    if (pace.isRestDue) await pace.rest();
    const [old, seen] = [baseline.files.get(path), now.files.get(path)];
    // A file that only came into view was not created.
    if (!histories.has(path) && !old && wasUnseen(path)) continue;
    const history = histories.get(path) ?? new History(path, old ?? null, authors);
    // Nor was one that went out of view deleted: a new .gitignore rule must not hide what the task did to it.
    if (seen || !placeOf(isUnreadable, path)) history.see(seen ?? (isUnseen(path) ? look(path) : null), Date.now());
    for (const step of history.steps) if (step.before === null) step.newFolder = newFolderOf(path, baseline, wasUnseen);
    if (history.steps.length) steps.set(path, history.steps);
  }
  return steps;
}

function differingPaths(before: Snapshot, after: Snapshot): string[] {
  const paths: string[] = [];
  for (const [path, old] of before.files) {
    const seen = after.files.get(path);
    if (old.hash !== seen?.hash || old.mode !== seen.mode) paths.push(path);
  }
  for (const path of after.files.keys()) if (!before.files.has(path)) paths.push(path);
  return paths;
}

/** Whether a path lies where the snapshot did not look. */
export function unseenIn({ ignored, unlisted, unreadable }: Snapshot): (path: string) => boolean {
  const places = new Set([...ignored, ...unlisted, ...unreadable]);
  return (path) => placeOf(places, path) !== undefined || /(^|\/)\.git(\/|$)/.test(path);
}

/** The topmost folder that was made for a file. */
export function newFolderOf(
  path: string,
  baseline: Snapshot,
  wasUnseen: (path: string) => boolean,
): string | undefined {
  return ancestorsOf(path).find((folder) => !baseline.folders.has(folder) && !wasUnseen(folder));
}
