/** The two sides of a review, as files in memory. Only a file system's documents can be typed in. */
import * as vscode from "vscode";
import { withLf } from "../../core/text/line-ends";
import { isNotebook } from "../../core/text/notebook";

export const SCHEME = "myagent-review";

export class ReviewFiles implements vscode.FileSystemProvider {
  private readonly changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.changed.event;
  private readonly files = new Map<string, { bytes: Uint8Array; mtime: number }>();
  private clock = Date.now();

  uriOf(path: string, side: "before" | "after", id: number): vscode.Uri {
    // Under its own name a notebook would open in the notebook editor, whose cells have no hunks and report no typing.
    const name = isNotebook(path) ? `${path}.json` : path;
    return vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query: `${side}-${id}` });
  }

  /** Makes the document read `text`, also over the user's unsaved typing. */
  async set(uri: vscode.Uri, text: string): Promise<void> {
    const document = documentOf(uri);
    if (document?.isDirty) {
      if (withLf(document.getText()) === text) return;
      const edit = new vscode.WorkspaceEdit();
      edit.replace(uri, document.validateRange(new vscode.Range(0, 0, document.lineCount, 0)), text);
      await vscode.workspace.applyEdit(edit);
      return;
    }
    // With the mark it is read as UTF-8, whatever files.encoding says.
    this.writeFile(uri, Buffer.from(`\ufeff${text}`));
    this.changed.fire([{ type: vscode.FileChangeType.Changed, uri }]);
  }

  /** Closes these tabs without the question whether to save. */
  async close(tabs: vscode.Tab[]): Promise<void> {
    const sides = tabs.flatMap((tab) => sideIn(tab) ?? []);
    await Promise.all(sides.map(documentOf).map((document) => document?.isDirty && document.save()));
    await vscode.window.tabGroups.close(sides.flatMap(reviewTabs), true).then(undefined, () => {});
  }

  /** Whether the document shows something other than what was last set or saved. */
  isStale(document: vscode.TextDocument): boolean {
    return withLf(new TextDecoder().decode(this.readFile(document.uri))) !== withLf(document.getText());
  }

  clear(): void {
    this.files.clear();
  }

  stat({ query }: vscode.Uri): vscode.FileStat {
    const { bytes, mtime = 0 } = this.files.get(query) ?? {};
    const permissions = query.startsWith("before") ? vscode.FilePermission.Readonly : undefined;
    return {
      type: query ? vscode.FileType.File : vscode.FileType.Directory,
      ctime: 0,
      mtime,
      size: bytes?.length ?? 0,
      permissions,
    };
  }

  readFile({ query }: vscode.Uri): Uint8Array {
    return this.files.get(query)?.bytes ?? new Uint8Array();
  }

  writeFile({ query }: vscode.Uri, bytes: Uint8Array): void {
    this.files.set(query, { bytes, mtime: ++this.clock });
  }

  readDirectory = (): [] => [];
  watch = (): vscode.Disposable => vscode.Disposable.from();
  createDirectory = (): void => {};
  delete = refuse;
  rename = refuse;
}

function refuse(uri: vscode.Uri): never {
  throw vscode.FileSystemError.NoPermissions(uri);
}

function documentOf({ query }: vscode.Uri): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(({ uri }) => uri.scheme === SCHEME && uri.query === query);
}

/** The proposal that a tab shows. The editor opens one as a plain file when it brings back unsaved typing after a reload. */
export function sideIn({ input }: vscode.Tab): vscode.Uri | undefined {
  const uri =
    input instanceof vscode.TabInputTextDiff
      ? input.modified
      : input instanceof vscode.TabInputText
        ? input.uri
        : undefined;
  return uri?.scheme === SCHEME ? uri : undefined;
}

/** All of them, or those that show `side`. */
export function reviewTabs(side?: vscode.Uri): vscode.Tab[] {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.filter((tab) => sideIn(tab) && (!side || sideIn(tab)?.query === side.query));
}
