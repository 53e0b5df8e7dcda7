/** Shows a task's changes, and takes them back. */
import * as vscode from "vscode";
import type { Agent } from "../../agent/agent";
import type { Chats } from "../../agent/chats";
import { lastOfType } from "../../core/events";
import { t } from "../../core/l10n";
import { oneLine, unique } from "../../core/util";
import { lastTaskPlan, planBackTo, planFor, type RevertPlan, revertNote } from "../../core/views/reverts";
import { textOf } from "../../system/checkpoints/checkpoint";
import { revert } from "../../system/checkpoints/revert";
import type { Snapshots } from "../../system/checkpoints/snapshots";
import { confirm, notify } from "../dialogs";
import { unsavedPaths, workspaceFolders } from "../documents/workspace";

const SCHEME = "myagent-snapshot";
const LISTED_FILES = 15;

export class Changes implements vscode.TextDocumentContentProvider {
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, this);

  constructor(
    private readonly chats: Chats,
    private readonly snapshots: Snapshots,
    private readonly agent: Agent,
  ) {}

  async revertLastTask(): Promise<void> {
    await this.agent.stop();
    const { events } = this.chats.current;
    const plan = lastTaskPlan(events);
    const task = lastOfType(events.slice(0, plan.undid[0]), "task");
    await this.confirmAndRevert(t("Revert the changes of “{0}”?", oneLine(task?.text ?? "", 60)), plan);
  }

  async restoreTo(index: number): Promise<void> {
    await this.agent.stop();
    await this.confirmAndRevert(
      t("Restore the files to how they were before this message?"),
      planBackTo(this.chats.current.events, index),
    );
  }

  async undoRevert(): Promise<void> {
    await this.agent.stop();
    const { events } = this.chats.current;
    await this.confirmAndRevert(
      t("Undo the last revert?"),
      planFor(events, [events.findLastIndex(({ type }) => type === "revert")]),
    );
  }

  /** The changes of the task that ended at `index`: one file's, or all in one editor. */
  async show(index?: number, path?: string): Promise<void> {
    const { events } = this.chats.current;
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

  private async confirmAndRevert(question: string, { undid, changes }: RevertPlan): Promise<void> {
    const chat = this.chats.current;
    const paths = unique(changes.map((change) => change.path));
    if (!paths.length) return notify("info", t("There is nothing to revert."));
    const more = paths.length > LISTED_FILES ? [t("… and {0} more", paths.length - LISTED_FILES)] : [];
    const detail = [
      ...paths.slice(0, LISTED_FILES),
      ...more,
      "",
      t("Later changes are merged, or left alone and named. The revert can be undone."),
    ];
    if (!(await confirm(question, detail.join("\n"), t("Revert")))) return;
    await this.agent.stop();
    const folders = workspaceFolders();
    const reverted = revert(changes, { blobs: this.snapshots.blobs, folders, unsaved: unsavedPaths(folders) });
    chat.add({ type: "revert", undid, ...reverted });
    chat.add({ type: "note", text: revertNote(reverted) });
    if (reverted.left.length)
      notify("warning", t("Not restored: {0}", oneLine(reverted.left.map(({ path }) => path).join(", "), 300)));
  }
}
