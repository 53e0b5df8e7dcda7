import * as vscode from "vscode";
import type { Models } from "../../agent/models";
import { t } from "../../core/l10n";
import { oneLine } from "../../core/util";
import { waitsForUser } from "../../core/views/activity";
import { describeUsage } from "../../core/views/usage";
import { settingsInForce } from "../settings";
import type { Screen } from "./screen";

const REFRESH_MS = 250;

/** The month's requests, and what a running task is waiting for. */
export function statusBar(screen: Screen, models: Models): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("myagent.status", vscode.StatusBarAlignment.Right);
  item.name = "MyAgent";
  let timer: NodeJS.Timeout | undefined;
  const refresh = (): void => {
    timer = undefined;
    const usage = models.usage(settingsInForce());
    const busy = screen.busyAgents();
    const agent = busy.find(({ live }) => waitsForUser(live.activity)) ?? busy[0];
    const waiting = agent?.live.description ?? "";
    const elsewhere = busy.filter((each) => !screen.shows(each)).length;
    item.command = elsewhere ? "myagent.history" : "myagent.chat.focus";
    const words =
      [
        oneLine(waiting, 32).replaceAll("$(", "("),
        elsewhere && t("Other chats: {0}", elsewhere),
        usage && describeUsage(usage).label,
      ]
        .filter(Boolean)
        .join(" · ") || "MyAgent";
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
    screen.onChange,
    vscode.window.onDidChangeWindowState,
    vscode.workspace.onDidChangeConfiguration,
  ].map((event) => event(schedule));
  return vscode.Disposable.from(item, ...listeners, { dispose: () => clearTimeout(timer) });
}
