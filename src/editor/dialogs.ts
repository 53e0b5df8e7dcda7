import * as vscode from "vscode";
import { t } from "../core/l10n";
import type { Answer } from "../core/ports/user";
import { unlessAborted } from "../core/util";
import type { ApprovalCard } from "../core/views/protocol";
import { withVisibleControls } from "../core/views/question";

/** A modal cannot scroll on every system, so a longer diff is cut, and says so. */
const DIFF_LINES = 40;

/** Undefined when the user would rather answer in the chat. */
export async function askInModal(card: ApprovalCard): Promise<Answer | undefined> {
  const { kind, subject, folder, cautions, alwaysAllow, alwaysSkip, otherChat } = card;
  const parts = [
    kind === "edit" ? firstLines(subject) : subject,
    folder,
    cautions.join("\n"),
    [alwaysAllow, alwaysSkip].filter(Boolean).join("\n"),
    otherChat && t("Asked by another chat: {0}", otherChat),
  ];
  const buttons: (vscode.MessageItem & { answer?: Answer })[] = [
    // The first button has the keyboard, so a stray space or Enter presses it. It decides nothing.
    { title: t("Answer in Chat") },
    { title: t("Allow"), answer: "allow" },
    ...(alwaysAllow ? [{ title: t("Always Allow"), answer: "alwaysAllow" as const }] : []),
    { title: t("Always Skip"), answer: "alwaysSkip" },
  ];
  const title = withVisibleControls(`MyAgent: ${card.title}`);
  const options = { modal: true, detail: withVisibleControls(parts.filter(Boolean).join("\n\n")) };
  const chosen = await vscode.window.showWarningMessage(title, options, ...buttons);
  return chosen ? chosen.answer : "cancel";
}

function firstLines(diff: string): string {
  const lines = diff.split("\n");
  const more = lines.length > DIFF_LINES ? [t("… and {0} more lines", lines.length - DIFF_LINES)] : [];
  return [...lines.slice(0, DIFF_LINES), ...more].join("\n");
}

export async function confirm(question: string, detail: string, button: string): Promise<boolean> {
  return (
    (await vscode.window.showWarningMessage(question, { modal: true, detail: withVisibleControls(detail) }, button)) ===
    button
  );
}

/** Shows the work in a notification with Cancel. Undefined if that is pressed. */
export async function withCancel<Value>(
  title: string,
  work: (signal: AbortSignal, progress: vscode.Progress<{ increment?: number; message?: string }>) => Promise<Value>,
): Promise<Value | undefined> {
  const stop = new AbortController();
  const options = { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    token.onCancellationRequested(() => stop.abort());
    return unlessAborted(work(stop.signal, progress), stop.signal);
  });
}

/** Notifications turn `[text](command:…)` into a link, and the text may be a server's or a file's. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

/** Never awaited. */
export function notify(level: "info" | "warning" | "error", text: string): void {
  const { showInformationMessage: info, showWarningMessage: warning, showErrorMessage: error } = vscode.window;
  void { info, warning, error }[level](withoutLinks(text));
}
