/** What a running task's revert needs, written before each change, so that it outlives a crash. */
import fs from "node:fs";
import path from "node:path";
import { isRecord, parseJson } from "../../core/util";
import { ifPresent, writeAtomically } from "../files/disk";
import { Pace } from "../pace";
import { KEPT_MS } from "./blobs";
import type { FileState } from "./file-state";
import type { IgnoredListing } from "./ignored";
import type { Snapshot } from "./snapshots";

const VERSION = 1;
const SUFFIX = ".jsonl";
/** A baseline on one line would keep Stop waiting while it is written or read. */
const FILES_A_LINE = 2000;
/** While a program runs, the journal's file is touched this often. Its time then tells when a crash happened. */
export const HEARTBEAT_MS = 500;

/** Hashes are of stored contents, and `null` means that there is no file. */
export type NewEntry =
  /** Before an edit. `from` is what the user sees, which differs from `found` while there is unsaved typing. */
  | { type: "edit"; path: string; found: FileState | null; from: string | null; to: string | null }
  /** After it. `to` equals the edit's `from` if nothing was written. */
  | { type: "edited"; path: string; found: FileState | null; to: string | null }
  /** Just before and just after the user changes a file. */
  | { type: "beforeUser" | "afterUser"; path: string; found: FileState | null }
  /** A small ignored file, stored before the first program so that it has a revert too. */
  | { type: "kept"; path: string; found: FileState | null }
  /** The user has added, moved or deleted a whole folder. */
  | { type: "usersPlace"; path: string }
  /** A program that is left running has no end. */
  | { type: "program" | "programEnded" }
  | ({ type: "ignored" } & IgnoredListing);

/** `fileTime` is when a program began, by `timeOf`. Only the running task knows it. */
export type Entry = NewEntry & { at: number; fileTime?: number };

export interface TaskRecord {
  baseline: Snapshot;
  entries: Entry[];
  /** No program of the task ran later than this. */
  endedBy: number;
}

/** A chat has one journal at most. `task` is the position of its `task` event. */
export interface Owner {
  chatId: string;
  task: number;
}

export class Journals {
  constructor(private readonly folder: string) {}

  /** `entries` may grow until this resolves. */
  async begin({ chatId, task }: Owner, { baseline, entries }: Omit<TaskRecord, "endedBy">): Promise<void> {
    const { files, folders, ...rest } = baseline;
    const lines = [
      JSON.stringify({ type: "journal", version: VERSION, task, baseline: { ...rest, folders: [...folders] } }),
    ];
    const [all, pace] = [[...files], new Pace()];
    for (let at = 0; at < all.length; at += FILES_A_LINE) {
      if (pace.isRestDue) await pace.rest();
      lines.push(JSON.stringify({ type: "files", files: all.slice(at, at + FILES_A_LINE) }));
    }
    writeAtomically(this.fileOf(chatId), [...lines, ...entries.map((entry) => JSON.stringify(entry))].join("\n"));
  }

  /** The newline goes first, so that an entry which the disk cut short does not spoil the next. */
  append(chatId: string, entries: Entry[], { flush = false } = {}): void {
    const text = entries.map((entry) => `\n${JSON.stringify(entry)}`).join("");
    fs.appendFileSync(this.fileOf(chatId), text, { mode: 0o600, flush });
  }

  /** The time by the clock that files get theirs from, which may lag behind the program's. */
  timeOf(chatId: string): number {
    return fs.statSync(this.fileOf(chatId)).mtimeMs;
  }

  touch(chatId: string): void {
    fs.utimes(this.fileOf(chatId), new Date(), new Date(), () => {});
  }

  has(chatId: string): boolean {
    return fs.existsSync(this.fileOf(chatId));
  }

  chatIds(): string[] {
    const names = ifPresent(() => fs.readdirSync(this.folder)) ?? [];
    return names.filter((name) => name.endsWith(SUFFIX)).map((name) => path.basename(name, SUFFIX));
  }

  /** Undefined for a journal that is damaged, or from a later release. */
  async read(chatId: string): Promise<{ task: number; record: TaskRecord } | undefined> {
    const endedBy = fs.statSync(this.fileOf(chatId)).mtimeMs + 3 * HEARTBEAT_MS;
    const [files, records] = [new Map<string, FileState>(), [] as Record<string, unknown>[]];
    for await (const line of this.linesOf(chatId)) {
      const record = parseJson(line);
      if (!isRecord(record)) continue;
      if (record.type === "files")
        for (const [name, state] of record.files as Snapshot["files"]) files.set(name, state);
      else records.push(record);
    }
    const [first, ...entries] = records;
    if (first?.type !== "journal" || first.version !== VERSION) return undefined;
    const listed = first.baseline as Snapshot;
    const baseline = { ...listed, files, folders: new Set(listed.folders) };
    return { task: Number(first.task), record: { baseline, entries: entries as Entry[], endedBy } };
  }

  remove(chatId: string): void {
    fs.rmSync(this.fileOf(chatId), { force: true });
  }

  /** The contents that clean-up must spare. A journal that nobody has come back to expires as they would. */
  async hashesInUse(): Promise<Set<string>> {
    const hashes = new Set<string>();
    for (const chatId of this.chatIds()) {
      if (Date.now() - fs.statSync(this.fileOf(chatId)).mtimeMs > KEPT_MS) this.remove(chatId);
      else
        for await (const line of this.linesOf(chatId))
          for (const [hash] of line.matchAll(/[0-9a-f]{64}/g)) hashes.add(hash);
    }
    return hashes;
  }

  private async *linesOf(chatId: string): AsyncIterable<string> {
    const pace = new Pace();
    for (const line of (await fs.promises.readFile(this.fileOf(chatId), "utf8")).split("\n")) {
      if (pace.isRestDue) await pace.rest();
      yield line;
    }
  }

  private fileOf(chatId: string): string {
    return path.join(this.folder, chatId + SUFFIX);
  }
}
