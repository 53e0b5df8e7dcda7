import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import type { Agent } from "../../agent/agent";
import { Chats } from "../../agent/chats";
import type { Services } from "../../agent/services";
import { type ChatEvent, lastOfType } from "../../core/events";
import { t } from "../../core/l10n";
import { messageOf } from "../../core/util";
import { titleOf } from "../../core/views/transcript";
import { ifPresent, writeAtomically } from "../../system/files/disk";
import { notify, withoutLinks } from "../dialogs";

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
  private shown?: Agent;
  private wasBusy = false;

  constructor(services: Services) {
    this.chats = new Chats(services, {
      onEvent: (event, agent) => {
        this.added.fire({ event, agent });
        if (event.type === "end" && this.shown && agent !== this.shown) void announceEnd(agent);
      },
      onChange: () => this.update(),
      onCreated: (agent) => this.shows(agent) && writeAtomically(this.pointer, agent.chat.id),
    });
    this.pointer = path.join(this.chats.root, "current");
  }

  /** The agent of the chat on screen. The first call opens the last chat, which activation leaves unread. */
  agent(): Agent {
    return this.shown ?? this.show(this.openLast() ?? this.chats.create());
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
    fs.rmSync(this.pointer, { force: true });
    this.show(this.chats.create());
  }

  /** Goes on from before the event at `index`, in a new chat. The old one stays in History. */
  branchAt(index: number): void {
    this.show(this.chats.branch(this.agent(), index));
  }

  resume(id: string): void {
    this.show(this.chats.open(id));
    writeAtomically(this.pointer, id);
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

  private show(agent: Agent): Agent {
    const mode = this.shown?.mode;
    this.shown = agent;
    // The mode switch stays where the user put it, unless the chat is at work in another.
    if (mode && !agent.isBusy) agent.setMode(mode);
    this.update();
    return agent;
  }

  private update(): void {
    for (const agent of this.chats.openAgents) if (!this.shows(agent) && !agent.isBusy) this.chats.close(agent);
    const isBusy = this.busyAgents().length > 0;
    if (isBusy !== this.wasBusy) void vscode.commands.executeCommand("setContext", "myagent.running", isBusy);
    this.wasBusy = isBusy;
    this.changed.fire();
  }
}

async function announceEnd({ chat }: Agent): Promise<void> {
  if (lastOfType(chat.events, "end")?.status === "cancelled") return;
  const open = t("Open Chat");
  const text = withoutLinks(t("The task in “{0}” has ended.", titleOf(chat.events)));
  if (await vscode.window.showInformationMessage(text, open))
    await vscode.commands.executeCommand("myagent.resumeChat", chat.id);
}
