import * as vscode from "vscode";
import { t } from "../core/l10n";
import type { Answer, Question } from "../core/ports";
import { unlessAborted } from "../core/util";
import {
  describeCaution,
  describeGrant,
  subjectOfQuestion,
  titleOfQuestion,
  withVisibleControls,
} from "../core/views/question";

/** A modal cannot scroll on every system, so a longer diff is cut, and says so. */
const DIFF_LINES = 40;

/** `otherChat` is the title of the chat that asks, when that is not the one on screen. */
export async function askInModal(question: Question, signal: AbortSignal, otherChat?: string): Promise<Answer> {
  const { action, cautions, grant } = question;
  const subject = subjectOfQuestion(question);
  const parts = [
    action.kind === "edit" ? firstLines(subject) : subject,
    cautions.map(describeCaution).join("\n"),
    grant && describeGrant(grant),
    otherChat && t("Asked by another chat: {0}", otherChat),
  ];
  const buttons: (vscode.MessageItem & { answer: Answer })[] = [
    { title: t("Allow"), answer: "allow" },
    ...(grant ? [{ title: t("Always Allow"), answer: "alwaysAllow" as const }] : []),
    { title: t("Always Skip"), answer: "alwaysSkip" },
  ];
  const title = withVisibleControls(`MyAgent: ${titleOfQuestion(question)}`);
  const options = { modal: true, detail: withVisibleControls(parts.filter(Boolean).join("\n\n")) };
  const chosen = await unlessAborted(vscode.window.showWarningMessage(title, options, ...buttons), signal);
  return chosen?.answer ?? "cancel";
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

/** Notifications turn `[text](command:…)` into a link, and the text may be a server's or a file's. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

/** Never awaited. */
export function notify(level: "info" | "warning" | "error", text: string): void {
  const { showInformationMessage: info, showWarningMessage: warning, showErrorMessage: error } = vscode.window;
  void { info, warning, error }[level](withoutLinks(text));
}
