import fs from "node:fs";
import path from "node:path";
import { t } from "../core/l10n";
import type { ChatEvent } from "../core/log/events";
import { CHAT_FILE, ChatFile, type ChatHooks } from "../system/store/chat-file";
import { type ChatEntry, entryOf, listChats } from "../system/store/chat-list";
import { Lock } from "../system/store/lock";
import { Agent } from "./agent";
import type { Services } from "./services";

export interface ChatListener {
  onEvent(event: ChatEvent, agent: Agent): void;
  /** The agent's mode, queue or progress has changed. */
  onChange(agent: Agent): void;
  /** The agent's chat has a file of its own for the first time. */
  onCreated?(agent: Agent): void;
}

/** One workspace's stored chats, and an Agent for each that is open. */
export class Chats {
  readonly root: string;
  private readonly agents = new Set<Agent>();

  constructor(
    private readonly services: Services,
    private readonly listener: ChatListener,
  ) {
    this.root = path.join(services.host.paths.storage, "chats");
  }

  get openAgents(): Agent[] {
    return [...this.agents];
  }

  /** Newest first. */
  async list(): Promise<ChatEntry[]> {
    const unsaved = this.openAgents
      .filter(({ chat }) => !chat.isSaved)
      .map(({ chat }) => entryOf(chat.id, chat.events, new Date()));
    const stored = await listChats(this.root);
    return [...unsaved, ...stored.filter(({ id }) => !unsaved.some((entry) => entry.id === id))];
  }

  agentOf(id: string): Agent | undefined {
    return this.openAgents.find(({ chat }) => chat.id === id);
  }

  create(): Agent {
    return this.add((hooks) => new ChatFile(this.root, hooks));
  }

  /** Throws for a chat that is missing or damaged. */
  open(id: string): Agent {
    return this.agentOf(id) ?? this.add((hooks) => ChatFile.load(this.root, id, hooks));
  }

  /** Opens each chat whose task a crash cut short, so that it is surveyed before anything else changes the files. */
  openInterrupted(): Agent[] {
    return this.services.snapshots.journals.chatIds().flatMap((id) => {
      try {
        return this.open(id);
      } catch {
        // The user is told of a damaged chat on opening it.
        return [];
      }
    });
  }

  /** A new chat that holds the events before the one at `index`. */
  branch({ chat }: Agent, index: number): Agent {
    const agent = this.add((hooks) => chat.branch(index, hooks));
    const text = t("A new branch starts here. The earlier chat is in History.");
    agent.chat.add({ type: "notice", level: "info", code: "branch", text });
    return agent;
  }

  /** Reads a chat without opening it. */
  eventsOf(id: string): readonly ChatEvent[] {
    const ignored = { redact: String, onEvent() {}, onCreated() {}, onWarning() {}, onOutputShared() {} };
    return (this.agentOf(id)?.chat ?? ChatFile.load(this.root, id, ignored)).events;
  }

  /** Frees the chat for other windows. */
  close(agent: Agent): void {
    if (this.agents.delete(agent)) agent.dispose();
  }

  async delete(id: string): Promise<void> {
    const agent = this.agentOf(id);
    await agent?.stop();
    await agent?.settled();
    if (agent) this.close(agent);
    const folder = path.join(this.root, id);
    const lock = Lock.take(path.join(folder, CHAT_FILE));
    if (!lock) throw new Error(t("Another window has this chat open."));
    lock.release();
    fs.rmSync(folder, { recursive: true });
    this.services.snapshots.journals.remove(id);
  }

  dispose(): void {
    for (const agent of this.agents) this.close(agent);
  }

  private add(openFile: (hooks: ChatHooks) => ChatFile): Agent {
    const { services, listener } = this;
    const chat = openFile({
      redact: services.host.redact,
      onEvent(event) {
        agent.onEvent(event);
        listener.onEvent(event, agent);
      },
      onOutputShared: (from, to) => services.commands.share(from, to),
      onCreated: () => listener.onCreated?.(agent),
      onWarning: (text) => services.host.user.warn(text),
    });
    const agent: Agent = new Agent(services, chat, () => listener.onChange(agent));
    this.agents.add(agent);
    if (agent.wasInterrupted && isOurs(chat)) agent.recover();
    return agent;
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
