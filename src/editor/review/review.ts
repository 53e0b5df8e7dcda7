/** The inline review: a diff of two virtual documents, so nothing is written until every hunk is decided. */
import * as vscode from "vscode";
import { t } from "../../core/l10n";
import type { Proposal, Reviewer, Verdict } from "../../core/ports";
import { applyHunks, countChanges } from "../../core/text/hunks";
import { sum, unlessAborted } from "../../core/util";
import type { ReviewCard } from "../../core/views/protocol";

const SCHEME = "myagent-review";

interface OpenReview extends Proposal {
  left: vscode.Uri;
  right: vscode.Uri;
  verdicts: (Verdict | undefined)[];
  /** The hunk that the key bindings act on. */
  current: number;
  finish(verdicts: Verdict[] | undefined): void;
  acceptFurther(): void;
}

export class InlineReview implements vscode.TextDocumentContentProvider, vscode.CodeLensProvider {
  private readonly contentChanged = new vscode.EventEmitter<vscode.Uri>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.contentChanged.event;
  readonly onDidChangeCodeLenses = this.changed.event;
  private readonly registrations = vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    vscode.languages.registerCodeLensProvider({ scheme: SCHEME }, this),
    vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
      if (closed.some((tab) => this.isCurrent(tab)) && !reviewTabs().some((tab) => this.isCurrent(tab)))
        this.open?.finish(undefined);
    }),
  );
  private open?: OpenReview;
  private count = 0;

  constructor() {
    // A reload brings back the tab of a review that no longer exists.
    void vscode.window.tabGroups.close(reviewTabs(), true);
  }

  /** For one task: "accept all further edits" lasts no longer. */
  forTask(): Reviewer {
    let acceptsAll = false;
    return {
      review: async (proposal, signal) =>
        acceptsAll
          ? proposal.hunks.map(() => ({ accepted: true }))
          : this.review(proposal, signal, () => {
              acceptsAll = true;
            }),
    };
  }

  get card(): ReviewCard | undefined {
    return this.open && { path: this.open.path, hunks: this.pending().length, ...countChanges(this.open.hunks) };
  }

  /** Decides one hunk; without an index, the current one. */
  decide(accepted: boolean, index: unknown): void {
    this.settle([typeof index === "number" ? index : (this.open?.current ?? 0)], { accepted });
  }

  decideAll(accepted: boolean): void {
    this.settle(this.pending(), { accepted });
  }

  acceptFurther(): void {
    this.open?.acceptFurther();
    this.decideAll(true);
  }

  /** Without an index, all that remain. */
  async rejectWithReason(index: unknown): Promise<void> {
    const { open } = this;
    const reason =
      open && (await vscode.window.showInputBox({ prompt: t("Why? The model will be told."), ignoreFocusOut: true }));
    if (reason !== undefined && open === this.open)
      this.settle(typeof index === "number" ? [index] : this.pending(), { accepted: false, reason });
  }

  /** Goes to the next or previous undecided hunk; with 0, shows the current one. */
  async move(by: number): Promise<void> {
    const { open } = this;
    const pending = this.pending();
    if (!open) return;
    open.current = pending.at((pending.indexOf(open.current) + by) % pending.length) ?? 0;
    this.changed.fire();
    const viewColumn = reviewTabs().find((tab) => this.isCurrent(tab))?.group.viewColumn;
    await this.show(open, { viewColumn });
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    const { open } = this;
    if (!open || ![open.left.query, open.right.query].includes(uri.query)) return "";
    const showsPending = uri.query === open.right.query;
    return applyHunks(
      open.before,
      open.hunks.filter((_, index) => open.verdicts[index]?.accepted ?? showsPending),
    );
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    const { open } = this;
    if (document.uri.query !== open?.right.query) return [];
    const pending = this.pending();
    return pending.flatMap((index) => {
      const range = document.lineAt(Math.min(lineOf(open, index), document.lineCount - 1)).range;
      const lens = (title: string, command: string): vscode.CodeLens =>
        new vscode.CodeLens(range, { title, command, arguments: [index] });
      const marker = index === open.current && pending.length > 1 ? [lens(t("current"), "")] : [];
      return [
        lens(t("Accept"), "myagent.acceptHunk"),
        lens(t("Reject"), "myagent.rejectHunk"),
        lens(t("Reject with a reason…"), "myagent.rejectWithReason"),
        ...marker,
      ];
    });
  }

  dispose(): void {
    this.registrations.dispose();
  }

  private async review(
    proposal: Proposal,
    signal: AbortSignal,
    acceptFurther: () => void,
  ): Promise<Verdict[] | undefined> {
    const { promise, resolve } = Promise.withResolvers<Verdict[] | undefined>();
    const id = ++this.count;
    const side = (name: string): vscode.Uri =>
      vscode.Uri.from({ scheme: SCHEME, path: `/${proposal.path}`, query: `${name}-${id}` });
    const open = {
      ...proposal,
      left: side("before"),
      right: side("after"),
      verdicts: [],
      current: 0,
      finish: resolve,
      acceptFurther,
    };
    this.setOpen(open);
    try {
      // Opening over the active editor would take the keyboard from whoever is typing in it.
      const viewColumn = vscode.window.tabGroups.activeTabGroup.activeTab
        ? vscode.ViewColumn.Beside
        : vscode.ViewColumn.Active;
      await this.show(open, { viewColumn, preserveFocus: true });
      return await unlessAborted(promise, signal);
    } finally {
      this.setOpen(undefined);
      await vscode.window.tabGroups.close(reviewTabs(), true).then(undefined, () => {});
    }
  }

  private show(open: OpenReview, options: vscode.TextDocumentShowOptions): Thenable<unknown> {
    const line = lineOf(open, open.current);
    const selection = new vscode.Range(line, 0, line, 0);
    return vscode.commands.executeCommand("vscode.diff", open.left, open.right, t("Review: {0}", open.path), {
      ...options,
      selection,
      preview: false,
    });
  }

  private settle(indexes: number[], verdict: Verdict): void {
    const { open } = this;
    if (!open) return;
    for (const index of indexes) open.verdicts[index] ??= verdict;
    const pending = this.pending();
    if (!pending.length) {
      open.finish(open.verdicts.filter((each) => each !== undefined));
      return;
    }
    open.current = pending.find((index) => index >= open.current) ?? pending[0] ?? 0;
    this.contentChanged.fire(verdict.accepted ? open.left : open.right);
    this.changed.fire();
    const line = lineOf(open, open.current);
    const editor = vscode.window.visibleTextEditors.find(({ document }) => document.uri.query === open.right.query);
    editor?.revealRange(new vscode.Range(line, 0, line, 0), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }

  private pending(): number[] {
    return [...(this.open?.hunks.keys() ?? [])].filter((index) => !this.open?.verdicts[index]);
  }

  private isCurrent({ input }: vscode.Tab): boolean {
    return input instanceof vscode.TabInputTextDiff && input.modified.query === this.open?.right.query;
  }

  private setOpen(open: OpenReview | undefined): void {
    this.open = open;
    void vscode.commands.executeCommand("setContext", "myagent.reviewing", open !== undefined);
    this.changed.fire();
  }
}

function reviewTabs(): vscode.Tab[] {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.filter(({ input }) => input instanceof vscode.TabInputTextDiff && input.modified.scheme === SCHEME);
}

/** Where a hunk stands on the right-hand side, which holds all but the rejected hunks. */
function lineOf({ hunks, verdicts }: OpenReview, index: number): number {
  const shown = hunks.slice(0, index).filter((_, earlier) => verdicts[earlier]?.accepted !== false);
  return (hunks[index]?.start ?? 0) + sum(shown.map(({ added, removed }) => added.length - removed.length));
}
