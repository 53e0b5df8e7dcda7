/** Puts new text into a file through the editor, so that Undo takes it back, and with exactly the bytes that were meant. */
import fs from "node:fs";
import * as vscode from "vscode";
import { hunksBetween } from "../../core/text/hunks";
import { withLf } from "../../core/text/line-ends";
import { within } from "../../core/util";
import { isCutShort, overwrite, writeWhole } from "../../system/files/whole-write";
import type { Rewrite } from "../../system/files/workspace";

/** How long an open document may take to notice that its file changed. */
const RELOAD_MS = 1500;

/** Returns what the model should know about the save. */
export async function rewriteDocument(document: vscode.TextDocument, change: Rewrite): Promise<string | undefined> {
  const { before, after, bytes, encoding } = change;
  // The editor encodes CP932's duplicate codes, and UTF-16 without a BOM, as other bytes than the file has.
  const keepsEncoding = encoding.startsWith("utf8") || bytes.equals(await vscode.workspace.encode(after, { encoding }));
  const isCurrent = await shows(document, before);
  const isActive = (): boolean => vscode.window.activeTextEditor?.document === document;
  const hadTyping = document.isDirty;
  const file = document.uri.fsPath;
  const isExact = keepsEncoding && keepsLineEnds(document, change);

  if (hadTyping && !isCurrent)
    throw new Error("The user is typing in this file, so nothing was written. Read it again.");
  if (!hadTyping && !(isCurrent && isExact && (isActive() || !reformatsOnSave(document)))) {
    // A save would change other bytes. The open document follows the disk, which is also one step of Undo.
    await change.checkUnchanged();
    writeWhole(file, bytes);
    await shows(document, after);
    return undefined;
  }

  // The editor's save empties the file first, and on a full disk it then reports success.
  const { blocks, bavail, bfree, bsize } = fs.statfsSync(file);
  if (blocks > 0 && (process.getuid?.() === 0 ? bfree : bavail) * bsize < bytes.length)
    throw new Error("The disk is full, so nothing was written.");
  const saved = fs.readFileSync(file);
  if (!(await vscode.workspace.applyEdit(editOf(document, before, after)))) {
    throw new Error(
      "VS Code refused the edit, so nothing was written. The file may be read-only, or have just changed.",
    );
  }
  const versions = await save(document);
  const found = fs.readFileSync(file);
  const meant = found.equals(bytes)
    ? [bytes]
    : await Promise.all(versions.map((text) => vscode.workspace.encode(text, { encoding: document.encoding })));
  const isSaved = meant.some((each) => found.equals(each));
  // A quota, or another program's writing, can use up the room that was there a moment ago.
  if (!isSaved && !(found.equals(saved) && document.isDirty) && meant.some((each) => isCutShort(found, each))) {
    overwrite(file, saved);
    const typing = hadTyping ? " The user's unsaved typing is in the editor, or comes back with Undo." : "";
    throw new Error(`The disk did not take the whole file, and may be full. The file was put back as it was.${typing}`);
  }
  if (!isSaved && document.isDirty) {
    return "It is in the editor, but could not be saved, so commands still see the old file. The user must save it.";
  }
  if (withLf(document.getText()) !== withLf(after))
    return "The user's typing, or the editor on saving, changed it further. Read it again before another edit.";
  return hadTyping ? "The user's unsaved typing was saved with it." : undefined;
}

/** Returns each text that the document had meanwhile. The user may be typing, so any of them may be the one on disk. */
async function save(document: vscode.TextDocument): Promise<string[]> {
  const versions = [document.getText()];
  const listener = vscode.workspace.onDidChangeTextDocument((event) => {
    if (event.document === document && event.contentChanges.length) versions.push(document.getText());
  });
  try {
    if (vscode.window.activeTextEditor?.document === document && reformatsOnSave(document))
      await vscode.commands.executeCommand("workbench.action.files.saveWithoutFormatting");
    if (document.isDirty) await document.save();
    return versions;
  } finally {
    listener.dispose();
  }
}

function keepsLineEnds(document: vscode.TextDocument, { before, after }: Rewrite): boolean {
  const lineEnd = document.eol === vscode.EndOfLine.CRLF ? "\r\n" : "\n";
  return document.getText() === before && withLf(after).replaceAll("\n", lineEnd) === after;
}

async function shows(document: vscode.TextDocument, text: string): Promise<boolean> {
  const matches = (): boolean => withLf(document.getText()) === withLf(text);
  if (matches() || document.isDirty) return matches();
  let listener: vscode.Disposable | undefined;
  const reloaded = new Promise((resolve) => {
    listener = vscode.workspace.onDidChangeTextDocument(
      (event) => event.document === document && matches() && resolve(true),
    );
  });
  await within(RELOAD_MS, reloaded);
  listener?.dispose();
  return matches();
}

function reformatsOnSave(document: vscode.TextDocument): boolean {
  const configuration = vscode.workspace.getConfiguration(undefined, document);
  const switches = [
    "editor.formatOnSave",
    "files.trimTrailingWhitespace",
    "files.insertFinalNewline",
    "files.trimFinalNewlines",
  ];
  return (
    switches.some((name) => configuration.get(name)) ||
    Object.keys(configuration.get("editor.codeActionsOnSave") ?? {}).length > 0
  );
}

/** Range edits only: undoing a `createFile` that overwrote a file deletes it. */
function editOf(document: vscode.TextDocument, before: string, after: string): vscode.WorkspaceEdit {
  const edit = new vscode.WorkspaceEdit();
  if (withLf(before) === withLf(after))
    edit.set(document.uri, [vscode.TextEdit.setEndOfLine(vscode.EndOfLine[after.includes("\r") ? "CRLF" : "LF"])]);
  for (const { start, removed, added } of hunksBetween(withLf(before), withLf(after))) {
    edit.replace(
      document.uri,
      document.validateRange(new vscode.Range(start, 0, start + removed.length, 0)),
      added.join(""),
    );
  }
  return edit;
}
