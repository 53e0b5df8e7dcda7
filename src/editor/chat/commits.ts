/** The commit that waits on a card in a chat. It is kept beside the chat, so it outlasts a reload and a change of chats. */
import path from "node:path";
import * as vscode from "vscode";
import type { Agent } from "../../agent/agent";
import type { CommitProposal } from "../../agent/git-commands";
import { messageOf } from "../../core/util";
import type { CommitCard } from "../../core/views/protocol";
import { readVersioned, writeVersioned } from "../../system/store/versioned-file";

interface Open extends Pick<CommitCard, "id" | "isRunning" | "error"> {
  proposal: CommitProposal;
}

const fileOf = ({ chat }: Agent): string => path.join(chat.folder, "commit.json");

export class Commits {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  /** An agent is missing until its file has been read. */
  private readonly open = new WeakMap<Agent, Open | undefined>();
  /** Whose card was shown last. Its last keystroke may arrive when another chat is on the screen. */
  private shownBy?: Agent;
  private count = 0;

  /** It is put aside while a task runs, which may change the files. */
  cardFor(agent: Agent): CommitCard | undefined {
    const open = this.openIn(agent);
    if (!open || agent.isBusy) return undefined;
    this.shownBy = agent;
    const { proposal, ...card } = open;
    return { ...card, message: proposal.message, files: proposal.files, isStaged: proposal.isStaged };
  }

  /** Without a proposal, the card is closed. */
  offer(agent: Agent, proposal: CommitProposal | undefined): void {
    this.set(agent, proposal && { id: ++this.count, proposal });
  }

  /** Keeps the message and the ticks as the user has them now. */
  revise(id: number, message: string, paths: string[]): void {
    const agent = this.shownBy;
    const open = agent && this.openIn(agent);
    if (!agent || open?.id !== id) return;
    const ticked = new Set(paths);
    const files = open.proposal.files.map((file) => ({ ...file, isTicked: ticked.has(file.path) }));
    this.set(agent, { ...open, proposal: { ...open.proposal, message, files } });
  }

  /** After a failure the card stays, with the user's message. */
  async confirm(agent: Agent, id: number, message: string, paths: string[]): Promise<void> {
    this.revise(id, message, paths);
    const open = this.openIn(agent);
    if (open?.id !== id || open.isRunning) return;
    this.set(agent, { ...open, isRunning: true, error: undefined });
    // As upkeep, so that a change of chats does not close this one before it has the outcome.
    const error = await agent
      .keepUp(async () => (await import("../../agent/git-commands")).commitProposed(agent, open.proposal))
      .then(() => undefined, messageOf);
    if (this.openIn(agent)?.id === id) this.set(agent, error === undefined ? undefined : { ...open, error });
  }

  private openIn(agent: Agent): Open | undefined {
    if (!this.open.has(agent)) {
      const proposal = readVersioned<CommitProposal>(fileOf(agent));
      this.open.set(agent, proposal && { id: ++this.count, proposal });
    }
    return this.open.get(agent);
  }

  private set(agent: Agent, open: Open | undefined): void {
    this.open.set(agent, open);
    writeVersioned(fileOf(agent), open?.proposal, agent.services.host.redact);
    this.changed.fire();
  }
}
