import { setImmediate } from "node:timers/promises";
import * as vscode from "vscode";
import type { Agent } from "../../agent/agent";
import { t } from "../../core/l10n";
import { messageOf } from "../../core/util";
import { describeActivity, waitsForUser } from "../../core/views/activity";
import { markdownOf } from "../../core/views/export";
import { quietly } from "../../system/files/disk";
import { type ChatEntry, matchIn } from "../../system/store/chat-list";
import { confirm, notify } from "../dialogs";
import type { Screen } from "./screen";

type Item = vscode.QuickPickItem & { entry: ChatEntry };

/** A quick pick would show `$(name)` as an icon. */
const plain = (text: string): string => text.replaceAll("$(", "\\$(");

export async function exportChat(screen: Screen, id = screen.agent().chat.id): Promise<void> {
  const content = markdownOf(screen.chats.eventsOf(id));
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: "markdown", content }));
}

/** Undefined for a chat that is idle. */
function statusOf(agent: Agent | undefined): { icon: string; words: string } | undefined {
  const activity = agent?.live.activity;
  if (!activity) return undefined;
  if (waitsForUser(activity)) return { icon: "$(bell-dot)", words: describeActivity(activity) };
  if (activity.is === "waitingForFolder") return { icon: "$(clock)", words: describeActivity(activity) };
  return { icon: "$(loading~spin)", words: t("Running") };
}

/** Searches all that this workspace's chats show. Each can be resumed, exported or deleted. */
export async function showHistory(screen: Screen, resume: (id: string) => void): Promise<void> {
  const { chats } = screen;
  const exportButton = { iconPath: new vscode.ThemeIcon("export"), tooltip: t("Export as Markdown") };
  const deleteButton = { iconPath: new vscode.ThemeIcon("trash"), tooltip: t("Delete") };
  const entries = await chats.list();
  const picker = vscode.window.createQuickPick<Item>();
  const itemsFor = (query: string): Item[] =>
    entries.flatMap((entry) => {
      const match = query ? matchIn(entry, query) : "";
      if (match === undefined) return [];
      const status = statusOf(chats.agentOf(entry.id));
      const title = plain(entry.title) || t("(no readable task)");
      const changed = entry.changed.toLocaleString(vscode.env.language, { dateStyle: "medium", timeStyle: "short" });
      const isBranch = entry.branch !== undefined;
      return {
        entry,
        label: [status?.icon, isBranch && "$(git-branch)", title].filter(Boolean).join(" "),
        description: status?.words ?? changed,
        detail: plain(match || (isBranch ? t("Branch: {0}", entry.branch ?? "") : "")) || undefined,
        alwaysShow: true,
        buttons: [exportButton, deleteButton],
      };
    });
  const filter = (): void => {
    picker.items = itemsFor(picker.value.trim());
  };
  const statuses = (): string => JSON.stringify(chats.openAgents.map(statusOf));
  let shownStatuses = statuses();
  const following = screen.onChange(() => {
    if (statuses() === shownStatuses) return;
    shownStatuses = statuses();
    const active = picker.activeItems[0]?.entry;
    filter();
    picker.activeItems = picker.items.filter(({ entry }) => entry === active);
  });
  const finish = (action: () => Promise<void>): void => {
    picker.hide();
    action().catch((error) => notify("error", messageOf(error)));
  };
  const remove = async ({ id, title }: ChatEntry): Promise<void> => {
    if (!(await confirm(t("Delete this chat for good?"), title, t("Delete")))) return;
    if (id === screen.agent().chat.id) screen.startNew();
    await chats.delete(id);
  };

  picker.placeholder = entries.length ? t("Search this workspace's chats") : t("This workspace has no chats yet");
  picker.onDidChangeValue(filter);
  picker.onDidAccept(() => picker.selectedItems.map(({ entry }) => finish(async () => resume(entry.id))));
  picker.onDidTriggerItemButton(({ item, button }) =>
    finish(() => (button === exportButton ? exportChat(screen, item.entry.id) : remove(item.entry))),
  );
  let isClosed = false;
  picker.onDidHide(() => {
    isClosed = true;
    vscode.Disposable.from(following, picker).dispose();
  });
  filter();
  picker.show();
  picker.busy = true;
  for (const entry of entries) {
    // The list is shown first, and stays quick to type in while the chats are read whole.
    await setImmediate();
    if (isClosed) return;
    entry.words += quietly(() => `\n${markdownOf(chats.eventsOf(entry.id))}`) ?? "";
  }
  picker.busy = false;
  if (picker.value.trim()) filter();
}
