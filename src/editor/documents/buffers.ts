/** What the editor adds to the files on disk: unsaved text, the user's encodings, and Undo. */
import fs from "node:fs";
import * as vscode from "vscode";
import { decode } from "../../system/files/encoding";
import type { Buffers, Rewrite, UserListener } from "../../system/files/workspace";
import { rewriteDocument } from "./documents";
import { guardUndo } from "./undo-guard";
import { watchUserChanges } from "./user-changes";

export class EditorBuffers implements Buffers {
  /** Encodings that we detected and opened a document with. They must not come back as the user's choice. */
  private readonly detected = new WeakMap<vscode.TextDocument, string>();

  unsavedFiles(): string[] {
    return vscode.workspace.textDocuments.filter(isUnsavedFile).map(({ uri }) => uri.fsPath);
  }

  unsavedText(file: string): { text: string; encoding: string } | undefined {
    const document = openDocument(file);
    return document?.isDirty ? { text: document.getText(), encoding: document.encoding } : undefined;
  }

  /** What the user opened the file as, else what the settings say. */
  encodingOf(file: string): string {
    const document = openDocument(file);
    if (document && !document.encoding.startsWith("utf") && this.detected.get(document) !== document.encoding)
      return document.encoding;
    return vscode.workspace.getConfiguration("files", document ?? vscode.Uri.file(file)).get("encoding", "utf8");
  }

  async create(file: string, contents: Uint8Array): Promise<void> {
    const edit = new vscode.WorkspaceEdit();
    edit.createFile(vscode.Uri.file(file), { contents });
    if (!(await vscode.workspace.applyEdit(edit)))
      throw new Error(
        "VS Code could not create the file. Its folder may be read-only or a file, or the disk may be full.",
      );
  }

  async rewrite(file: string, change: Rewrite): Promise<string | undefined> {
    checkNoUnsavedNotebook(file);
    return rewriteDocument(await this.openAs(file, change.encoding), change);
  }

  async remove(file: string): Promise<void> {
    checkNoUnsavedNotebook(file);
    const edit = new vscode.WorkspaceEdit();
    edit.deleteFile(vscode.Uri.file(file));
    if (!(await vscode.workspace.applyEdit(edit)))
      throw new Error("VS Code could not delete the file. Its folder may be read-only.");
  }

  watchUser(listener: UserListener, until: AbortSignal): void {
    const watcher = watchUserChanges(listener);
    until.addEventListener("abort", () => watcher.dispose());
  }

  /** In the file's own encoding, so that a language server reads the same text as MyAgent. */
  async open(file: string): Promise<vscode.TextDocument> {
    const encoding = (await decode(await fs.promises.readFile(file), this.encodingOf(file)))?.encoding ?? "utf8";
    return encoding.startsWith("utf")
      ? vscode.workspace.openTextDocument(vscode.Uri.file(file))
      : this.openAs(file, encoding);
  }

  private async openAs(file: string, encoding: string): Promise<vscode.TextDocument> {
    const open = openDocument(file);
    if (open && (open.isDirty || open.encoding === encoding)) return open;
    const shown = open?.getText();
    const document = await vscode.workspace.openTextDocument(vscode.Uri.file(file), { encoding });
    this.detected.set(document, encoding);
    if (shown !== undefined) guardUndo(document, shown);
    return document;
  }
}

/** The notebook editor keeps its changes as cells, not as the file's text, so they cannot be carried along. */
function checkNoUnsavedNotebook(file: string): void {
  const { fsPath } = vscode.Uri.file(file);
  if (vscode.workspace.notebookDocuments.some(({ uri, isDirty }) => isDirty && uri.fsPath === fsPath))
    throw new Error("The notebook has unsaved changes, so nothing was written. The user must save it first.");
}

function isUnsavedFile({ isDirty, uri }: vscode.TextDocument): boolean {
  return isDirty && uri.scheme === "file";
}

function openDocument(file: string): vscode.TextDocument | undefined {
  const { fsPath } = vscode.Uri.file(file);
  return vscode.workspace.textDocuments.find(({ uri }) => uri.scheme === "file" && uri.fsPath === fsPath);
}
