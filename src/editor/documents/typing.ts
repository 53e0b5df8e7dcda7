import * as vscode from "vscode";
import type { Folders } from "../../system/files/folders";
import { isBeingEdited } from "./documents";
import { unsavedPaths } from "./workspace";

/** Notes the files in which the user types, until `until` aborts. A revert must not take their work for the task's. */
export function watchTyping(folders: Folders, until: AbortSignal): () => string[] {
  const paths = new Set(unsavedPaths(folders));
  const listener = vscode.workspace.onDidChangeTextDocument(({ document }) => {
    const path =
      document.isDirty &&
      document.uri.scheme === "file" &&
      !isBeingEdited(document) &&
      folders.relative(document.uri.fsPath);
    if (path) paths.add(path);
  });
  until.addEventListener("abort", () => listener.dispose());
  return () => [...paths];
}
