import * as vscode from "vscode";
import type { UserListener } from "../../system/files/workspace";

/** Saves, and what is done in the Explorer or by another extension's edit. */
export function watchUserChanges(listener: UserListener): vscode.Disposable {
  const { workspace } = vscode;
  const changed = (uris: readonly vscode.Uri[]): void => {
    for (const uri of uris) if (uri.scheme === "file") listener.didChange(uri.fsPath);
  };
  return vscode.Disposable.from(
    workspace.onWillSaveTextDocument(({ document: { uri } }) => uri.scheme === "file" && listener.willSave(uri.fsPath)),
    workspace.onDidSaveTextDocument(({ uri }) => changed([uri])),
    workspace.onDidSaveNotebookDocument(({ uri }) => changed([uri])),
    workspace.onDidCreateFiles(({ files }) => changed(files)),
    workspace.onDidDeleteFiles(({ files }) => changed(files)),
    workspace.onDidRenameFiles(({ files }) => changed(files.flatMap(({ oldUri, newUri }) => [oldUri, newUri]))),
  );
}
