import * as vscode from "vscode";
import { skipOf } from "../../core/harness/skips";
import { t } from "../../core/l10n";
import type { Skip } from "../../core/ports";
import type { GrantFile } from "../../system/store/grant-file";
import { notify } from "../dialogs";

function labelOf(skip: Skip): string {
  return skip.kind === "tool" ? skip.name : skip.kind === "path" ? skip.path : t("Commands outside the sandbox");
}

/** Lists this workspace's "Always" answers, and removes those that the user ticks. */
export async function managePermissions(grantFile: GrantFile, chatId: string): Promise<void> {
  const stored = grantFile.forChat(chatId).read();
  const descriptions = {
    commands: t("Command that runs unasked"),
    tools: t("Tool that runs unasked"),
    checks: t("This repository's check"),
    skipped: t("Skipped in this chat"),
  };
  const items = (["commands", "tools", "checks", "skipped"] as const).flatMap((list) =>
    stored[list].map((value) => ({
      label: list === "skipped" ? labelOf(skipOf(value)) : value,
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
    grants.commands = without("commands", grants.commands);
    grants.tools = without("tools", grants.tools);
    grants.checks = without("checks", grants.checks);
    grants.skipped[chatId] = without("skipped", grants.skipped[chatId] ?? []);
  });
}
