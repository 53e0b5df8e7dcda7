/** Keeps what has arrived of a reply on the disk, so that a reload or a crash loses at most its last moment. */
import path from "node:path";
import { lastOfType } from "../core/log/queries";
import type { ChatFile } from "../system/store/chat-file";
import { readVersioned, writeVersioned } from "../system/store/versioned-file";
import type { Live } from "./live";

const SAVE_MS = 500;

interface Stored extends Pick<Live, "text" | "reasoning"> {
  /** How many events the chat had. With any other count, the reply has since been recorded or given up. */
  after: number;
}

export class PartialReply {
  private timer?: NodeJS.Timeout;
  private isStored = false;

  constructor(
    private readonly chat: ChatFile,
    private readonly live: Live,
    private readonly redact: (text: string) => string,
  ) {}

  /** For each change of `live`. */
  onChange(): void {
    if (this.live.text || this.live.reasoning) this.timer ??= setTimeout(() => this.save(), SAVE_MS).unref();
    else this.discard();
  }

  /** Writes now what would otherwise be written shortly. */
  save(): void {
    if (!this.timer) return;
    this.cancel();
    const { text, reasoning } = this.live;
    writeVersioned(this.file, { text, reasoning, after: this.chat.events.length } satisfies Stored, this.redact);
    this.isStored = true;
  }

  /** Records the stored part as a reply that was stopped, from which nothing runs. */
  recover(): void {
    const { events } = this.chat;
    const stored = readVersioned<Stored>(this.file);
    const request = lastOfType(events, "request");
    if (stored?.after === events.length && request && events.at(-1)?.type !== "reply") {
      const [text, { reasoning }] = [stored.text.toWellFormed(), stored];
      this.chat.add({ type: "reply", text, reasoning, calls: [], cutOff: "stopped", origin: request.origin, ms: 0 });
    }
    writeVersioned(this.file, undefined);
  }

  private get file(): string {
    return path.join(this.chat.folder, "partial-reply.json");
  }

  private discard(): void {
    this.cancel();
    if (this.isStored) writeVersioned(this.file, undefined);
    this.isStored = false;
  }

  private cancel(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
