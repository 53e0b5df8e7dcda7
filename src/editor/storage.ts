import path from "node:path";
import * as vscode from "vscode";
import { sha256 } from "../system/files/disk";

/** This workspace's folder in our storage. Not `storageUri`: VS Code gives a second window on one workspace another. */
export function workspaceStorage(context: vscode.ExtensionContext): string {
  const identity = vscode.workspace.workspaceFile ?? vscode.workspace.workspaceFolders?.[0]?.uri;
  return path.join(
    context.globalStorageUri.fsPath,
    "workspaces",
    identity ? sha256(identity.path).slice(0, 16) : "none",
  );
}
