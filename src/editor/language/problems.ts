import path from "node:path";
import * as vscode from "vscode";
import type { Problems } from "../../core/ports/language";
import type { Place } from "../../core/ports/workspace";
import { oneLine } from "../../core/util";
import type { DiskWorkspace } from "../../system/files/workspace";
import { uriOf } from "../documents/workspace";
import {
  isTypeScript,
  isWatched,
  nextPublication,
  type Problem,
  publishedErrors,
  tabsOf,
  typeScriptErrors,
} from "./diagnostics";

/** Other open files that are checked for what an edit broke in them. */
const NEIGHBOURS = 5;
const MAX_REPORTED = 10;
/** Starting the server keeps this process busy for a moment, which must not hold back the request. */
const WARM_UP_AFTER_MS = 200;

/** Compares the language servers' errors before and after a run of edits. */
export class NewProblems implements Problems {
  private readonly before = new Map<string, { uri: vscode.Uri; errors: Problem[] }>();
  private readonly published: { wait(): Promise<void> }[] = [];
  private readonly ownTabs: vscode.Uri[] = [];
  private readonly unwatched = new Set<string>();
  private isWarm = false;

  constructor(
    private readonly workspace: DiskWorkspace,
    private readonly isProtected: (path: string) => boolean,
  ) {}

  /** Only TypeScript's server is waited for while it starts. */
  warmUp(paths: string[]): void {
    const file = paths.find((each) => /\.[cm]?[jt]sx?$/.test(each));
    if (this.isWarm || !file) return;
    this.isWarm = true;
    const start = async (): Promise<unknown> => {
      const document = await this.open(uriOf(this.workspace, file));
      return document && isTypeScript(document) && typeScriptErrors(document);
    };
    setTimeout(() => start().catch(() => {}), WARM_UP_AFTER_MS);
  }

  async beforeEdit(place: Place): Promise<void> {
    const uri = uriOf(this.workspace, place.path);
    if (this.before.has(uri.fsPath)) return;
    if (!this.workspace.kindOf(place)) {
      this.before.set(uri.fsPath, { uri, errors: [] });
      return;
    }
    const document = await this.open(uri);
    if (!document) return;
    if (isTypeScript(document)) {
      const neighbours = vscode.workspace.textDocuments.filter((each) => isTypeScript(each) && tabsOf(each.uri).length);
      for (const each of [document, ...neighbours.slice(0, NEIGHBOURS)]) {
        const errors = this.before.has(each.uri.fsPath) ? undefined : await typeScriptErrors(each);
        if (errors) this.before.set(each.uri.fsPath, { uri: each.uri, errors });
      }
      return;
    }
    await this.showToServer(uri);
    this.before.set(uri.fsPath, { uri, errors: publishedErrors(uri) });
    this.published.push(nextPublication(uri));
  }

  async collect(): Promise<string[]> {
    const watched = [...this.before.values()];
    this.before.clear();
    await Promise.all(this.published.splice(0).map((publication) => publication.wait()));
    const found = await Promise.all(watched.map(async ({ uri, errors }) => added(errors, await this.errorsOf(uri))));
    const tabs = this.ownTabs
      .splice(0)
      .flatMap(tabsOf)
      .filter((tab) => !tab.isDirty);
    if (tabs.length) await vscode.window.tabGroups.close(tabs, true);

    const lines = found.flat().flatMap(({ uri, line, message }) => {
      const name = this.workspace.folders.relative(uri.fsPath);
      return name && !this.isProtected(name) ? `${name}:${line}: ${oneLine(message, 300)}` : [];
    });
    return lines.length > MAX_REPORTED
      ? [...lines.slice(0, MAX_REPORTED), `and ${lines.length - MAX_REPORTED} more`]
      : lines;
  }

  private async errorsOf(uri: vscode.Uri): Promise<Problem[]> {
    const document = await this.open(uri);
    if (!document) return [];
    if (isTypeScript(document)) return (await typeScriptErrors(document)) ?? [];
    await this.showToServer(uri);
    return publishedErrors(uri);
  }

  /** Undefined for a file that no server watches. Finding that out costs a round trip, so it is asked once for a suffix. */
  private async open(uri: vscode.Uri): Promise<vscode.TextDocument | undefined> {
    const suffix = path.extname(uri.fsPath) || path.basename(uri.fsPath);
    if (this.unwatched.has(suffix)) return undefined;
    const document = await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined);
    if (document && isWatched(document)) return document;
    if (document) this.unwatched.add(suffix);
    return undefined;
  }

  /** Many servers report only on files that have a tab, so one is opened in the background for the time being. */
  private async showToServer(uri: vscode.Uri): Promise<void> {
    if (tabsOf(uri).length) return;
    const publication = nextPublication(uri);
    this.ownTabs.push(uri);
    await vscode.commands.executeCommand("vscode.open", uri, { background: true, preserveFocus: true, preview: false });
    await publication.wait();
  }
}

/** By message, since an edit moves the old errors to other lines. */
function added(before: Problem[], after: Problem[]): Problem[] {
  const old = before.map(({ message }) => message);
  return after.filter(({ message }) => {
    const index = old.indexOf(message);
    if (index >= 0) old.splice(index, 1);
    return index < 0;
  });
}
