import * as vscode from "vscode";
import { Folders } from "../../system/files/folders";
import type { ListingMemory } from "../../system/files/listing-memory";
import { DiskWorkspace } from "../../system/files/workspace";

export function workspaceFolders(memory?: ListingMemory): Folders {
  const folders = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === "file");
  return new Folders(
    folders.map(({ name, uri }) => ({ name, path: uri.fsPath })),
    memory,
  );
}

/** For looking at the saved files outside a task. It cannot search. */
export function savedWorkspace(): DiskWorkspace {
  return new DiskWorkspace(workspaceFolders(), undefined);
}

export function uriOf({ folders }: DiskWorkspace, path: string): vscode.Uri {
  return vscode.Uri.file(folders.absolute(path));
}
