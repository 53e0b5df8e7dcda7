/** Shows a task's changes, and takes them back. */
import * as vscode from "vscode";
import type { Agent } from "../../agent/agent";
import { t } from "../../core/l10n";
import { endAt, lastOfType } from "../../core/log/queries";
import { oneLine } from "../../core/util";
import { filePlan, pathsOf, planBackTo, type RevertPlan, taskPlan, undoPlan } from "../../core/views/reverts";
import type { Snapshots } from "../../system/checkpoints/snapshots";
import type { Screen } from "../chat/screen";
import { confirm, notify } from "../dialogs";
import { workspaceFolders } from "../documents/workspace";

const SCHEME = "myagent-snapshot";
const LISTED_FILES = 15;

/** Loaded with the first revert, so that it costs activation nothing. */
const reverter = (): Promise<typeof import("../../agent/revert")> => import("../../agent/revert");

export class Changes implements vscode.TextDocumentContentProvider {
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, this);

  constructor(
    private readonly screen: Screen,
    private readonly snapshots: Snapshots,
  ) {}

  async revertLastTask(): Promise<void> {
    const agent = await this.stoppedAgent();
    await confirmTaskRevert(agent, (await reverter()).nextRevert(agent.services, agent.chat.events));
  }

  /** The task that ended at `index`, or one file of it. */
  async revert(index: number, path?: string): Promise<void> {
    const agent = this.screen.agent();
    await agent.settled();
    const { events } = agent.chat;
    if (path === undefined) await confirmTaskRevert(agent, taskPlan(events, index));
    else await confirmAndRevert(agent, t("Revert this task's changes to {0}?", path), filePlan(events, index, path));
  }

  async restoreTo(index: number): Promise<void> {
    const agent = await this.stoppedAgent();
    const question = t("Restore the files to how they were before this message?");
    await confirmAndRevert(agent, question, planBackTo(agent.chat.events, index));
  }

  /** `index` is the position of the revert whose own Undo was pressed. */
  async undoRevert(index?: number): Promise<void> {
    const agent = await this.stoppedAgent();
    const { events } = agent.chat;
    const [plan, event] = [undoPlan(events), events[index ?? -1]];
    const isOther = index !== undefined && event?.type === "revert" && !plan.undid.includes(index);
    await confirmAndRevert(
      agent,
      t("Undo the last revert?"),
      isOther ? { undid: [index], changes: event.changes } : plan,
    );
  }

  /** The changes of the task that ended at `index`: one file's, or all in one editor. */
  async show(index?: number, path?: string): Promise<void> {
    const { events } = this.screen.agent().chat;
    const end = endAt(events, index ?? events.findLastIndex((_, each) => endAt(events, each)?.files.length));
    if (!end) return notify("info", t("No task in this chat has changed a file."));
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
      (await this.snapshots.blobs.textOf(query || null)) ?? t("This version is binary, too large, or no longer stored.")
    );
  }

  dispose(): void {
    this.registration.dispose();
  }

  private async stoppedAgent(): Promise<Agent> {
    const agent = this.screen.agent();
    await agent.stop();
    await agent.settled();
    return agent;
  }
}

function confirmTaskRevert(agent: Agent, plan: RevertPlan): Promise<void> {
  const task = lastOfType(agent.chat.events.slice(0, plan.undid[0]), "task");
  return confirmAndRevert(agent, t("Revert the changes of “{0}”?", oneLine(task?.text ?? "", 60)), plan);
}

async function confirmAndRevert(agent: Agent, question: string, plan: RevertPlan): Promise<void> {
  const paths = pathsOf(plan.changes);
  if (!paths.length) return notify("info", t("There is nothing to revert."));
  const more = paths.length > LISTED_FILES ? [t("… and {0} more", paths.length - LISTED_FILES)] : [];
  const isInQuestion = plan.paths?.length === 1;
  const detail = [
    ...(isInQuestion ? [] : [...paths.slice(0, LISTED_FILES), ...more, ""]),
    t("Later changes are merged, or left alone and named. The revert can be undone."),
    ...((plan.paths?.length ?? 0) > 1 ? [t("These go together, because one was moved or copied to another.")] : []),
    ...(agent.isBusy ? [t("The running task is stopped first.")] : []),
  ];
  if (!(await confirm(question, detail.join("\n"), t("Revert")))) return;
  await agent.stop();
  const { left } = await (await reverter()).revertChanges(agent, plan);
  if (left.length) notify("warning", t("Not restored: {0}", oneLine(left.map(({ path }) => path).join(", "), 300)));
}
