/** The Checkpoint port: records what one task does to the workspace, each step before it is taken. */
import fs from "node:fs";
import type { Change, Survey } from "../../core/log/changes";
import type { Checkpoint, Place } from "../../core/ports/workspace";
import { messageOf, sleep, unlessAborted } from "../../core/util";
import { sha256 } from "../files/disk";
import { isCutShort } from "../files/whole-write";
import type { DiskWorkspace, UserListener } from "../files/workspace";
import { Pace } from "../pace";
import { lstat, stateOf } from "./file-state";
import type { FolderLock } from "./folder-lock";
import { listIgnored, worthKeeping } from "./ignored";
import { type Entry, HEARTBEAT_MS, type NewEntry, type Owner } from "./journal";
import { placeOf } from "./paths";
import { MAX_FLUSHED, type Snapshot, type Snapshots } from "./snapshots";
import { survey } from "./survey";

/** How long Stop waits for the survey. One that takes longer is made after the task has ended. */
const PATIENCE_MS = 400;

interface Parts {
  snapshots: Snapshots;
  workspace: DiskWorkspace;
  lock: FolderLock;
  owner(): Owner;
  /** Aborts when the user stops the task. */
  stop: AbortSignal;
  /** Aborts when the task is over. */
  over: AbortSignal;
}

export class TaskCheckpoint implements Checkpoint, UserListener {
  private taking?: Promise<Snapshot>;
  private baseline?: Snapshot;
  private entries: Entry[] = [];
  /** Set once the journal is on disk, which a task that only reads never needs. */
  private chatId?: string;
  private beingEdited?: string;

  constructor(private readonly parts: Parts) {}

  get isClaimed(): boolean {
    return this.parts.lock.isHeld;
  }

  tryClaim(): boolean {
    const { lock } = this.parts;
    if (lock.isHeld) return true;
    if (!lock.tryTake()) return false;
    // What another task did meanwhile is not this one's to report or revert.
    if (lock.othersMayHaveWorked() && !this.chatId)
      [this.taking, this.baseline, this.entries] = [undefined, undefined, []];
    return true;
  }

  async ready(): Promise<void> {
    await this.start();
  }

  async hashOf(place: Place): Promise<string | null> {
    const bytes = await this.parts.workspace.bytesOf(place);
    return bytes ? this.parts.snapshots.blobs.put(bytes) : null;
  }

  async edit<Value>(
    place: Place,
    content: string | { copyOf: Place } | undefined,
    write: () => Promise<Value>,
  ): Promise<{ value: Value; change: Change }> {
    const { snapshots, workspace } = this.parts;
    const { path } = place;
    const meant =
      typeof content === "string"
        ? await workspace.bytesFor(place, content)
        : content && (await workspace.bytesOf(content.copyOf));
    const { from, to } = await this.writeAhead(async () => {
      const hashes = { from: await this.hashOf(place), to: meant ? snapshots.blobs.put(meant) : null };
      this.record({ type: "edit", path, found: snapshots.look(path, workspace.folders), ...hashes });
      return hashes;
    });
    const change: Change = { path, before: from, after: from };
    this.beingEdited = path;
    try {
      const value = await write();
      // Saving may have reformatted it. The edit has happened, and its result must say so even if that cannot be stored.
      change.after = await this.hashOf(place).catch(() => to);
      return { value, change };
    } finally {
      this.beingEdited = undefined;
      const found = snapshots.look(path, workspace.folders);
      const bytes = change.after === from && found && found.hash !== from ? snapshots.blobs.get(found.hash) : undefined;
      const isDamaged = bytes && meant && isCutShort(bytes, meant);
      this.note({ type: "edited", path, found, to: isDamaged && found ? found.hash : change.after });
    }
  }

  async beforeProgram(): Promise<() => void> {
    if (!this.isClaimed) return () => {};
    const { snapshots, over } = this.parts;
    await this.writeAhead(async ({ ignored }) => {
      if (!this.entries.some(({ type }) => type === "ignored")) await this.recordIgnored(ignored);
      this.record({ type: "program" });
      Object.assign(this.entries.at(-1) ?? {}, { fileTime: snapshots.journals.timeOf(this.chatId ?? "") });
    });
    const heartbeat = setInterval(() => snapshots.journals.touch(this.chatId ?? ""), HEARTBEAT_MS).unref();
    const stopBeating = (): void => clearInterval(heartbeat);
    over.addEventListener("abort", stopBeating);
    return () => {
      over.removeEventListener("abort", stopBeating);
      stopBeating();
      this.note({ type: "programEnded" });
    };
  }

  willChange(file: string): void {
    const path = this.usersPath(file);
    if (path && this.chatId && !lstat(file)?.isDirectory()) this.noteFile("beforeUser", path);
  }

  didChange(file: string): void {
    const path = this.usersPath(file);
    const stat = lstat(file);
    // An empty new folder holds nothing of the user's, and the task may yet fill it.
    if (!path || (stat?.isDirectory() && !fs.readdirSync(file).length)) return;
    const isFolder = stat ? stat.isDirectory() : this.baseline?.folders.has(path);
    if (isFolder) this.note({ type: "usersPlace", path });
    else this.noteFile("afterUser", path);
  }

  async fingerprint(): Promise<string | undefined> {
    const { snapshots, workspace, stop } = this.parts;
    const now = await unlessAborted(snapshots.take(workspace.folders, stop), stop);
    return now && sha256([...now.files].map(([path, { hash }]) => path + hash).join("\n"));
  }

  async survey(): Promise<Survey | undefined> {
    const { snapshots, workspace, lock, stop, over } = this.parts;
    const deadline = new AbortController();
    void unlessAborted(new Promise(() => {}), AbortSignal.any([stop, over]))
      .then(() => sleep(PATIENCE_MS, over))
      .then(() => deadline.abort());
    const surveying = this.start().then((baseline) =>
      survey(
        { baseline, entries: this.entries, endedBy: Number.POSITIVE_INFINITY },
        { snapshots, folders: workspace.folders, signal: deadline.signal },
      ),
    );
    const found = await unlessAborted(surveying, deadline.signal);
    if (!found?.sideEffects.length || this.chatId || lock.isHeld || !lock.othersMayHaveWorked()) return found;
    return { ...found, sideEffects: [], leftAlone: undefined, unchecked: { ...found.unchecked, incomplete: true } };
  }

  private start(): Promise<Snapshot> {
    const { snapshots, workspace, over } = this.parts;
    this.taking ??= snapshots.take(workspace.folders, over);
    const { taking } = this;
    return taking.then((baseline) => {
      if (taking === this.taking) this.baseline = baseline;
      return baseline;
    });
  }

  /** Throws when the disk refuses, so that the change is not made. */
  private async writeAhead<Value>(work: (baseline: Snapshot) => Promise<Value>): Promise<Value> {
    const baseline = await this.start();
    try {
      if (!this.chatId) {
        const owner = this.parts.owner();
        await this.parts.snapshots.journals.begin(owner, { baseline, entries: this.entries });
        this.chatId = owner.chatId;
      }
      return await work(baseline);
    } catch (error) {
      throw new Error(`Nothing was done, because what a revert needs could not be stored: ${messageOf(error)}`);
    }
  }

  private async recordIgnored(ignored: string[]): Promise<void> {
    const { snapshots, workspace, stop } = this.parts;
    const listing = await listIgnored(ignored, workspace.folders, stop);
    const known = new Set(this.entries.flatMap((entry) => (entry.type === "edit" ? entry.path : [])));
    const [kept, pace] = [[] as NewEntry[], new Pace(stop)];
    for (const path of worthKeeping(listing).filter((each) => !known.has(each))) {
      if (pace.isRestDue) await pace.rest();
      kept.push({ type: "kept", path, found: snapshots.look(path, workspace.folders, kept.length < MAX_FLUSHED) });
    }
    this.record(...kept, { type: "ignored", ...listing });
  }

  /** What goes ahead of an edit or of the first program must outlive a power cut. The rest only says who did what. */
  private record(...entries: NewEntry[]): void {
    const timed = entries.map((entry) => ({ ...entry, at: Date.now() }));
    const flush = entries.some(({ type }) => type === "edit" || type === "ignored");
    if (this.chatId) this.parts.snapshots.journals.append(this.chatId, timed, { flush });
    this.entries.push(...timed);
  }

  /** For what has happened already. If the disk refuses, only a crash would lose it. */
  private note(entry: NewEntry): void {
    try {
      this.record(entry);
    } catch {
      this.entries.push({ ...entry, at: Date.now() });
    }
  }

  private noteFile(type: "beforeUser" | "afterUser", path: string): void {
    const { snapshots, workspace } = this.parts;
    const stat = lstat(workspace.folders.absolute(path));
    const found = this.mayStore(path) ? snapshots.look(path, workspace.folders) : stat ? stateOf(stat) : null;
    this.note({ type, path, found });
  }

  /** The editor reports the task's own edit as well. */
  private usersPath(file: string): string | undefined {
    const path = this.parts.workspace.folders.tryResolve(file)?.path;
    return path === this.beingEdited ? undefined : path;
  }

  /** Ignored files, which often hold secrets, are stored only where the task may change them. */
  private mayStore(path: string): boolean {
    const isIgnored = this.baseline && placeOf(new Set(this.baseline.ignored), path);
    return (
      !isIgnored ||
      this.entries.some((entry) => (entry.type === "edit" || entry.type === "kept") && entry.path === path)
    );
  }
}
