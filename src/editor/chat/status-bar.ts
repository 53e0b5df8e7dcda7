import * as vscode from "vscode";
import type { Live } from "../../agent/live";
import type { Models } from "../../agent/models";
import { t } from "../../core/l10n";
import { oneLine } from "../../core/util";
import { describeUsage } from "../../core/views/usage";

const REFRESH_MS = 250;

/** The month's requests, and what a running task is waiting for. */
export function statusBar(live: Live, models: Models): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("myagent.status", vscode.StatusBarAlignment.Right);
  item.name = "MyAgent";
  item.command = "myagent.chat.focus";
  let timer: NodeJS.Timeout | undefined;
  const refresh = (): void => {
    timer = undefined;
    const usage = models.usage();
    const { waiting } = live.state;
    const words =
      [oneLine(waiting, 32).replaceAll("$(", "("), usage && describeUsage(usage).text].filter(Boolean).join(" · ") ||
      "MyAgent";
    item.text = `${waiting ? "$(pulse)" : "$(sparkle)"} ${words}`;
    item.tooltip = usage ? describeUsage(usage).detail : t("Open MyAgent");
    item.accessibilityInformation = { label: `MyAgent: ${words}` };
    item.backgroundColor =
      usage && describeUsage(usage).isNearLimit ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    item.show();
  };
  const schedule = (): void => {
    timer ??= setTimeout(refresh, REFRESH_MS);
  };
  schedule();
  // Another window may have made requests while this one was in the background.
  const listeners = [
    live.onChange,
    vscode.window.onDidChangeWindowState,
    vscode.workspace.onDidChangeConfiguration,
  ].map((event) => event(schedule));
  return vscode.Disposable.from(item, ...listeners, { dispose: () => clearTimeout(timer) });
}
