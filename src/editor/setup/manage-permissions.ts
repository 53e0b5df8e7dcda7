import * as vscode from "vscode";
import { t } from "../../core/l10n";
import { skipOf } from "../../core/permissions/skips";
import type { Skip } from "../../core/ports/user";
import type { GrantFile } from "../../system/store/grant-file";
import { notify } from "../dialogs";

const WORKSPACE_LISTS = ["commands", "tools", "checks", "accepted", "declined"] as const;

function labelOf(skip: Skip): string {
  return skip.kind === "tool" ? skip.name : skip.kind === "path" ? skip.path : t("Commands outside the sandbox");
}

/** Lists this workspace's "Always" answers, and removes those that the user ticks. */
export async function managePermissions(grantFile: GrantFile, chatId: string): Promise<void> {
  const stored = { ...grantFile.read(), ...grantFile.forChat(chatId).read() };
  const descriptions = {
    commands: t("Command that runs unasked"),
    tools: t("Tool that runs unasked"),
    checks: t("This repository's check"),
    accepted: t("Hooks or MCP servers that may run"),
    declined: t("Hooks or MCP servers that are left off"),
    skipped: t("Skipped in this chat"),
  };
  const items = ([...WORKSPACE_LISTS, "skipped"] as const).flatMap((list) =>
    stored[list].map((value) => ({
      label:
        list === "skipped"
          ? labelOf(skipOf(value))
          : list === "accepted" || list === "declined"
            ? value.replace(/ \w+$/, "")
            : value,
      value,
      description: descriptions[list],
      list,
    })),
  );
  if (!items.length)
    return notify(
      "info",
      t("There are no “Always” answers in this workspace. Standing rules are in the myagent settings."),
    );
  const picked = await vscode.window.showQuickPick(items, {
    title: t("Tick the answers to forget"),
    canPickMany: true,
  });
  if (!picked?.length) return;
  const without = (list: keyof typeof stored, values: string[]): string[] =>
    values.filter((value) => !picked.some((item) => item.list === list && item.value === value));
  grantFile.change((grants) => {
    for (const list of WORKSPACE_LISTS) grants[list] = without(list, grants[list]);
    grants.skipped[chatId] = without("skipped", grants.skipped[chatId] ?? []);
  });
}
