/** What the editor can add to a message: the active file, its selection, and the Problems list. */
import * as vscode from "vscode";
import { mentionsIn } from "../../core/context/attachments";
import type { Attachment } from "../../core/events";
import { protectedBy } from "../../core/harness/protected-paths";
import { linesOf, numbered } from "../../core/tools/files";
import { oneLine } from "../../core/util";
import { ACTIVE_FILE } from "../../core/views/transcript";
import { workspaceFolders } from "../documents/workspace";
import { setting } from "../settings";

const MOST_PROBLEMS = 50;

/** Gives a file's workspace path; undefined for one that is outside the workspace or protected. */
export function shareablePaths(): (uri: vscode.Uri) => string | undefined {
  const folders = workspaceFolders();
  const isProtected = protectedBy(setting("protectedPaths"));
  return (uri) => {
    try {
      const place = folders.resolve(uri.fsPath);
      return uri.scheme === "file" && !isProtected(place) ? place.path : undefined;
    } catch {
      return undefined;
    }
  };
}

export function rangeLabel({ start, end }: vscode.Range): string {
  const last = end.character === 0 && end.line > start.line ? end.line : end.line + 1;
  return `:${start.line + 1}-${last}`;
}

export function currentProblems(accepts: (path: string) => boolean = () => true): string[] {
  const pathOf = shareablePaths();
  const problems = vscode.languages.getDiagnostics().flatMap(([uri, diagnostics]) => {
    const path = diagnostics.length ? pathOf(uri) : undefined;
    return path && accepts(path)
      ? diagnostics
          .filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)
          .map((each) => ({ path, line: each.range.start.line + 1, text: each.message, severity: each.severity }))
      : [];
  });
  const lines = problems
    .sort((a, b) => a.severity - b.severity)
    .map(
      ({ path, line, severity, text }) => `${path}:${line}: ${severity ? "warning" : "error"}: ${oneLine(text, 300)}`,
    );
  return lines.length > MOST_PROBLEMS
    ? [...lines.slice(0, MOST_PROBLEMS), `and ${lines.length - MOST_PROBLEMS} more`]
    : lines;
}

export class EditorContext {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  private readonly listeners = vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(() => this.refresh()),
    vscode.window.onDidChangeVisibleTextEditors(() => this.refresh()),
    vscode.window.onDidChangeTextEditorSelection(() => this.refresh()),
  );
  /** Remembered, because a chat in an editor tab leaves no text editor active. */
  private editor = vscode.window.activeTextEditor;
  private removed?: string;
  /** Worked out when the selection changes, since a view asks for it many times a second. */
  private shownLabel = this.label();

  get chip(): string | undefined {
    return this.shownLabel === this.removed ? undefined : this.shownLabel;
  }

  get activeFile(): string | undefined {
    return this.editor && shareablePaths()(this.editor.document.uri);
  }

  removeChip(): void {
    this.removed = this.chip;
    this.changed.fire();
  }

  attachmentsFor(text: string): Attachment[] {
    const mentions = (name: string): boolean =>
      mentionsIn(text).some(({ written }) => written.replace(/[^\w/]+$/, "") === name);
    const label = this.label();
    const attachments: Attachment[] = [];
    if (this.editor && label && (label !== this.removed || mentions("selection"))) {
      const { document, selection } = this.editor;
      const selected = `The user has selected:\n${numbered(linesOf(document.getText(selection)), selection.start.line + 1)}`;
      attachments.push(selection.isEmpty ? { label: ACTIVE_FILE, text: label } : { label, text: selected });
    }
    if (mentions("problems"))
      attachments.push({ label: "problems", text: currentProblems().join("\n") || "No errors or warnings." });
    return attachments;
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private label(): string | undefined {
    const path = this.activeFile;
    return this.editor && path && path + (this.editor.selection.isEmpty ? "" : rangeLabel(this.editor.selection));
  }

  private refresh(): void {
    const { activeTextEditor: active, visibleTextEditors: visible } = vscode.window;
    this.editor = active?.document.uri.scheme === "file" ? active : visible.find((each) => each === this.editor);
    this.shownLabel = this.label();
    this.changed.fire();
  }
}
