/** Turns what the user types, anywhere, into a task or a command. */
import * as vscode from "vscode";
import { t } from "../../core/l10n";
import { MODES, type Remedy, type TaskResult } from "../../core/log/events";
import { lastOfType } from "../../core/log/queries";
import { isRecord, messageOf } from "../../core/util";
import type { Replaced } from "../../core/views/protocol";
import { selectionOf } from "../../core/views/transcript";
import { writeModelSettings } from "../settings";
import type { Commits } from "./commits";
import type { EditorContext } from "./editor-context";
import { skillNames } from "./files";
import type { Screen } from "./screen";

const SLASH_COMMANDS = new Map([
  ["/new", "newChat"],
  ["/summary", "showSummary"],
  ["/compact", "compact"],
]);

export class Composer {
  constructor(
    private readonly screen: Screen,
    private readonly context: EditorContext,
    private readonly commits: Commits,
  ) {}

  /** The Run Task command. */
  async runTask(given: unknown, reveal: () => void): Promise<TaskResult | undefined> {
    const asked =
      given ??
      (
        await vscode.window.showInputBox({
          title: "MyAgent",
          prompt: t("What should MyAgent do?"),
          ignoreFocusOut: true,
        })
      )?.trim();
    if (given === undefined && !asked) return undefined;
    const { task, mode: named } = isRecord(asked) ? asked : { task: asked, mode: undefined };
    const mode = MODES.find((each) => each === named);
    if (typeof task !== "string" || !task.trim() || mode !== named)
      throw new Error('myagent.runTask takes a task as a string, or { task, mode?: "agent" | "readOnly" | "auto" }.');
    reveal();
    const agent = this.screen.agent();
    const message = { text: task, images: [], attachments: this.context.attachmentsFor(task) };
    // The user has turned to something else, and a task that waits for their answer would hold it up for good.
    if (agent.live.activity?.is === "inquiring") await agent.stop();
    return agent.send(message, mode ?? agent.mode, false);
  }

  /** From a chat view. `replaces` is the earlier message that this is an edit of. */
  async submit(message: string, images: string[], replaces?: Replaced): Promise<unknown> {
    const command = SLASH_COMMANDS.get(message.trim());
    if (command) return vscode.commands.executeCommand(`myagent.${command}`);
    const [, name, wishes = ""] = /^\/(review|commit)(?:\s+(.*))?$/s.exec(message.trim()) ?? [];
    // The user's own skill of that name comes first.
    if (name && !(await skillNames()).includes(name)) return this.runGitCommand(name, wishes);
    if (!replaces) return this.send(message, images);
    const original = this.screen.agent();
    const event = original.chat.events[replaces.index];
    const kept = event?.type === "task" && replaces.keepsSelection ? selectionOf(event) : [];
    await original.stop();
    await original.settled();
    this.screen.branchAt(replaces.index, replaces.mode);
    const attachments = this.context.attachmentsFor(message, kept);
    return this.screen.agent().send({ text: message, images, attachments }, replaces.mode);
  }

  async sendUnsent(index: number): Promise<unknown> {
    const agent = this.screen.agent();
    const event = agent.chat.events[index];
    if (event?.type !== "notice" || !event.unsent) return undefined;
    // It is read-only if it was written so, or if the switch says so now.
    return agent.send(event.unsent.message, event.unsent.mode === "readOnly" ? "readOnly" : undefined, false);
  }

  carryOutPlan(): Promise<TaskResult> {
    const agent = this.screen.agent();
    this.screen.setMode("agent");
    return agent.send({ text: t("Read-only mode is off. Carry out the plan."), attachments: [], images: [] }, "agent");
  }

  addProvingTest(): Promise<TaskResult> {
    const agent = this.screen.agent();
    const message = { text: t("Add a test that proves this change."), attachments: [], images: [], takesUp: true };
    return agent.send(message, agent.mode === "readOnly" ? "agent" : agent.mode);
  }

  async apply(remedy: Remedy): Promise<unknown> {
    const run = vscode.commands.executeCommand;
    if (remedy === "setApiKey") return run("myagent.setApiKey");
    if (remedy === "setUp") return run("myagent.setUpModel");
    if (remedy === "openFolder") return run("vscode.openFolder");
    if (remedy === "useTextActions") await writeModelSettings({ actions: "auto" });
    const agent = this.screen.agent();
    const { events } = agent.chat;
    const task = lastOfType(events, "task");
    const mode = task?.mode === "readOnly" ? "readOnly" : agent.mode;
    const end = lastOfType(events, "end");
    if (remedy === "openSettings") return (await import("../setup/open-setting")).openSettingNamedIn(end?.answer ?? "");
    if (!task || end?.requests || end?.status === "done")
      return agent.send({ text: t("Continue."), attachments: [], images: [] }, mode);
    // A task that never reached the model is sent again, with all that it names and with what was selected then.
    const { text, images, isAside, takesUp } = task;
    const attachments = this.context.attachmentsFor(text, selectionOf(task));
    return agent.send({ text, images, attachments, isAside, takesUp }, mode);
  }

  private async runGitCommand(name: string, wishes: string): Promise<void> {
    const agent = this.screen.agent();
    const { proposeCommit, reviewChanges } = await import("../../agent/git-commands");
    try {
      if (name === "review") return void (await reviewChanges(agent, wishes));
      this.commits.offer(agent, undefined);
      // The chat stays open meanwhile, also if the user goes on to another.
      const release = agent.hold();
      await proposeCommit(agent, wishes)
        .then((proposal) => this.commits.offer(agent, proposal))
        .finally(release);
    } catch (error) {
      agent.warn(`/${name}: ${messageOf(error)}`);
    }
  }

  private send(message: string, images: string[]): Promise<TaskResult> {
    return this.screen.agent().send({ text: message, images, attachments: this.context.attachmentsFor(message) });
  }
}
