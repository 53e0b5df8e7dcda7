/** The commit that waits on a card in the chat. */
import * as vscode from "vscode";
import type { Agent } from "../../agent/agent";
import type { CommitProposal } from "../../agent/git-commands";
import { messageOf } from "../../core/util";
import type { CommitCard } from "../../core/views/protocol";

export class Commits {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  private open?: { agent: Agent; proposal: CommitProposal; card: CommitCard };
  private count = 0;

  /** It is put aside while a task runs, which may change the files. */
  cardFor(agent: Agent): CommitCard | undefined {
    return this.open?.agent === agent && !agent.isBusy ? this.open.card : undefined;
  }

  offer(agent: Agent, proposal: CommitProposal): void {
    const { message, files, isStaged } = proposal;
    this.open = { agent, proposal, card: { id: ++this.count, message, files, isStaged } };
    this.changed.fire();
  }

  /** After a failure the card stays, with the user's message. */
  async confirm(id: number, message: string, paths: string[]): Promise<void> {
    const { open } = this;
    if (open?.card.id !== id || open.card.isRunning) return;
    open.card = { ...open.card, isRunning: true, error: undefined };
    this.changed.fire();
    try {
      await open.proposal.commit(message, paths);
      if (this.open === open) this.open = undefined;
    } catch (error) {
      open.card = { ...open.card, isRunning: false, error: messageOf(error) };
    }
    this.changed.fire();
  }

  cancel(): void {
    this.open = undefined;
    this.changed.fire();
  }
}
