import * as vscode from "vscode";
import type { Chats } from "../../agent/chats";
import { t } from "../../core/l10n";
import { messageOf, oneLine } from "../../core/util";
import { markdownOf } from "../../core/views/export";
import { type ChatEntry, listChats } from "../../system/store/chat-list";
import { confirm, notify } from "../dialogs";

type Item = vscode.QuickPickItem & { entry: ChatEntry };

/** A quick pick would show `$(name)` as an icon. */
const plain = (text: string): string => text.replaceAll("$(", "\\$(");

export async function exportChat(chats: Chats, id = chats.current.id): Promise<void> {
  const document = await vscode.workspace.openTextDocument({
    language: "markdown",
    content: markdownOf(chats.load(id).events),
  });
  await vscode.window.showTextDocument(document);
}

/** Searches all that was said in this workspace's chats. Each can be resumed, exported or deleted. */
export async function showHistory(chats: Chats, resume: (id: string) => Promise<void>): Promise<void> {
  const exportButton = { iconPath: new vscode.ThemeIcon("export"), tooltip: t("Export as Markdown") };
  const deleteButton = { iconPath: new vscode.ThemeIcon("trash"), tooltip: t("Delete") };
  const entries = await listChats(chats.root);
  const picker = vscode.window.createQuickPick<Item>();
  const filter = (query: string): void => {
    picker.items = entries.flatMap((entry) => {
      const at = entry.words.toLowerCase().indexOf(query.trim().toLowerCase());
      if (at < 0) return [];
      return {
        entry,
        label: plain(entry.title) || t("(no readable task)"),
        description: entry.changed.toLocaleString(vscode.env.language, { dateStyle: "medium", timeStyle: "short" }),
        detail: query.trim() ? plain(oneLine(entry.words.slice(Math.max(0, at - 30)), 120)) : undefined,
        alwaysShow: true,
        buttons: [exportButton, deleteButton],
      };
    });
  };
  const finish = (action: () => Promise<void>): void => {
    picker.hide();
    action().catch((error) => notify("error", messageOf(error)));
  };
  // Resuming stops the running task, which choosing the chat that is already open must not do.
  const open = async ({ id }: ChatEntry): Promise<void> =>
    id === chats.current.id ? vscode.commands.executeCommand("myagent.chat.focus") : resume(id);
  const remove = async ({ id, title }: ChatEntry): Promise<void> => {
    if (!(await confirm(t("Delete this chat for good?"), title, t("Delete")))) return;
    if (id === chats.current.id) await vscode.commands.executeCommand("myagent.newChat");
    chats.delete(id);
  };

  picker.placeholder = entries.length ? t("Search this workspace's chats") : t("This workspace has no chats yet");
  picker.onDidChangeValue(filter);
  picker.onDidAccept(() => picker.selectedItems.map(({ entry }) => finish(() => open(entry))));
  picker.onDidTriggerItemButton(({ item, button }) =>
    finish(() => (button === exportButton ? exportChat(chats, item.entry.id) : remove(item.entry))),
  );
  picker.onDidHide(() => picker.dispose());
  filter("");
  picker.show();
}
