/** Records what every file in the workspace holds. Only files whose size or times changed are read again. */
import fs from "node:fs";
import path from "node:path";
import { setImmediate as yieldToEventLoop } from "node:timers/promises";
import { isRecord, parseJson } from "../../core/util";
import { ifPresent, writeAtomically } from "../files/disk";
import type { Folders } from "../files/folders";
import { walk } from "../files/tree";
import { Blobs } from "./blobs";

const INDEX_VERSION = 1;
export const MOST_FILE_BYTES = 16 * 1024 * 1024;
const MOST_TOTAL_BYTES = 512 * 1024 * 1024;
/** Stands in for the hash of a file that was not read. */
export const UNREAD = "unread:";

export interface FileState {
  hash: string;
  mode: number;
  /** Size and times. Empty when the file was so fresh that it could change again within the same tick. */
  stamp: string;
}

export interface Snapshot {
  files: Map<string, FileState>;
  folders: Set<string>;
  ignored: string[];
  complete: boolean;
}

export function contentOf(file: string, stat: fs.Stats): Buffer {
  return stat.isSymbolicLink() ? fs.readlinkSync(file, "buffer") : fs.readFileSync(file);
}

export class Snapshots {
  readonly blobs: Blobs;
  private readonly indexFile: string;
  private index?: Map<string, FileState>;
  private saveTimer?: NodeJS.Timeout;
  private cleanedUp = false;

  constructor(folder: string) {
    this.blobs = new Blobs(path.join(folder, "objects"));
    this.indexFile = path.join(folder, "index.json");
  }

  async take(folders: Folders): Promise<Snapshot> {
    const known = this.index ?? this.loadIndex();
    const { items, ignored, complete } = await walk(folders, { path: ".", named: "." }, Number.POSITIVE_INFINITY);
    const snapshot: Snapshot = { files: new Map(), folders: new Set(), ignored, complete };
    const root = folders.roots.length === 1 ? folders.roots[0]?.path : undefined;
    let [room, lastYield, hasChanged] = [MOST_TOTAL_BYTES, performance.now(), false];
    for (const item of items) {
      if (item.kind === "folder") snapshot.folders.add(item.path);
      const file = root ? `${root}/${item.path}` : folders.absolute(item.path);
      const stat = item.kind === "folder" ? undefined : lstat(file);
      if (!stat || !(stat.isFile() || stat.isSymbolicLink())) continue;
      if (stat.size <= MOST_FILE_BYTES) room -= stat.size;
      const stamp = stampOf(stat);
      let state = known.get(item.path);
      if (state?.stamp !== stamp) {
        state = this.read(file, stat, stamp, stat.size <= MOST_FILE_BYTES && room >= 0);
        hasChanged = true;
      }
      snapshot.files.set(item.path, state);
      if (performance.now() - lastYield > 10) lastYield = await yieldToEventLoop().then(() => performance.now());
    }
    // A content that has just been replaced may be old, and clean-up must not take it from under the running task.
    for (const [name, { hash }] of known) if (snapshot.files.get(name)?.hash !== hash) this.blobs.touch(hash);
    this.index = snapshot.files;
    if (hasChanged) this.saveLater();
    return snapshot;
  }

  /** One file that the walk no longer reaches. Undefined when it is gone. */
  recheck(file: string, known: FileState): FileState | undefined {
    const stat = lstat(file);
    if (!stat || !(stat.isFile() || stat.isSymbolicLink())) return undefined;
    const stamp = stampOf(stat);
    return stamp === known.stamp ? known : this.read(file, stat, stamp, stat.size <= MOST_FILE_BYTES);
  }

  private read(file: string, stat: fs.Stats, stamp: string, fits: boolean): FileState {
    const unread = { hash: `${UNREAD}${stat.size} ${stat.mtimeMs}`, mode: stat.mode, stamp };
    const tick = stat.mtimeMs % 1000 === 0 ? 2000 : 20;
    const isFresh = Date.now() - stat.ctimeMs < tick;
    try {
      return fits
        ? { hash: this.blobs.put(contentOf(file, stat)), mode: stat.mode, stamp: isFresh ? "" : stamp }
        : unread;
    } catch {
      // Unreadable, or the disk is full: the report names it, and the next snapshot tries again.
      return { ...unread, stamp: "" };
    }
  }

  /** The index is a cache: losing it costs one slow snapshot and nothing else. */
  private loadIndex(): Map<string, FileState> {
    const stored = parseJson(ifPresent(() => fs.readFileSync(this.indexFile, "utf8")) ?? "");
    return new Map(
      isRecord(stored) && stored.version === INDEX_VERSION && Array.isArray(stored.files) ? stored.files : [],
    );
  }

  private saveLater(): void {
    clearTimeout(this.saveTimer);
    this.saveTimer = setTimeout(() => this.save().catch(() => {}), 10_000).unref();
  }

  private async save(): Promise<void> {
    const files = [...(this.index ?? [])];
    writeAtomically(this.indexFile, JSON.stringify({ version: INDEX_VERSION, files }));
    if (this.cleanedUp) return;
    this.cleanedUp = true;
    await this.blobs.cleanUp(new Set(files.map(([, state]) => state.hash)));
  }
}

function stampOf({ size, mtimeMs, ctimeMs }: fs.Stats): string {
  return `${size} ${mtimeMs} ${ctimeMs}`;
}

export function lstat(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
