/** Tells from a file's times whether the task can have changed it. */
import type { Folders } from "../files/folders";
import { type FileState, lstat } from "./file-state";
import type { TaskRecord } from "./journal";
import { ancestorsOf, placeOf } from "./paths";

/** `other` is any program that the task did not start, and so also the user's terminal. */
export type Author = "edit" | "program" | "user" | "other";

/** How far a file's time may lie before and after the clock's. A shared or virtual disk may have a clock of its own. */
const SLACK_MS = {
  sameDisk: { before: 25, after: 2 },
  wholeSeconds: { before: 2000, after: 2 },
  otherDisk: { before: 60_000, after: 60_000 },
};

export class Authors {
  /** When the task's programs ran, and its edits were written. */
  private readonly spans: { start: number; end: number }[] = [];
  private readonly usersPlaces = new Map<string, number>();
  private readonly firstProgramAt: number;
  private earlier?: Set<string>;

  /** `isSameDisk`: the workspace is on the disk of our own storage, which goes by this machine's clock. */
  constructor(
    private readonly record: TaskRecord,
    private readonly folders: Folders,
    private readonly isSameDisk: boolean,
  ) {
    for (const entry of record.entries) {
      const last = this.spans.at(-1);
      if (entry.type === "program" || entry.type === "edit")
        this.spans.push({ start: Math.min(entry.at, entry.fileTime ?? entry.at), end: record.endedBy });
      else if (last && (entry.type === "programEnded" || entry.type === "edited")) last.end = entry.at;
      else if (entry.type === "usersPlace" && !this.usersPlaces.has(entry.path))
        this.usersPlaces.set(entry.path, entry.at);
    }
    this.firstProgramAt = record.entries.find(({ type }) => type === "program")?.at ?? Number.POSITIVE_INFINITY;
  }

  get ranPrograms(): boolean {
    return Number.isFinite(this.firstProgramAt);
  }

  /** Of a change that nobody announced, and that was noticed at `seenAt`. */
  of(path: string, state: FileState | null, seenAt: number): Author {
    const folder = this.usersPlaces.size ? placeOf(this.usersPlaces, path) : undefined;
    if (folder && (this.usersPlaces.get(folder) ?? 0) <= seenAt) return "user";
    if (!this.ranPrograms || seenAt < this.firstProgramAt) return "other";
    // A deleted file has no times, and one that came along with its folder keeps its old ones.
    if (!state) return "program";
    if (this.isUntouched(state)) return this.isInFolderMovedByOthers(path) ? "other" : "program";
    return this.isTasksTime(state.changed) || this.isTasksTime(state.written) ? "program" : "other";
  }

  /** False for a file that was there before the task touched it, wherever that was. */
  isMadeByTask({ born, written }: FileState): boolean {
    return this.isTasksTime(born || written);
  }

  /** By what was seen of this very file before, and not by comparing its time with the clock's, which is a race. */
  private isUntouched(state: FileState): boolean {
    const markOf = ({ inode, changed }: FileState): string => `${inode} ${changed}`;
    const { baseline, entries } = this.record;
    const listed = (): FileState[] =>
      entries.flatMap((entry) => (entry.type === "ignored" ? entry.states.map(([, each]) => each) : []));
    this.earlier ??= new Set([...baseline.files.values(), ...listed()].map(markOf));
    // A file in a crowded folder, or from outside the workspace, was not seen before.
    return this.earlier.has(markOf(state)) || state.changed < baseline.startedAt + 1;
  }

  /** A rename sets a folder's change time alone, while a change to what it holds sets both its times. */
  private isInFolderMovedByOthers(path: string): boolean {
    const folder = ancestorsOf(path).find((each) => !this.record.baseline.folders.has(each));
    const stat = folder === undefined ? undefined : lstat(this.folders.absolute(folder));
    if (!stat || stat.ctimeMs < this.record.baseline.startedAt) return false;
    return stat.ctimeMs > stat.mtimeMs && !this.isTasksTime(stat.ctimeMs);
  }

  private isTasksTime(time: number): boolean {
    const { before, after } = SLACK_MS[!this.isSameDisk ? "otherDisk" : time % 1000 ? "sameDisk" : "wholeSeconds"];
    return this.spans.some(({ start, end }) => time >= start - before && time <= end + after);
  }
}
