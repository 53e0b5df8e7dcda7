/** What the editor can add to a message: the active file, its selection, the Problems list and the terminal. */
import * as vscode from "vscode";
import { editorMentionIn, isSelection, mentionsIn } from "../../core/context/attachments";
import type { Attachment } from "../../core/log/events";
import { protectedBy } from "../../core/paths/protected-paths";
import { linesOf, numbered } from "../../core/text/lines";
import { oneLine } from "../../core/util";
import { ACTIVE_FILE } from "../../core/views/transcript";
import { workspaceFolders } from "../documents/workspace";
import { setting } from "../settings";
import { TerminalHistory } from "./terminal-history";

const MAX_PROBLEMS = 50;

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
  return lines.length > MAX_PROBLEMS
    ? [...lines.slice(0, MAX_PROBLEMS), `and ${lines.length - MAX_PROBLEMS} more`]
    : lines;
}

function hasTab({ uri }: vscode.TextDocument): boolean {
  return vscode.window.tabGroups.all.some(({ tabs }) =>
    tabs.some(({ input }) => input instanceof vscode.TabInputText && input.uri.toString() === uri.toString()),
  );
}

/** `@Untitled-1:2-5`, as Add to MyAgent writes it. Such a file is not in the workspace. */
function untitledIn(text: string): Attachment[] {
  return mentionsIn(text).flatMap(({ written }) => {
    const [label, name, first, last] = /^(.+?):(\d+)-(\d+)/.exec(written) ?? [];
    const document = vscode.workspace.textDocuments.find(({ isUntitled, uri }) => isUntitled && uri.path === name);
    if (!label || !document) return [];
    return { label, text: numbered(linesOf(document.getText()).slice(Number(first) - 1, Number(last)), Number(first)) };
  });
}

export class EditorContext {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  private readonly terminals = new TerminalHistory();
  private readonly listeners = vscode.Disposable.from(
    this.terminals,
    vscode.window.onDidChangeActiveTextEditor(() => this.refresh()),
    vscode.window.onDidChangeVisibleTextEditors(() => this.refresh()),
    vscode.window.onDidChangeTextEditorSelection(() => this.refresh()),
  );
  /** Remembered, because a chat in an editor tab leaves no text editor active. */
  private editor = vscode.window.activeTextEditor;
  /** For @selection. The chat's own tab may have come to cover it. */
  private lastEditor = this.editor;
  private removed?: string;
  /** Worked out when the selection changes, since a view asks for it many times a second. */
  private shownLabel = this.label(this.editor);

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

  /** `kept` is what an edited message had. It stands in for what the editor shows now. */
  attachmentsFor(text: string, kept?: Attachment[]): Attachment[] {
    const mentions = (name: string): boolean =>
      mentionsIn(text).some(({ written }) => editorMentionIn(written) === name);
    const attachments = [...(kept ?? [])];
    const isWanted = mentions("selection") ? !attachments.some(isSelection) : !kept && this.chip;
    const label = this.label(this.lastEditor);
    if (isWanted && this.lastEditor && label && (this.editor || hasTab(this.lastEditor.document))) {
      const { document, selection } = this.lastEditor;
      const selected = `The user has selected:\n${numbered(linesOf(document.getText(selection)), selection.start.line + 1)}`;
      attachments.push(selection.isEmpty ? { label: ACTIVE_FILE, text: label } : { label, text: selected });
    }
    attachments.push(...untitledIn(text));
    if (mentions("problems"))
      attachments.push({ label: "problems", text: currentProblems().join("\n") || "No errors or warnings." });
    const terminal = mentions("terminal") && this.terminals.text();
    if (terminal) attachments.push({ label: "terminal", text: terminal });
    return attachments;
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private label(editor: vscode.TextEditor | undefined): string | undefined {
    if (!editor || editor.document.isClosed) return undefined;
    const { document, selection } = editor;
    // An untitled file has no path that the model could read, so only its selection is worth sending.
    if (document.isUntitled) return selection.isEmpty ? undefined : document.uri.path + rangeLabel(selection);
    const path = shareablePaths()(document.uri);
    return path && path + (selection.isEmpty ? "" : rangeLabel(selection));
  }

  private refresh(): void {
    const { activeTextEditor: active, visibleTextEditors: visible } = vscode.window;
    const isText = active?.document.uri.scheme === "file" || active?.document.isUntitled;
    this.editor = isText ? active : visible.find((each) => each === this.editor);
    this.lastEditor = this.editor ?? this.lastEditor;
    this.shownLabel = this.label(this.editor);
    this.changed.fire();
  }
}
