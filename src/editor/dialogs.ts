import * as vscode from "vscode";
import { t } from "../core/l10n";
import type { Answer, Approver } from "../core/ports";
import { unlessAborted } from "../core/util";

/** Control and direction characters could make a dialog show something other than what will run. */
function visible(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}

export const modalApprover: Approver = {
  async ask({ title, detail, always }, signal) {
    const buttons: (vscode.MessageItem & { answer: Answer })[] = [
      { title: t("Allow"), answer: "allow" },
      ...(always ? [{ title: t("Always Allow"), answer: "alwaysAllow" as const }] : []),
      { title: t("Always Skip"), answer: "alwaysSkip" },
    ];
    const options = { modal: true, detail: visible([detail, always].filter(Boolean).join("\n\n")) };
    const chosen = await unlessAborted(
      vscode.window.showWarningMessage(visible(`MyAgent: ${title}`), options, ...buttons),
      signal,
    );
    return chosen?.answer ?? "cancel";
  },
};

export async function confirm(question: string, detail: string, button: string): Promise<boolean> {
  return (
    (await vscode.window.showWarningMessage(question, { modal: true, detail: visible(detail) }, button)) === button
  );
}

/** Never awaited. Notifications turn `[text](command:…)` into a link, and the text may be a server's or a file's. */
export function notify(level: "info" | "warning" | "error", text: string): void {
  const { showInformationMessage: info, showWarningMessage: warning, showErrorMessage: error } = vscode.window;
  void { info, warning, error }[level](text.replaceAll("](", "] ("));
}
