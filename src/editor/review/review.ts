/** The inline review: for each file a diff of two documents in memory, so nothing is written until all is decided. */
import * as vscode from "vscode";
import { t } from "../../core/l10n";
import type { Proposal, Reviewer, Verdict } from "../../core/ports/user";
import { countChanges, hunksBetween } from "../../core/text/hunks";
import { withLf } from "../../core/text/line-ends";
import { messageOf, unlessAborted } from "../../core/util";
import { FileReview } from "../../core/views/file-review";
import type { ReviewCard } from "../../core/views/protocol";
import { notify } from "../dialogs";
import { ReviewFiles, reviewTabs, SCHEME, sideIn } from "./review-files";

interface OpenFile {
  review: FileReview;
  left: vscode.Uri;
  right: vscode.Uri;
  counts: { added: number; removed: number };
  /** The hunk that the key bindings act on. */
  current: number;
  /** We are changing its text, so a change is not the user's typing. */
  isBeingSet?: boolean;
}

interface OpenReview {
  files: OpenFile[];
  shown: OpenFile;
  finish(): void;
  acceptFurther(): void;
}

type Decision = { accepts: true } | { accepts: false; reason?: string };

export class InlineReview implements vscode.CodeLensProvider {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeCodeLenses = this.changed.event;
  private readonly texts = new ReviewFiles();
  private readonly registrations = vscode.Disposable.from(
    vscode.workspace.registerFileSystemProvider(SCHEME, this.texts, { isCaseSensitive: true }),
    vscode.languages.registerCodeLensProvider({ scheme: SCHEME }, this),
    vscode.workspace.onDidChangeTextDocument(({ document }) => this.onTyping(document)),
    vscode.window.tabGroups.onDidChangeTabs((event) => this.onTabs(event)),
  );
  private open?: OpenReview;
  /** Starts at the time, so that a proposal is never taken for one from before a reload. */
  private count = Date.now();
  /** Decisions are carried out one after another, since each waits for the editor. */
  private deciding: Promise<void> = Promise.resolve();

  constructor() {
    // A reload brings back the tab of a review that no longer exists.
    void this.texts.close(reviewTabs());
  }

  /** For one task: "accept all further edits" lasts no longer. */
  forTask(): Reviewer {
    let acceptsAll = false;
    return {
      review: async (proposals, signal) =>
        acceptsAll
          ? proposals.map(({ after }) => ({ text: after, isAnyAccepted: true, rejected: [], isCorrected: false }))
          : this.review(proposals, signal, () => {
              acceptsAll = true;
            }),
    };
  }

  get card(): ReviewCard | undefined {
    const { open } = this;
    if (!open) return undefined;
    const files = open.files.map(({ review: { proposal, verdict }, counts }) => ({
      path: proposal.path,
      ...counts,
      isAccepted: verdict?.isAnyAccepted,
    }));
    return { id: this.count, files, shown: open.files.indexOf(open.shown) };
  }

  /** Decides one hunk; without an id, the current one. `side` names its file, which is otherwise the one shown. */
  decide(accepts: boolean, id: unknown, side?: unknown): Promise<void> {
    const file = this.fileOf(side) ?? this.open?.shown;
    return this.settle(file ? [file] : [], { accepts }, typeof id === "number" ? id : file?.current);
  }

  /** All that is left, in every file. */
  decideAll(accepts: boolean): Promise<void> {
    return this.settle(this.open?.files ?? [], { accepts });
  }

  decideFile(accepts: boolean): Promise<void> {
    return this.settle(this.open ? [this.open.shown] : [], { accepts });
  }

  acceptFurther(): Promise<void> {
    this.open?.acceptFurther();
    return this.decideAll(true);
  }

  /** Without an id, all that is left. */
  async rejectWithReason(id: unknown, side?: unknown): Promise<void> {
    const { open } = this;
    const file = this.fileOf(side) ?? open?.shown;
    const reason =
      open && (await vscode.window.showInputBox({ prompt: t("Why? The model will be told."), ignoreFocusOut: true }));
    if (reason === undefined || !open || !file) return;
    await (typeof id === "number"
      ? this.settle([file], { accepts: false, reason }, id)
      : this.settle(open.files, { accepts: false, reason }));
  }

  /** Goes to the next or previous open hunk, on into the next file. */
  async move(by: 1 | -1): Promise<void> {
    const { files = [], shown } = this.open ?? {};
    const hunks = files.flatMap((file) => file.review.openIds.map((id) => ({ file, id })));
    const next = hunks.at(
      (hunks.findIndex(({ file, id }) => file === shown && id === file.current) + by) % hunks.length,
    );
    if (!next) return;
    next.file.current = next.id;
    await this.show(next.file, false);
  }

  /** Without a position, the file that is shown. */
  async showFile(position: unknown): Promise<void> {
    const file = typeof position === "number" ? this.open?.files[position] : this.open?.shown;
    if (file && !file.review.verdict) await this.show(file, false);
  }

  provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    const file = this.fileOf(document.uri.query);
    const ids = file?.review.openIds ?? [];
    return ids.flatMap((id) => {
      const range = document.lineAt(Math.min(file?.review.lineOf(id) ?? 0, document.lineCount - 1)).range;
      const lens = (title: string, command: string): vscode.CodeLens =>
        new vscode.CodeLens(range, { title, command, arguments: [id, document.uri.query] });
      const marker = id === file?.current && ids.length > 1 ? [lens(t("current"), "")] : [];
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
    proposals: Proposal[],
    signal: AbortSignal,
    acceptFurther: () => void,
  ): Promise<(Verdict | undefined)[]> {
    const files = await Promise.all(proposals.map((proposal) => this.load(proposal)));
    const [shown] = files;
    if (!shown) return [];
    const { promise, resolve } = Promise.withResolvers<void>();
    this.setOpen({ files, shown, finish: resolve, acceptFurther });
    try {
      await this.show(shown, true);
      await unlessAborted(promise, signal);
      await this.deciding;
      return files.map(({ review }) => (signal.aborted ? review.verdict : review.close()));
    } finally {
      this.setOpen(undefined);
      await this.deciding;
      await this.texts.close(reviewTabs());
      this.texts.clear();
    }
  }

  private async load(proposal: Proposal): Promise<OpenFile> {
    const { path, before, after } = proposal;
    const id = ++this.count;
    const [left, right] = [this.texts.uriOf(path, "before", id), this.texts.uriOf(path, "after", id)];
    await Promise.all([this.texts.set(left, before), this.texts.set(right, after)]);
    return {
      review: new FileReview(proposal),
      left,
      right,
      counts: countChanges(hunksBetween(before, after)),
      current: 0,
    };
  }

  private async show(file: OpenFile, preserveFocus: boolean): Promise<void> {
    const { open } = this;
    if (!open) return;
    open.shown = file;
    this.changed.fire();
    const { path } = file.review.proposal;
    const title =
      open.files.length > 1
        ? t("Review {0} of {1}: {2}", open.files.indexOf(file) + 1, open.files.length, path)
        : t("Review: {0}", path);
    // Opening over the active editor would take the keyboard from whoever is typing in it.
    // A page of VS Code's own, such as the walkthrough, has no `input`, and beside it the diff would be too narrow to read.
    const elsewhere = vscode.window.tabGroups.activeTabGroup.activeTab?.input
      ? vscode.ViewColumn.Beside
      : vscode.ViewColumn.Active;
    const viewColumn = reviewTabs()[0]?.group.viewColumn ?? elsewhere;
    if (!reviewTabs(file.right).length) await this.texts.set(file.right, file.review.proposed);
    const options = { viewColumn, preserveFocus, selection: rangeOf(file), preview: false };
    await vscode.commands.executeCommand("vscode.diff", file.left, file.right, title, options);
  }

  /** Without an id, every open hunk of these files. */
  private settle(files: OpenFile[], decision: Decision, id?: number): Promise<void> {
    const { open } = this;
    const settled = this.deciding.then(async () => {
      if (!open || open !== this.open || !files.every((file) => open.files.includes(file))) return;
      const unwritable = decision.accepts && files.find((file) => !isWritable(file));
      if (unwritable) return this.show(unwritable, false);
      for (const file of files) {
        const { review } = file;
        const fromCurrent = review.openIds.slice(review.openIds.indexOf(file.current));
        for (const each of id === undefined ? review.openIds : [id])
          if (decision.accepts) review.accept(each);
          else review.reject(each, decision.reason);
        file.current = fromCurrent.find((each) => review.openIds.includes(each)) ?? review.openIds[0] ?? 0;
      }
      await this.refresh(open, files);
    });
    this.deciding = settled.catch(() => {});
    return settled;
  }

  private async refresh(open: OpenReview, changed: OpenFile[]): Promise<void> {
    const undecided = open.files.filter(({ review }) => !review.verdict);
    const position = open.files.indexOf(open.shown);
    const next = undecided.find((file) => open.files.indexOf(file) >= position) ?? undecided[0];
    if (!next) return open.finish();
    for (const file of changed.filter((each) => undecided.includes(each))) {
      file.isBeingSet = true;
      await Promise.all([
        this.texts.set(file.left, file.review.accepted),
        this.texts.set(file.right, file.review.proposed),
      ]);
      file.isBeingSet = false;
    }
    // Keys that were meant for the chat must not land in the next file's proposal.
    if (next !== open.shown) await this.show(next, true);
    await this.texts.close(changed.flatMap(({ review, right }) => (review.verdict ? reviewTabs(right) : [])));
    this.changed.fire();
    const editor = vscode.window.visibleTextEditors.find(({ document }) => document.uri.query === next.right.query);
    editor?.revealRange(rangeOf(next), vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }

  private onTyping(document: vscode.TextDocument): void {
    const file = document.uri.scheme === SCHEME ? this.fileOf(document.uri.query) : undefined;
    if (!file || file.isBeingSet) return;
    // A clean document may be loading a text that we have since replaced.
    if (!document.isDirty && this.texts.isStale(document)) return;
    file.review.correct(withLf(document.getText()));
    if (!file.review.openIds.includes(file.current)) file.current = file.review.openIds[0] ?? 0;
    this.changed.fire();
  }

  private onTabs({ opened, closed }: vscode.TabChangeEvent): void {
    const { open } = this;
    const fileIn = (tab: vscode.Tab | undefined): OpenFile | undefined => tab && this.fileOf(sideIn(tab)?.query);
    // It would look like the real file, and take saves that go nowhere.
    const strays = opened.filter((tab) => sideIn(tab) && !fileIn(tab));
    if (strays.length) void this.texts.close(strays);
    const isUndecided = (tab: vscode.Tab): boolean => Boolean(fileIn(tab) && !fileIn(tab)?.review.verdict);
    if (closed.some(isUndecided) && !reviewTabs().some(isUndecided)) open?.finish();
    const active = fileIn(reviewTabs().find((tab) => tab.isActive));
    if (!open || !active || active.review.verdict || active === open.shown) return;
    open.shown = active;
    this.changed.fire();
  }

  private fileOf(side: unknown): OpenFile | undefined {
    return this.open?.files.find(({ right }) => right.query === side);
  }

  private setOpen(open: OpenReview | undefined): void {
    this.open = open;
    void vscode.commands.executeCommand("setContext", "myagent.reviewing", open !== undefined);
    this.changed.fire();
  }
}

function rangeOf({ review, current }: OpenFile): vscode.Range {
  const line = review.lineOf(current);
  return new vscode.Range(line, 0, line, 0);
}

/** A correction that the file's encoding cannot hold is turned back while the user can still mend it. */
function isWritable({ review }: OpenFile): boolean {
  try {
    review.proposal.checkWritable(review.proposed);
    return true;
  } catch (error) {
    notify("error", `${review.proposal.path}: ${messageOf(error)}`);
    return false;
  }
}
