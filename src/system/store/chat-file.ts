/** One chat: an append-only JSONL file whose first line names the format's version. */
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { t } from "../../core/l10n";
import type { ChatEvent, Log, NewEvent } from "../../core/log/events";
import { isRecord, messageOf, parseJson } from "../../core/util";
import { ifPresent } from "../files/disk";
import { migrated } from "./chat-migration";
import { Lock } from "./lock";

const VERSION = 2;
const READABLE_VERSIONS: unknown[] = [1, VERSION];
const RETRY_MS = 3000;
export const CHAT_FILE = "chat.jsonl";

/** The fields that readers of an event go into, so that a file without them is reported here and not halfway through a view. */
const FIELDS = new Map([
  ["setup", ["system", "tools"]],
  ["task", ["text", "attachments", "images"]],
  ["steer", ["text", "attachments", "images"]],
  ["briefing", ["attachments"]],
  ["rules", ["attachments"]],
  ["hook", ["point", "command", "output"]],
  ["check", ["command", "outcome"]],
  ["restart", ["from"]],
  ["reply", ["text", "calls"]],
  ["call", ["call"]],
  ["result", ["callId", "text"]],
  ["compaction", ["recut", "tokens"]],
  ["end", ["report", "files", "changes"]],
  ["survey", ["end", "files", "changes", "sideEffects", "unchecked"]],
  ["revert", ["undid", "changes", "merged", "left"]],
]);

function hasShape(record: Record<string, unknown>): boolean {
  return typeof record.type === "string" && (FIELDS.get(record.type) ?? []).every((field) => field in record);
}

export interface ChatHooks {
  redact(text: string): string;
  onEvent(event: ChatEvent): void;
  /** The chat has a file of its own for the first time. */
  onCreated(): void;
  onWarning(text: string): void;
  /** A branch or a copy has been given the output file `from`, as `to`. */
  onOutputShared(from: string, to: string): void;
}

export class ChatFile implements Log {
  id: string = randomUUID();
  readonly events: ChatEvent[] = [];
  /** How many events are in the file, and the bytes that they fill. */
  private saved = { events: 0, bytes: 0 };
  /** The file's size when it was read, which is more than `saved.bytes` after a torn line. */
  private foundBytes = 0;
  private lock?: Lock;
  private retry?: NodeJS.Timeout;
  private state: "open" | "failing" | "closed" = "open";

  constructor(
    private readonly root: string,
    private readonly hooks: ChatHooks,
  ) {}

  /** Throws for a file that is damaged before its last line, or from a later release. Such a file is never written to. */
  static load(root: string, id: string, hooks: ChatHooks): ChatFile {
    const chat = new ChatFile(root, hooks);
    chat.id = id;
    const bytes = fs.readFileSync(chat.file);
    chat.foundBytes = bytes.length;
    for (let [start, line] = [0, 1]; start < bytes.length; line++) {
      const end = bytes.indexOf(10, start) + 1 || bytes.length;
      const record = parseJson(bytes.toString("utf8", start, end));
      const isValid = isRecord(record) && hasShape(record);
      if (!isValid && end === bytes.length && line > 1) break;
      if (!isValid || (line === 1 && record.type !== "chat"))
        throw new Error(t("Line {0} of {1} is damaged.", line, chat.file));
      if (line === 1 && !READABLE_VERSIONS.includes(record.version))
        throw new Error(t("{0} was saved by a later version of MyAgent.", chat.file));
      if (line > 1) chat.events.push(migrated(record as unknown as ChatEvent, chat.events));
      // A whole event that lacks only its newline is kept, and written again.
      if (bytes[end - 1] === 10) chat.saved = { events: chat.events.length, bytes: end };
      start = end;
    }
    return chat;
  }

  get folder(): string {
    return path.join(this.root, this.id);
  }

  /** False while the disk lacks some of the events. */
  get isSaved(): boolean {
    return this.saved.events === this.events.length;
  }

  get file(): string {
    return path.join(this.folder, CHAT_FILE);
  }

  /** Never throws: while the disk refuses, events wait in memory, and saving is tried again. */
  add(event: NewEvent): void {
    // What is kept in memory is what a reload would read.
    const stored: ChatEvent = JSON.parse(this.hooks.redact(JSON.stringify({ ...event, at: Date.now() })));
    this.events.push(stored);
    this.save();
    this.hooks.onEvent(stored);
  }

  /** A new chat that starts with this one's first `count` events. */
  branch(count: number, hooks: ChatHooks): ChatFile {
    const chat = new ChatFile(this.root, hooks);
    for (const event of this.events.slice(0, count)) chat.events.push(event);
    chat.shareOutputsOf(this.folder);
    return chat;
  }

  /** False when another window is writing this chat, or has written to it since it was read. */
  tryClaim(): boolean {
    if (this.lock?.isHeld) return true;
    if (this.lock) this.foundBytes = this.saved.bytes;
    this.lock = Lock.take(this.file);
    if ((ifPresent(() => fs.statSync(this.file).size) ?? 0) !== this.foundBytes) this.release();
    if (!this.lock) return false;
    if (this.foundBytes > this.saved.bytes) fs.truncateSync(this.file, this.saved.bytes);
    return true;
  }

  /** Makes this window the chat's only writer; if another window is, it goes on in a copy. */
  save(): void {
    if (this.state === "closed") return;
    try {
      if (!this.tryClaim()) this.moveToCopy();
      if (this.state === "failing") ifPresent(() => fs.truncateSync(this.file, this.saved.bytes));
      const isNew = !this.saved.bytes;
      const records = [...(isNew ? [{ type: "chat", version: VERSION }] : []), ...this.events.slice(this.saved.events)];
      const text = records.map((record) => `${JSON.stringify(record)}\n`).join("");
      fs.appendFileSync(this.file, text, { mode: 0o600 });
      this.saved = { events: this.events.length, bytes: this.saved.bytes + Buffer.byteLength(text) };
      this.state = "open";
      if (isNew) this.hooks.onCreated();
    } catch (error) {
      if (this.state === "open")
        this.hooks.onWarning(t("The chat cannot be saved, and is kept in memory until it can: {0}", messageOf(error)));
      this.state = "failing";
      clearTimeout(this.retry);
      this.retry = setTimeout(() => this.save(), RETRY_MS).unref();
    }
  }

  close(): void {
    if (this.state === "failing") this.save();
    clearTimeout(this.retry);
    this.state = "closed";
    this.release();
  }

  private release(): void {
    this.lock?.release();
    this.lock = undefined;
  }

  private moveToCopy(): void {
    const original = this.folder;
    this.id = randomUUID();
    this.saved = { events: 0, bytes: 0 };
    this.foundBytes = 0;
    this.tryClaim();
    this.shareOutputsOf(original);
    this.hooks.onWarning(t("Another window has this chat open, so this window goes on in a copy."));
  }

  /** Linked where the disk allows, so that both chats see what a background command goes on to print. */
  private shareOutputsOf(folder: string): void {
    for (const name of ifPresent(() => fs.readdirSync(path.join(folder, "outputs"))) ?? []) {
      const [from, to] = [path.join(folder, "outputs", name), path.join(this.folder, "outputs", name)];
      fs.mkdirSync(path.dirname(to), { recursive: true, mode: 0o700 });
      try {
        fs.linkSync(from, to);
      } catch {
        fs.copyFileSync(from, to);
      }
      this.hooks.onOutputShared(from, to);
    }
  }
}
