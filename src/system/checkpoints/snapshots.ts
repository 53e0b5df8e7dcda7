/** Records what every file in the workspace holds. Only files whose size or times changed are read again. */
import fs from "node:fs";
import path from "node:path";
import { isDependency } from "../../core/paths/dependencies";
import { isRecord, parseJson } from "../../core/util";
import { ifPresent, writeAtomically } from "../files/disk";
import type { Folders } from "../files/folders";
import { walk } from "../files/tree";
import { Pace } from "../pace";
import { Blobs } from "./blobs";
import { contentOf, describes, type FileState, isStored, lstat, MAX_FILE_BYTES, stateOf, unread } from "./file-state";
import { Journals } from "./journal";

const INDEX_VERSION = 1;
const MAX_TOTAL_BYTES = 512 * 1024 * 1024;
/** Flushing each file of a large workspace would take minutes. The rest is flushed by the system, or by its first edit. */
export const MAX_FLUSHED = 200;
const SAVE_AFTER_MS = 10_000;
/** Clean-up is due again after this much has been stored, or this long. */
const CLEAN_UP_AFTER = { bytes: 64 * 1024 * 1024, ms: 24 * 3600 * 1000 };

export interface Snapshot {
  startedAt: number;
  files: Map<string, FileState>;
  folders: Set<string>;
  /** The places that were not looked into: for .gitignore, for the limit on entries, and for an error. */
  ignored: string[];
  unlisted: string[];
  unreadable: string[];
}

/** A file's hash, for as long as its size and times are `stamp`. */
type Index = Map<string, { hash: string; stamp: string }>;

const stampOf = ({ size, written, changed }: FileState): string => `${size} ${written} ${changed}`;

export class Snapshots {
  readonly blobs: Blobs;
  readonly journals: Journals;
  private readonly indexFile: string;
  private index?: Index;
  /** The states that the index has vouched for. Snapshots share them, so an unchanged file costs only its `lstat`. */
  private readonly settled = new Map<string, FileState>();
  private saveTimer?: NodeJS.Timeout;
  private cleanedUpAt = 0;

  constructor(
    readonly folder: string,
    private readonly mostBytes = MAX_TOTAL_BYTES,
  ) {
    this.blobs = new Blobs(path.join(folder, "objects"));
    this.journals = new Journals(path.join(folder, "journals"));
    this.indexFile = path.join(folder, "index.json");
  }

  /** Throws once the signal aborts. What was read by then need not be read again. */
  async take(folders: Folders, signal?: AbortSignal): Promise<Snapshot> {
    const startedAt = Date.now();
    const place = { path: ".", named: "." };
    const { items, ignored, unlisted, unreadable } = await walk(folders, place, Number.POSITIVE_INFINITY, { signal });
    const snapshot: Snapshot = { startedAt, files: new Map(), folders: new Set(), ignored, unlisted, unreadable };
    const root = folders.roots.length === 1 ? folders.roots[0]?.path : undefined;
    const pace = new Pace(signal);
    for (const { path: name, kind } of items) {
      if (pace.isRestDue) await pace.rest();
      const file = root ? `${root}/${name}` : folders.absolute(name);
      const stat = kind === "folder" ? undefined : lstat(file);
      if (kind === "folder") snapshot.folders.add(name);
      // Such as a name that is not UTF-8, which Node lists and then cannot open.
      else if (!stat) unreadable.push(name);
      // A state is far smaller than its `Stats`, which for a large workspace would be tens of megabytes of garbage.
      else if (stat.isFile() || stat.isSymbolicLink()) snapshot.files.set(name, this.recall(name, stat));
    }

    const leftOut = withoutRoom(snapshot.files, this.mostBytes);
    let flushes = MAX_FLUSHED;
    for (const [name, state] of snapshot.files) {
      if (isStored(state.hash) && !leftOut.size) continue;
      if (pace.isRestDue) await pace.rest();
      const flush = !isStored(state.hash) && flushes-- > 0;
      snapshot.files.set(name, leftOut.has(name) ? unread(state) : this.read(name, state, folders, flush));
    }
    for (const name of this.known().keys()) if (!isStored(snapshot.files.get(name)?.hash)) this.forget(name);
    return snapshot;
  }

  /** One file, whether or not the walk reaches it. Null when there is none. */
  look(name: string, folders: Folders, flush = true): FileState | null {
    const stat = lstat(folders.absolute(name));
    return stat?.isFile() || stat?.isSymbolicLink() ? this.read(name, this.recall(name, stat), folders, flush) : null;
  }

  /** Saves the index if it has changed, and keeps the store within its limits. Never throws. */
  async tidy(): Promise<void> {
    if (!this.saveTimer) return;
    clearTimeout(this.saveTimer);
    this.saveTimer = undefined;
    try {
      // This goes first, since on a full disk it makes the room that the index needs.
      if (this.blobs.added > CLEAN_UP_AFTER.bytes || Date.now() - this.cleanedUpAt > CLEAN_UP_AFTER.ms) {
        this.cleanedUpAt = Date.now();
        const inUse = await this.journals.hashesInUse();
        for (const { hash } of this.known().values()) inUse.add(hash);
        await this.blobs.cleanUp(inUse);
      }
      writeAtomically(this.indexFile, JSON.stringify({ version: INDEX_VERSION, files: [...this.known()] }));
    } catch {
      // The index is a cache: losing it costs one slow snapshot and nothing else.
    }
  }

  /** With the file's hash, if the index has it. */
  private recall(name: string, stat: fs.Stats): FileState {
    const last = this.settled.get(name);
    if (last && describes(last, stat)) return last;
    const known = this.known().get(name);
    const state = stateOf(stat, known?.hash);
    if (known?.stamp !== stampOf(state)) return unread(state);
    this.settled.set(name, state);
    return state;
  }

  private read(name: string, state: FileState, folders: Folders, flush = true): FileState {
    if (isStored(state.hash) || state.size > MAX_FILE_BYTES) return state;
    // A file this fresh could change again within the same tick of its clock, and keep its stamp.
    const isFresh = Date.now() - state.changed < (state.written % 1000 === 0 ? 2000 : 20);
    try {
      const hash = this.blobs.put(contentOf(folders.absolute(name), state), { flush });
      this.forget(name);
      this.known().set(name, { hash, stamp: isFresh ? "" : stampOf(state) });
      return { ...state, hash };
    } catch {
      // Unreadable, or the disk is full: the report names it, and the next snapshot tries again.
      return state;
    }
  }

  private forget(name: string): void {
    // A content that has just been replaced may be old, and its 30 days start now.
    const hash = this.known().get(name)?.hash;
    if (isStored(hash)) this.blobs.touch(hash);
    this.known().delete(name);
    this.settled.delete(name);
    this.saveTimer ??= setTimeout(() => this.tidy(), SAVE_AFTER_MS).unref();
  }

  private known(): Index {
    if (this.index) return this.index;
    const stored = parseJson(ifPresent(() => fs.readFileSync(this.indexFile, "utf8")) ?? "");
    const isUsable = isRecord(stored) && stored.version === INDEX_VERSION && Array.isArray(stored.files);
    this.index = new Map(isUsable ? (stored.files as Index) : []);
    return this.index;
  }
}

/** The files that do not fit. Source is small and is no dependency, so it is the last to go. */
function withoutRoom(files: Map<string, FileState>, mostBytes: number): Set<string> {
  let excess = -mostBytes;
  for (const { size } of files.values()) if (size <= MAX_FILE_BYTES) excess += size;
  const leftOut = new Set<string>();
  if (excess <= 0) return leftOut;
  const ranked = [...files]
    .filter(([, { size }]) => size <= MAX_FILE_BYTES)
    .map(([name, { size }]) => ({ name, size, rank: size + (isDependency(name) ? MAX_FILE_BYTES : 0) }));
  for (const { name, size } of ranked.sort((a, b) => b.rank - a.rank)) {
    if (excess <= 0) break;
    leftOut.add(name);
    excess -= size;
  }
  return leftOut;
}
