/** Knows when the user is typing, so that a dialog does not take the keyboard in the middle of a sentence. */
import * as vscode from "vscode";
import { sleep } from "../core/util";

const PAUSE_MS = 2500;
const POLL_MS = 100;

/** Terminals, input boxes and other extensions' views cannot be seen. There, the dialog's harmless first button protects. */
export class Typing {
  private quietAt = 0;
  private readonly listeners = vscode.Disposable.from(
    vscode.window.onDidChangeTextEditorSelection(
      ({ kind }) => kind === vscode.TextEditorSelectionChangeKind.Keyboard && this.note(),
    ),
    // The Delete key moves no cursor, and Vim's keys arrive as commands. An agent's edit is never a single character.
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges: [change] }) => {
      const isKey = change && change.text.length + change.rangeLength === 1;
      if (isKey && document === vscode.window.activeTextEditor?.document) this.note();
    }),
  );

  note(): void {
    this.quietAt = Date.now() + PAUSE_MS;
  }

  /** The user has sent their message, and so finished the sentence. */
  noteEnd(): void {
    this.quietAt = 0;
  }

  async pause(signal: AbortSignal): Promise<void> {
    while (!signal.aborted && Date.now() < this.quietAt) await sleep(POLL_MS, signal);
  }

  dispose(): void {
    this.listeners.dispose();
  }
}
