/** "Add to MyAgent", "Explain" and "Fix with MyAgent". Each names its code as an @-mention, which the user can see. */
import * as vscode from "vscode";
import { t } from "../../core/l10n";
import { oneLine } from "../../core/util";
import { rangeLabel, shareablePaths } from "./editor-context";

const LINES_AROUND = 12;

function mentionOf(uri: vscode.Uri | undefined, range: vscode.Range | undefined): string {
  const path = uri && shareablePaths()(uri);
  if (!path) throw new Error(t("Open a file that is in the workspace and not protected."));
  return `@${/\s/.test(path) ? `"${path}"` : path}${range && !range.isEmpty ? rangeLabel(range) : ""}`;
}

export function selectionMention(): string {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.isUntitled && !editor.selection.isEmpty)
    return `@${editor.document.uri.path}${rangeLabel(editor.selection)}`;
  return mentionOf(editor?.document.uri, editor?.selection);
}

export function explainTask(): { task: string; mode: "readOnly" } {
  return { task: t("Explain {0}", selectionMention()), mode: "readOnly" };
}

/** A diagnostic quotes the code, and a page that the code names with @ is not the user's wish. */
const withoutMentions = (text: string): string => text.replace(/@(?="?https?:)/gi, "");

/** For the given diagnostics; without any, for those on the selected lines. */
export function fixTask(given?: vscode.Uri, known?: vscode.Diagnostic[]): string {
  const editor = vscode.window.activeTextEditor;
  const uri = given ?? editor?.document.uri;
  const isSelected = ({ range }: vscode.Diagnostic): boolean =>
    range.start.line <= (editor?.selection.end.line ?? 0) && range.end.line >= (editor?.selection.start.line ?? 0);
  const diagnostics = Array.isArray(known) ? known : uri ? vscode.languages.getDiagnostics(uri).filter(isSelected) : [];
  const [first] = diagnostics;
  if (!first) throw new Error(t("There is no problem on the selected lines."));
  const around = new vscode.Range(
    Math.max(0, first.range.start.line - LINES_AROUND),
    0,
    first.range.end.line + LINES_AROUND,
    1,
  );
  const problems = diagnostics.map(
    ({ range, message }) => `${range.start.line + 1}: ${withoutMentions(oneLine(message, 400))}`,
  );
  return [t("Fix this problem in {0}", mentionOf(uri, around)), ...problems].join("\n");
}

export function registerQuickFix(): vscode.Disposable {
  const provideCodeActions = (
    document: vscode.TextDocument,
    _: vscode.Range,
    { diagnostics }: vscode.CodeActionContext,
  ): vscode.CodeAction[] => {
    const problems = diagnostics.filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning);
    const title = t("Fix with MyAgent");
    const command = { title, command: "myagent.fix", arguments: [document.uri, problems] };
    return problems.length && shareablePaths()(document.uri)
      ? [{ title, kind: vscode.CodeActionKind.QuickFix, diagnostics: problems, command }]
      : [];
  };
  return vscode.languages.registerCodeActionsProvider(
    { scheme: "file" },
    { provideCodeActions },
    { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
  );
}
