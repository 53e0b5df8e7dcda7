import * as vscode from "vscode";
import type { UserListener } from "../../system/files/workspace";

/** Saves, and what is done in the Explorer or by another extension's edit. */
export function watchUserChanges(listener: UserListener): vscode.Disposable {
  const { workspace } = vscode;
  const filesOf = (uris: readonly vscode.Uri[]): string[] =>
    uris.flatMap((uri) => (uri.scheme === "file" ? uri.fsPath : []));
  const changing = (uris: readonly vscode.Uri[]): void => {
    for (const file of filesOf(uris)) listener.willChange(file);
  };
  const changed = (uris: readonly vscode.Uri[]): void => {
    for (const file of filesOf(uris)) listener.didChange(file);
  };
  const bothEnds = ({ files }: vscode.FileRenameEvent): vscode.Uri[] =>
    files.flatMap(({ oldUri, newUri }) => [oldUri, newUri]);
  return vscode.Disposable.from(
    workspace.onWillSaveTextDocument(({ document }) => changing([document.uri])),
    workspace.onWillCreateFiles(({ files }) => changing(files)),
    workspace.onWillDeleteFiles(({ files }) => changing(files)),
    workspace.onWillRenameFiles((event) => changing(bothEnds(event))),
    workspace.onDidSaveTextDocument(({ uri }) => changed([uri])),
    workspace.onDidSaveNotebookDocument(({ uri }) => changed([uri])),
    workspace.onDidCreateFiles(({ files }) => changed(files)),
    workspace.onDidDeleteFiles(({ files }) => changed(files)),
    workspace.onDidRenameFiles((event) => changed(bothEnds(event))),
  );
}
