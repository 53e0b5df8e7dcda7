import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import type { ChatEvent } from "../core/events";
import { t } from "../core/l10n";
import { recover } from "../core/loop/recovery";
import { messageOf } from "../core/util";
import { notify } from "../editor/dialogs";
import { ifPresent, writeAtomically } from "../system/files/disk";
import { ChatFile, type ChatHooks } from "../system/store/chat-file";
import { Lock } from "../system/store/lock";
import { OutputFiles } from "../system/store/outputs";

/** This workspace's chats, and the one that this window shows. */
export class Chats {
  private readonly added = new vscode.EventEmitter<ChatEvent>();
  private readonly switched = new vscode.EventEmitter<void>();
  readonly onEvent = this.added.event;
  readonly onSwitch = this.switched.event;
  private readonly hooks: ChatHooks;
  /** Names the chat to bring back. A file, since workspace state is lost in a quick reload. */
  private readonly pointer: string;
  private chat?: ChatFile;

  constructor(
    readonly root: string,
    private readonly redact: (text: string) => string,
  ) {
    this.pointer = path.join(root, "current");
    this.hooks = {
      redact,
      onEvent: (event) => this.added.fire(event),
      onCreated: (id) => writeAtomically(this.pointer, id),
      onTrouble: (text) => notify("warning", text),
    };
  }

  /** The last chat is read on first use, not at activation. */
  get current(): ChatFile {
    return this.chat ?? this.restore();
  }

  startNew(): void {
    fs.rmSync(this.pointer, { force: true });
    this.show(new ChatFile(this.root, this.hooks));
  }

  /** Goes on from before the event at `index`, in a new chat. The old one stays in History. */
  branchAt(index: number): void {
    this.show(this.current.branch(index));
  }

  load(id: string): ChatFile {
    return this.chat?.id === id ? this.chat : ChatFile.load(this.root, id, this.hooks);
  }

  resume(id: string): void {
    this.show(this.load(id));
    writeAtomically(this.pointer, id);
  }

  delete(id: string): void {
    if (this.chat?.id === id) this.startNew();
    const folder = path.join(this.root, id);
    if (!Lock.take(folder)) throw new Error(t("Another window has this chat open."));
    fs.rmSync(folder, { recursive: true });
  }

  outputs(): OutputFiles {
    return new OutputFiles(path.join(this.current.folder, "outputs"), this.redact);
  }

  dispose(): void {
    this.chat?.close();
  }

  private restore(): ChatFile {
    try {
      const id = ifPresent(() => fs.readFileSync(this.pointer, "utf8"));
      const last = id && ifPresent(() => this.load(id));
      if (last) return this.show(last);
    } catch (error) {
      notify("error", t("The last chat could not be opened, and was left as it is. {0}", messageOf(error)));
    }
    return this.show(new ChatFile(this.root, this.hooks));
  }

  private show(chat: ChatFile): ChatFile {
    if (chat !== this.chat) this.chat?.close();
    this.chat = chat;
    // A task without an end may still be running in another window.
    if (isUnfinished(chat.events) && isOurs(chat)) recover(chat);
    this.switched.fire();
    return chat;
  }
}

/** On a disk that refuses even the lock, the chat is still shown. Saving it reports the trouble. */
function isOurs(chat: ChatFile): boolean {
  try {
    return chat.tryClaim();
  } catch {
    return true;
  }
}

function isUnfinished(events: readonly ChatEvent[]): boolean {
  return events.findLast(({ type }) => type === "task" || type === "end")?.type === "task";
}
