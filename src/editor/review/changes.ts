/** Shows a task's changes, and takes them back. */
import * as vscode from "vscode";
import type { Agent } from "../../agent/agent";
import { revertChanges } from "../../agent/revert";
import { lastOfType } from "../../core/events";
import { t } from "../../core/l10n";
import { oneLine, unique } from "../../core/util";
import { lastTaskPlan, planBackTo, planFor, type RevertPlan } from "../../core/views/reverts";
import { textOf } from "../../system/checkpoints/checkpoint";
import type { Snapshots } from "../../system/checkpoints/snapshots";
import type { Screen } from "../chat/screen";
import { confirm, notify } from "../dialogs";
import { workspaceFolders } from "../documents/workspace";

const SCHEME = "myagent-snapshot";
const LISTED_FILES = 15;

export class Changes implements vscode.TextDocumentContentProvider {
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, this);

  constructor(
    private readonly screen: Screen,
    private readonly snapshots: Snapshots,
  ) {}

  async revertLastTask(): Promise<void> {
    const agent = await this.stoppedAgent();
    const plan = lastTaskPlan(agent.chat.events);
    const task = lastOfType(agent.chat.events.slice(0, plan.undid[0]), "task");
    await confirmAndRevert(agent, t("Revert the changes of “{0}”?", oneLine(task?.text ?? "", 60)), plan);
  }

  async restoreTo(index: number): Promise<void> {
    const agent = await this.stoppedAgent();
    const question = t("Restore the files to how they were before this message?");
    await confirmAndRevert(agent, question, planBackTo(agent.chat.events, index));
  }

  async undoRevert(): Promise<void> {
    const agent = await this.stoppedAgent();
    const { events } = agent.chat;
    const plan = planFor(events, [events.findLastIndex(({ type }) => type === "revert")]);
    await confirmAndRevert(agent, t("Undo the last revert?"), plan);
  }

  /** The changes of the task that ended at `index`: one file's, or all in one editor. */
  async show(index?: number, path?: string): Promise<void> {
    const { events } = this.screen.agent().chat;
    const end =
      index === undefined ? events.findLast((event) => event.type === "end" && event.files.length) : events[index];
    if (end?.type !== "end") return notify("info", t("No task in this chat has changed a file."));
    const folders = workspaceFolders();
    const files = end.files
      .filter((file) => !path || file.path === path)
      .map((file) => {
        const version = (hash: string | null): vscode.Uri =>
          vscode.Uri.from({ scheme: SCHEME, path: `/${file.path}`, query: hash ?? "" });
        return [vscode.Uri.file(folders.absolute(file.path)), version(file.before), version(file.after)];
      });
    if (path) await vscode.commands.executeCommand("vscode.diff", files[0]?.[1], files[0]?.[2], path);
    else await vscode.commands.executeCommand("vscode.changes", t("MyAgent's changes"), files);
  }

  async provideTextDocumentContent({ query }: vscode.Uri): Promise<string> {
    return (
      (await textOf(this.snapshots, query || null)) ?? t("This version is binary, too large, or no longer stored.")
    );
  }

  dispose(): void {
    this.registration.dispose();
  }

  private async stoppedAgent(): Promise<Agent> {
    const agent = this.screen.agent();
    await agent.stop();
    return agent;
  }
}

async function confirmAndRevert(agent: Agent, question: string, plan: RevertPlan): Promise<void> {
  const paths = unique(plan.changes.map((change) => change.path));
  if (!paths.length) return notify("info", t("There is nothing to revert."));
  const more = paths.length > LISTED_FILES ? [t("… and {0} more", paths.length - LISTED_FILES)] : [];
  const detail = [
    ...paths.slice(0, LISTED_FILES),
    ...more,
    "",
    t("Later changes are merged, or left alone and named. The revert can be undone."),
  ];
  if (!(await confirm(question, detail.join("\n"), t("Revert")))) return;
  await agent.stop();
  const { left } = revertChanges(agent, plan);
  if (left.length) notify("warning", t("Not restored: {0}", oneLine(left.map(({ path }) => path).join(", "), 300)));
}
