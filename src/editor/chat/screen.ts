import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import type { Agent } from "../../agent/agent";
import { Chats } from "../../agent/chats";
import type { Services } from "../../agent/services";
import { t } from "../../core/l10n";
import type { ChatEvent, Mode } from "../../core/log/events";
import { lastOwnTask } from "../../core/log/queries";
import { messageOf } from "../../core/util";
import { ifPresent, writeAtomically } from "../../system/files/disk";
import { readVersioned, writeVersioned } from "../../system/store/versioned-file";
import { notify } from "../dialogs";

interface StoredMode {
  mode: Mode;
  at: number;
}

/** Which chat this window shows. The others stay open for as long as they have work to do. */
export class Screen {
  private readonly added = new vscode.EventEmitter<{ event: ChatEvent; agent: Agent }>();
  private readonly changed = new vscode.EventEmitter<void>();
  /** An event in any open chat. */
  readonly onEvent = this.added.event;
  /** Another chat is shown, or some agent's mode, queue or progress has changed. */
  readonly onChange = this.changed.event;
  readonly chats: Chats;
  /** Names the chat to bring back. A file, since workspace state is lost in a quick reload. */
  private readonly pointer: string;
  /** Where the mode switch of the chat on screen stands. */
  private readonly modeFile: string;
  /** The user's last use of the switch in this window, which new chats follow. */
  private chosenMode?: Mode;
  private shown?: Agent;
  private wasBusy = false;

  constructor(services: Services) {
    this.chats = new Chats(services, {
      onEvent: (event, agent) => this.added.fire({ event, agent }),
      onChange: () => this.update(),
      onCreated: (agent) => this.shows(agent) && this.pointTo(agent.chat.id),
    });
    this.pointer = path.join(this.chats.root, "current");
    this.modeFile = path.join(this.chats.root, "mode.json");
  }

  /** The agent of the chat on screen. The first call opens the last chat, which activation leaves unread. */
  agent(): Agent {
    if (this.shown) return this.shown;
    const agent = this.openLast() ?? this.chats.create();
    this.shown = agent;
    const stored = readVersioned<StoredMode>(this.modeFile);
    const task = lastOwnTask(agent.chat.events);
    // A read-only task outranks a switch that was set before it, but the reverse would let a plan start writing.
    if (stored && (stored.mode === "readOnly" || stored.at >= (task?.at ?? 0))) agent.setMode(stored.mode);
    if (stored?.mode === "readOnly") this.chosenMode ??= stored.mode;
    this.chats.openInterrupted();
    this.update();
    return agent;
  }

  setMode(mode: Mode): void {
    this.chosenMode = mode;
    this.agent().setMode(mode);
    this.saveMode();
  }

  shows(agent: Agent): boolean {
    return agent === this.shown;
  }

  /** The agents with work to do, the one on screen first. */
  busyAgents(): Agent[] {
    const busy = this.chats.openAgents.filter((agent) => agent.isBusy);
    return busy.sort((a, b) => Number(this.shows(b)) - Number(this.shows(a)));
  }

  startNew(): void {
    // After a reload, where the switch stood is known only once that has been read.
    if (!this.shown && readVersioned<StoredMode>(this.modeFile)?.mode === "readOnly") this.chosenMode = "readOnly";
    fs.rmSync(this.pointer, { force: true });
    this.show(this.chats.create(), this.chosenMode);
  }

  /** Goes on from before the event at `index`, in a new chat. The old one stays in History. */
  branchAt(index: number, mode: Mode): void {
    this.show(this.chats.branch(this.agent(), index), mode);
  }

  resume(id: string): void {
    // A read-only chat stays so, wherever the switch stood.
    const agent = this.chats.open(id);
    this.show(agent, agent.mode === "readOnly" ? agent.mode : this.chosenMode);
    this.pointTo(id);
  }

  /** Stops the chat on screen. If that is idle, the user can only mean the others. */
  async stop(): Promise<void> {
    const agents = this.shown?.isBusy ? [this.shown] : this.busyAgents();
    await Promise.all(agents.map((agent) => agent.stop()));
  }

  dispose(): void {
    this.chats.dispose();
  }

  private openLast(): Agent | undefined {
    try {
      return ifPresent(() => this.chats.open(fs.readFileSync(this.pointer, "utf8")));
    } catch (error) {
      notify("error", t("The last chat could not be opened, and was left as it is. {0}", messageOf(error)));
      return undefined;
    }
  }

  private show(agent: Agent, mode: Mode | undefined): void {
    this.shown = agent;
    if (mode && !agent.isBusy) agent.setMode(mode);
    this.saveMode();
    for (const { chat } of this.chats.openAgents) if (!chat.isSaved) chat.save();
    this.update();
  }

  private saveMode(): void {
    writeVersioned(this.modeFile, { mode: this.agent().mode, at: Date.now() } satisfies StoredMode);
  }

  private pointTo(id: string): void {
    try {
      writeAtomically(this.pointer, id);
    } catch {
      // On a full disk the chat is still shown, and History still has it after a reload.
    }
  }

  private update(): void {
    for (const agent of this.chats.openAgents) if (!this.shows(agent) && agent.canClose) this.chats.close(agent);
    const isBusy = this.busyAgents().length > 0;
    if (isBusy !== this.wasBusy) void vscode.commands.executeCommand("setContext", "myagent.running", isBusy);
    this.wasBusy = isBusy;
    this.changed.fire();
  }
}
