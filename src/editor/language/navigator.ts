/** Answers questions about code from VS Code's language providers. Symbols are found by name, never by column. */
import * as vscode from "vscode";
import type { NavigationQuery, Navigator, SymbolPosition } from "../../core/ports/language";
import type { Place } from "../../core/ports/workspace";
import { withLf } from "../../core/text/line-ends";
import { DECLARES, lastNameOf, wordPattern } from "../../core/text/names";
import { isUnder, oneLine, sleep, unique, unlessAborted, within } from "../../core/util";
import type { DiskWorkspace } from "../../system/files/workspace";
import { currentProblems, shareablePaths } from "../chat/editor-context";
import type { EditorBuffers } from "../documents/buffers";
import { uriOf } from "../documents/workspace";
import { isTypeScript, isWatched, nextPublication, typeScriptErrors } from "./diagnostics";

const MAX_FILES = 6;
/** Without a project file, a server knows only the open files and what they import. */
const MAX_OPENED = 40;
const MAX_RESULTS = 100;
/** A rename must learn of every symbol of its name in the file, where a lookup needs only one. */
const USES_FOR_RENAME = 100;
const ANSWER_MS = 25_000;
/** A language server that has only just been started by opening a file needs a moment to register. */
const STARTUP_TRIES = 6;

type Definition = vscode.Location | vscode.LocationLink;
type Named = Pick<NavigationQuery, "symbol" | "place"> & { line?: number };
type Renamed = ReturnType<Navigator["rename"]>;

const ask = async <Item>(provider: string, ...args: unknown[]): Promise<Item[]> =>
  (await vscode.commands.executeCommand<Item[] | undefined>(`vscode.execute${provider}Provider`, ...args)) ?? [];

export class EditorNavigator implements Navigator {
  constructor(
    private readonly workspace: DiskWorkspace,
    private readonly buffers: EditorBuffers,
  ) {}

  async find(query: NavigationQuery, signal: AbortSignal): Promise<string[] | "timeout"> {
    const answer = await inTime(this[query.find](query, signal), signal);
    if (answer === "timeout") return answer;
    const lines = unique(answer);
    return lines.length > MAX_RESULTS
      ? [...lines.slice(0, MAX_RESULTS), `[${lines.length - MAX_RESULTS} more. Narrow it with path.]`]
      : lines;
  }

  async locate(name: string, file: Place, signal: AbortSignal, line?: number): Promise<SymbolPosition[] | "timeout"> {
    const found = await inTime(
      this.definitionsOf({ symbol: name, place: file, line }, signal, USES_FOR_RENAME),
      signal,
    );
    if (found === "timeout") return found;
    const pathOf = shareablePaths();
    const positions: SymbolPosition[] = [];
    for (const { uri, range } of found) {
      const path = pathOf(uri);
      if (!path) continue;
      const { text } = (await vscode.workspace.openTextDocument(uri)).lineAt(range.start.line);
      // Some servers point at the start of the whole declaration.
      const offset = text.slice(range.start.character).search(new RegExp(wordPattern(name), "u"));
      if (offset >= 0) positions.push({ path, line: range.start.line + 1, column: range.start.character + offset });
    }
    if (found.length && !found.some(({ uri }) => pathOf(uri)))
      throw new Error(`Nothing was changed: ${name} is defined outside the workspace, or in a protected file.`);
    return positions;
  }

  rename(...[{ name, path, line, column }, newName, signal]: Parameters<Navigator["rename"]>): Renamed {
    const renaming = async (): Promise<Exclude<Awaited<Renamed>, "timeout">> => {
      await this.openAllNaming(name, signal);
      const edit = await vscode.commands.executeCommand<vscode.WorkspaceEdit | undefined>(
        "vscode.executeDocumentRenameProvider",
        uriOf(this.workspace, path),
        new vscode.Position(line - 1, column),
        newName,
      );
      const changes = (edit?.entries() ?? []).map(async ([uri, edits]) => {
        const changed = uri.scheme === "file" ? this.workspace.folders.relative(uri.fsPath) : undefined;
        if (!changed) throw new Error("Nothing was changed: the rename reaches outside the workspace's files.");
        const document = await vscode.workspace.openTextDocument(uri);
        return { path: changed, before: withLf(document.getText()), after: withLf(textAfter(document, edits)) };
      });
      return (await Promise.all(changes)).filter(({ before, after }) => before !== after);
    };
    return inTime(renaming(), signal);
  }

  async targetsOf(path: string, text: string, offsets: number[], signal: AbortSignal): Promise<(string | undefined)[]> {
    const asking = async (): Promise<(string | undefined)[]> => {
      const document = await this.open(path);
      if (withLf(document.getText()) !== withLf(text)) return [];
      const pathOf = shareablePaths();
      const targets = offsets.map(async (offset) => {
        const lines = text.slice(0, offset).split(/\r\n?|\n/);
        const position = new vscode.Position(lines.length - 1, lines.at(-1)?.length ?? 0);
        const [found] = await ask<Definition>("Definition", document.uri, position);
        if (!found) return undefined;
        const [uri, range] =
          "targetUri" in found
            ? [found.targetUri, found.targetSelectionRange ?? found.targetRange]
            : [found.uri, found.range];
        // A string may also name a property, as in `state["cart"]`. Its definition is then a name inside the file.
        const isName = range.isSingleLine && !range.isEmpty && range.start.isAfter(new vscode.Position(0, 0));
        return isName ? undefined : pathOf(uri);
      });
      return Promise.all(targets);
    };
    const answer = await inTime(
      asking().catch(() => []),
      signal,
    );
    return answer === "timeout" ? [] : answer;
  }

  private async openAllNaming(name: string, signal: AbortSignal): Promise<void> {
    const paths = await this.pathsNaming(name, this.workspace.resolve("."), signal);
    await Promise.allSettled(
      paths.slice(0, MAX_OPENED).map((path) => this.buffers.open(uriOf(this.workspace, path).fsPath)),
    );
  }

  private async outline({ place }: NavigationQuery, signal: AbortSignal): Promise<string[]> {
    const document = await this.open(place.path);
    const lines = (symbols: vscode.DocumentSymbol[], indent: string): string[] =>
      symbols
        .toSorted((a, b) => a.range.start.compareTo(b.range.start))
        .flatMap(({ name, kind, range, children = [] }) => [
          `${indent}${range.start.line + 1}-${range.end.line + 1}: ${kindName(kind)} ${oneLine(name, 100)}`,
          ...(/function|method|constructor/.test(kindName(kind)) ? [] : lines(children, `${indent}  `)),
        ]);
    return lines(
      await patiently([document], signal, () => ask<vscode.DocumentSymbol>("DocumentSymbol", document.uri)),
      "",
    );
  }

  private async definition(query: NavigationQuery, signal: AbortSignal): Promise<string[]> {
    return this.describe(await this.definitionsOf(query, signal));
  }

  private async references(query: NavigationQuery, signal: AbortSignal): Promise<string[]> {
    const definitions = (await this.definitionsOf(query, signal)).slice(0, 3);
    if (!definitions.length) return [];
    await this.openAllNaming(lastNameOf(query.symbol), signal);
    const found = await Promise.all(
      definitions.map(({ uri, range }) => ask<vscode.Location>("Reference", uri, range.start)),
    );
    // A file says which symbol is meant, and a folder also where to look.
    const pathOf = shareablePaths();
    const isNarrowed = this.workspace.kindOf(query.place) !== "file";
    return this.describe(found.flat().filter(({ uri }) => !isNarrowed || isUnder(pathOf(uri) ?? "", query.place.path)));
  }

  private async symbols(query: NavigationQuery, signal: AbortSignal): Promise<string[]> {
    // A server knows a project only once one of its files is open.
    const documents = await this.documentsNaming(query, signal);
    const pathOf = shareablePaths();
    const symbols = await patiently(documents, signal, () =>
      ask<vscode.SymbolInformation>("WorkspaceSymbol", query.symbol),
    );
    return symbols.flatMap(({ name, kind, location }) => {
      const path = pathOf(location.uri);
      return path && isUnder(path, query.place.path)
        ? `${path}:${location.range.start.line + 1}: ${kindName(kind)} ${name}`
        : [];
    });
  }

  private async problems({ place }: NavigationQuery): Promise<string[]> {
    const published = (): string[] => currentProblems((path) => isUnder(path, place.path));
    if (this.workspace.kindOf(place) !== "file") return published();
    const document = await this.open(place.path);
    const errors = isTypeScript(document) ? await typeScriptErrors(document) : undefined;
    if (!errors) {
      if (isWatched(document) && !published().length) await nextPublication(document.uri).wait();
      return published();
    }
    // TypeScript's published list may be stale, but a linter's is the only one there is.
    const others = vscode.languages
      .getDiagnostics(document.uri)
      .filter(({ source, severity }) => source !== "ts" && severity <= vscode.DiagnosticSeverity.Warning);
    return [
      ...errors.map(({ line, message }) => `${place.path}:${line}: error: ${oneLine(message, 300)}`),
      ...others.map(
        ({ range, severity, message }) =>
          `${place.path}:${range.start.line + 1}: ${severity ? "warning" : "error"}: ${oneLine(message, 300)}`,
      ),
    ];
  }

  /** Asks at each place where the name stands, since any one of them may be a comment or another symbol of that name. */
  private async definitionsOf(query: Named, signal: AbortSignal, mostUses = 6): Promise<vscode.Location[]> {
    const name = lastNameOf(query.symbol);
    const word = new RegExp(wordPattern(name), "gu");
    const documents = await this.documentsNaming({ ...query, symbol: name }, signal);
    const uses = documents.flatMap((document) =>
      [...document.getText().matchAll(word)]
        .map(({ index }) => document.positionAt(index))
        .filter(({ line }) => query.line === undefined || line + 1 === query.line)
        .slice(0, mostUses)
        .map((position) => [document.uri, position]),
    );
    const found = await patiently(documents, signal, async () =>
      (await Promise.all(uses.map((use) => ask<Definition>("Definition", ...use)))).flat(),
    );
    const locations = found.map((each) =>
      "targetUri" in each ? new vscode.Location(each.targetUri, each.targetSelectionRange ?? each.targetRange) : each,
    );
    // The name may also stand in an import's path, which leads to a file as a whole.
    const symbols = locations.filter(
      ({ range }) => range.start.line || range.start.character || (range.isSingleLine && !range.isEmpty),
    );
    return [
      ...new Map(
        (symbols.length ? symbols : locations).map((each) => [`${each.uri} ${each.range.start.line}`, each]),
      ).values(),
    ];
  }

  private async documentsNaming({ symbol, place }: Named, signal: AbortSignal): Promise<vscode.TextDocument[]> {
    const paths = (await this.pathsNaming(symbol, place, signal)).slice(0, MAX_FILES);
    const opened = await Promise.allSettled(paths.map((path) => this.open(path)));
    return opened.flatMap((each) => (each.status === "fulfilled" ? each.value : []));
  }

  /** Few are asked about, so files that seem to declare the name come first, then those with it as a whole word. */
  private async pathsNaming(name: string, place: Place, signal: AbortSignal): Promise<string[]> {
    const pathOf = shareablePaths();
    const isCode = (path: string): boolean => !/\.(md|txt|json|lock|log)$/.test(path) || path === place.path;
    const { items } = await this.workspace.search({ pattern: name, regex: false, place, accepts: isCode }, signal);
    const signs = [DECLARES, ""].map((prefix) => new RegExp(prefix + wordPattern(name), "u"));
    const ranked = items
      .map(({ path, text }) => ({ path, rank: signs.filter((sign) => sign.test(text)).length }))
      .sort((a, b) => b.rank - a.rank || a.path.localeCompare(b.path));
    return unique(ranked.map(({ path }) => path)).filter((path) => pathOf(uriOf(this.workspace, path)));
  }

  private async open(path: string): Promise<vscode.TextDocument> {
    const document = await this.buffers.open(uriOf(this.workspace, path).fsPath);
    // Until the project has loaded, TypeScript answers from the one file alone. This request waits for that.
    if (isTypeScript(document)) await typeScriptErrors(document);
    return document;
  }

  /** What lies outside the workspace, or is protected, is named and not shown. */
  private async describe(locations: vscode.Location[]): Promise<string[]> {
    const pathOf = shareablePaths();
    const lines = locations.map(async ({ uri, range: { start } }) => {
      const path = pathOf(uri);
      if (!path) return `${uri.path.slice(uri.path.lastIndexOf("/") + 1)} (outside the workspace, or protected)`;
      return `${path}:${start.line + 1}: ${oneLine((await vscode.workspace.openTextDocument(uri)).lineAt(start.line).text, 200)}`;
    });
    return (await Promise.all(lines)).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  }
}

async function inTime<Item>(asking: Promise<Item[]>, signal: AbortSignal): Promise<Item[] | "timeout"> {
  return (await within(ANSWER_MS, unlessAborted(asking, signal))) ?? (signal.aborted ? [] : "timeout");
}

function textAfter(document: vscode.TextDocument, edits: vscode.TextEdit[]): string {
  return edits
    .toSorted((a, b) => a.range.start.compareTo(b.range.start))
    .reduceRight(
      (text, { range, newText }) =>
        text.slice(0, document.offsetAt(range.start)) + newText + text.slice(document.offsetAt(range.end)),
      document.getText(),
    );
}

function kindName(kind: vscode.SymbolKind): string {
  return vscode.SymbolKind[kind].toLowerCase();
}

async function patiently<Item>(
  documents: vscode.TextDocument[],
  signal: AbortSignal,
  query: () => Promise<Item[]>,
): Promise<Item[]> {
  for (let tries = documents.some(isWatched) ? STARTUP_TRIES : 1; ; tries--) {
    const items = await query();
    if (items.length || tries <= 1 || signal.aborted) return items;
    await sleep(500, signal);
  }
}
