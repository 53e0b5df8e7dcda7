/**
 * Reopening a document in its real encoding is a step of Undo, and VS Code has no way to drop it. Undoing that step
 * brings back the garbled text, which a save would write over the file.
 */
import * as vscode from "vscode";
import { t } from "../../core/l10n";
import { notify } from "../dialogs";

/** Takes such an Undo back, for as long as the document stays open. `garbled` is its text before it was reopened. */
export function guardUndo(document: vscode.TextDocument, garbled: string): void {
  const [good, encoding] = [document.getText(), document.encoding];
  if (good === garbled) return;
  let repair = Promise.resolve();
  // Quick presses of Undo may go past that text, to an earlier one that is garbled in the same way.
  const sign = [...garbled.matchAll(/\P{ASCII}+/gu)].find(([run]) => !good.includes(run))?.[0] ?? garbled;
  const isGarbled = (): boolean => document.encoding === encoding && document.getText().includes(sign);
  const takeBack = async (): Promise<void> => {
    if (!isGarbled()) return;
    if (vscode.window.activeTextEditor?.document === document) await vscode.commands.executeCommand("redo");
    if (isGarbled()) {
      const edit = new vscode.WorkspaceEdit();
      edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), good);
      await vscode.workspace.applyEdit(edit);
    }
    notify(
      "info",
      t("Undo stops here. Before this, the file was open in the wrong encoding, and its text was garbled."),
    );
  };
  const listeners = vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument((event) => {
      if (event.document === document && event.reason === vscode.TextDocumentChangeReason.Undo && isGarbled())
        repair = repair.then(takeBack);
    }),
    vscode.workspace.onWillSaveTextDocument((event) => event.document === document && event.waitUntil(repair)),
    vscode.workspace.onDidCloseTextDocument((closed) => closed === document && closed.isClosed && listeners.dispose()),
  );
}
