/** The Checkpoint port: compares the workspace with how one task found it. */
import type { Change } from "../../core/events";
import type { Checkpoint, Place, Survey } from "../../core/ports";
import { countChanges, hunksBetween } from "../../core/text/hunks";
import { unique } from "../../core/util";
import { sha256 } from "../files/disk";
import { decode } from "../files/encoding";
import type { Folders } from "../files/folders";
import type { FolderLock } from "./folder-lock";
import { lstat, type Snapshot, type Snapshots, UNREAD } from "./snapshots";

export interface UserView {
  /** Unsaved typing included. */
  bytesOf(place: Place): Promise<Uint8Array | undefined>;
  /** The files in which the user has typed since the task began, or had unsaved typing when it did. */
  typedIn(): string[];
}

export class TaskCheckpoint implements Checkpoint {
  private baseline?: Promise<Snapshot>;

  constructor(
    private readonly snapshots: Snapshots,
    private readonly folders: Folders,
    private readonly user: UserView,
    private readonly lock: FolderLock,
  ) {}

  get isClaimed(): boolean {
    return this.lock.isHeld;
  }

  tryClaim(): boolean {
    if (this.lock.isHeld) return true;
    if (!this.lock.tryTake()) return false;
    // What another task did meanwhile is not this one's to report or revert.
    if (this.lock.othersMayHaveWorked()) this.baseline = undefined;
    return true;
  }

  async ready(): Promise<void> {
    await this.start();
  }

  async keep(place: Place): Promise<{ hash: string | null }> {
    const bytes = await this.user.bytesOf(place);
    return { hash: bytes ? this.snapshots.blobs.put(bytes) : null };
  }

  async fingerprint(): Promise<string> {
    const { files } = await this.snapshots.take(this.folders);
    return sha256([...files].map(([path, { hash }]) => path + hash).join("\n"));
  }

  async survey(edited: readonly string[]): Promise<Survey> {
    const before = await this.start();
    const now = await this.snapshots.take(this.folders);
    const wasIgnored = new Set(before.ignored);
    const isIgnored = new Set(now.ignored);
    const files = new Map(now.files);
    // A new .gitignore rule must not hide what the task did to the files that it covers.
    for (const [path, old] of before.files) {
      const state =
        !files.has(path) && isUnder(isIgnored, path) && this.snapshots.recheck(this.folders.absolute(path), old);
      if (state) files.set(path, state);
    }
    const differing = [...edited];
    for (const [path, { hash, mode }] of files) {
      const old = before.files.get(path);
      if (old?.hash !== hash || old.mode !== mode) differing.push(path);
    }
    for (const path of before.files.keys()) if (!files.has(path)) differing.push(path);

    const changes = unique(differing).flatMap((path): Change | [] => {
      const [old, current] = [before.files.get(path), files.get(path)];
      // A file that only came into view, or is out of it, was neither created nor deleted.
      if (!old && (!before.complete || isUnder(wasIgnored, path))) return [];
      if (!current && !(old && now.complete) && lstat(this.folders.absolute(path))?.isDirectory() === false) return [];
      if (old) this.snapshots.blobs.touch(old.hash);
      const newFolder = old ? undefined : ancestorsOf(path).find((folder) => !before.folders.has(folder));
      // Only a mode that the task changed is restored, so that the user's later chmod stands.
      const mode = old?.mode === current?.mode ? undefined : old?.mode;
      return { path, before: old?.hash ?? null, after: current?.hash ?? null, mode, newFolder };
    });
    const tooLarge = [...now.files].filter(([, { hash }]) => hash.startsWith(UNREAD)).map(([path]) => path);
    const areOthers = changes.length > 0 && !this.lock.isHeld && this.lock.othersMayHaveWorked();
    return {
      changes: areOthers ? [] : changes,
      typedIn: this.user.typedIn(),
      unchecked: { ignored: now.ignored, tooLarge, incomplete: areOthers || !(before.complete && now.complete) },
    };
  }

  async countLines(change: Change): Promise<{ added: number; removed: number } | undefined> {
    const [before, after] = await Promise.all(
      [change.before, change.after].map((hash) => textOf(this.snapshots, hash)),
    );
    return before === undefined || after === undefined ? undefined : countChanges(hunksBetween(before, after));
  }

  private start(): Promise<Snapshot> {
    this.baseline ??= this.snapshots.take(this.folders);
    return this.baseline;
  }
}

/** Empty for "no file"; undefined for a binary one, or one that is not stored. */
export async function textOf({ blobs }: Snapshots, hash: string | null): Promise<string | undefined> {
  if (hash === null) return "";
  const bytes = blobs.get(hash);
  return bytes && (await decode(bytes))?.text;
}

function isUnder(paths: Set<string>, path: string): boolean {
  return [...ancestorsOf(path), path].some((each) => paths.has(each));
}

export function ancestorsOf(path: string): string[] {
  const parts = path.split("/");
  return parts.slice(1).map((_, index) => parts.slice(0, index + 1).join("/"));
}
