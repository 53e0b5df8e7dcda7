/** Tells a user who is looking elsewhere that a task has ended, or waits for them. */
import * as vscode from "vscode";
import type { Agent } from "../../agent/agent";
import { t } from "../../core/l10n";
import { waitsForUser } from "../../core/views/activity";
import { titleOf } from "../../core/views/transcript";
import { withoutLinks } from "../dialogs";
import type { Screen } from "./screen";

/** VS Code keeps a notification on the screen for as long as its window is not in front. */
export function signs(screen: Screen): vscode.Disposable {
  /** One sign serves all of a task's questions until the user has come back. */
  const announced = new Set<Agent>();
  return vscode.Disposable.from(
    screen.onEvent(({ event, agent }) => {
      if (event.type !== "end") return;
      announced.delete(agent);
      if (event.status !== "cancelled" && !(screen.shows(agent) && vscode.window.state.focused))
        void announce(agent, t("The task in “{0}” has ended.", titleOf(agent.chat.events)));
    }),
    screen.onChange(() => {
      if (vscode.window.state.focused) return;
      for (const agent of screen.busyAgents()) {
        if (!waitsForUser(agent.live.activity) || announced.has(agent)) continue;
        announced.add(agent);
        void announce(agent, t("The task in “{0}” is waiting for you.", titleOf(agent.chat.events)));
      }
    }),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && announced.clear()),
  );
}

async function announce({ chat }: Agent, text: string): Promise<void> {
  if (await vscode.window.showInformationMessage(withoutLinks(text), t("Open Chat")))
    await vscode.commands.executeCommand("myagent.resumeChat", chat.id);
}
