/** What the user does in one run: a request, a revert, or a conversation. Each method returns the exit status. */
import type { Agent } from "../agent/agent";
import type { Chats } from "../agent/chats";
import { nextRevert, revertChanges } from "../agent/revert";
import { addSummary } from "../agent/summary";
import { t } from "../core/l10n";
import { type ChatEvent, currentTask, lastOfType, ofType } from "../core/log/events";
import { messageOf, oneLine, unique } from "../core/util";
import { pathsOf, revertRemarks, undoPlan } from "../core/views/reverts";
import type { Options } from "./options";
import type { Terminal } from "./terminal";

export const EXIT = { done: 0, notDone: 1, badInput: 2, stopped: 130 };

export class Session {
  private agent: Agent;

  /** `quit` aborts when the user wants to leave. */
  constructor(
    private readonly chats: Chats,
    private readonly terminal: Terminal,
    private readonly options: Options,
    private readonly quit: AbortSignal,
  ) {
    this.agent = chats.create();
  }

  /** False if nothing was running. */
  stopTask(): boolean {
    void this.agent.stop();
    return this.agent.isBusy;
  }

  async run(text: string): Promise<number> {
    const { mode, json } = this.options;
    const result = await this.agent.send({ text, attachments: [], images: [] }, mode);
    if (json) process.stdout.write(`${JSON.stringify(result)}\n`);
    if (result.status === "cancelled") return EXIT.stopped;
    const hadNobodyToAsk = ofType(currentTask(this.agent.chat.events), "result").some(({ isUnasked }) => isUnasked);
    return result.status === "done" && result.report.task !== "failed" && !hadNobodyToAsk ? EXIT.done : EXIT.notDone;
  }

  async converse(): Promise<number> {
    const { terminal, options, quit } = this;
    const isPerson = terminal.canAsk;
    if (isPerson) terminal.line(t("Type a request, or one of: {0}", "summary, reset, revert, exit"), "dim");
    let status = options.request ? await this.run(options.request) : EXIT.done;
    while (!quit.aborted) {
      const line = (await terminal.nextLine("myagent> ", quit))?.trim();
      const word = line?.toLowerCase();
      if (line === undefined || word === "exit" || word === "quit") break;
      if (word === "summary") addSummary(this.agent);
      else if (word === "reset") await this.reset();
      else if (word === "revert") await this.revert(this.agent);
      else if (line) status = await this.run(line);
    }
    return quit.aborted ? EXIT.stopped : isPerson ? EXIT.done : status;
  }

  /** Goes by the time of the task or the revert that it takes back, as a revert makes its chat the most recently changed one. */
  async revertLast(): Promise<number> {
    const { undoRevert } = this.options;
    let newest = { id: this.agent.chat.id, at: 0 };
    for (const { id, changed } of await this.chats.list()) {
      if (changed.getTime() < newest.at) break;
      const events = await this.eventsOf(id);
      const { undid } = undoRevert ? undoPlan(events) : nextRevert(this.agent.services, events);
      const at = events[undid[0] ?? -1]?.at ?? 0;
      if (at > newest.at) newest = { id, at };
    }
    return this.revert(this.chats.open(newest.id), undoRevert);
  }

  /** Opening a chat gives a task that was killed its end, and with that its revert. */
  private async eventsOf(id: string): Promise<readonly ChatEvent[]> {
    try {
      const agent = this.chats.open(id);
      await agent.settled();
      this.chats.close(agent);
      return agent.chat.events;
    } catch (error) {
      this.terminal.line(messageOf(error), "yellow");
      return [];
    }
  }

  private async reset(): Promise<void> {
    await this.agent.settled();
    if (this.agent.canClose) this.chats.close(this.agent);
    this.agent = this.chats.create();
    this.terminal.line(t("A new chat has begun."));
  }

  private async revert(agent: Agent, undoesRevert = false): Promise<number> {
    const { terminal } = this;
    await agent.settled();
    const plan = undoesRevert ? undoPlan(agent.chat.events) : nextRevert(agent.services, agent.chat.events);
    if (!plan.changes.length)
      return this.decline(undoesRevert ? t("There is no revert to undo.") : t("There is nothing to revert."));
    for (const path of pathsOf(plan.changes)) terminal.line(`  ${path}`);
    const task = lastOfType(agent.chat.events.slice(0, plan.undid[0]), "task");
    const question = undoesRevert
      ? t("Undo the last revert?")
      : t("Revert the changes of “{0}”?", oneLine(task?.text ?? "", 60));
    if (!this.options.yes) {
      if (!terminal.canAsk) return this.decline(`${question} ${t("There is no terminal to ask in. Add --yes.")}`);
      if (!(await terminal.confirm(question, this.quit))) return EXIT.notDone;
    }
    try {
      const reverted = await revertChanges(agent, plan);
      const restored = unique(reverted.changes.map(({ path }) => path));
      if (restored.length) terminal.line(t("Restored: {0}", restored.join(", ")), "green");
      for (const remark of revertRemarks(reverted)) terminal.line(remark, "yellow");
      return reverted.left.length ? EXIT.notDone : EXIT.done;
    } catch (error) {
      return this.decline(messageOf(error));
    }
  }

  private decline(reason: string): number {
    this.terminal.line(reason, "yellow");
    return EXIT.notDone;
  }
}
