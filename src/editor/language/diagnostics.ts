/** Gets a file's current errors from its language server, also when the file has no tab. */
import * as vscode from "vscode";
import { within } from "../../core/util";

export interface Problem {
  uri: vscode.Uri;
  line: number;
  message: string;
}

/** A clean file fires no event, so a wait for one has to end by itself. */
const PUBLISH_MS = 1500;
const COLD_START_MS = 8000;
const TYPESCRIPT = "vscode.typescript-language-features";

export function isTypeScript({ languageId }: vscode.TextDocument): boolean {
  return /^(type|java)script(react)?$/.test(languageId) && vscode.extensions.getExtension(TYPESCRIPT) !== undefined;
}

/** Built-in servers that report errors. The other built-in extensions only offer grammars, links or completions. */
const BUILT_IN = /^(jsonc?|css|scss|less)$/;

export function isWatched(document: vscode.TextDocument): boolean {
  const { languageId, uri } = document;
  if (isTypeScript(document) || BUILT_IN.test(languageId)) return true;
  if (languageId === "plaintext") return vscode.languages.getDiagnostics(uri).length > 0;
  const suffix = uri.path.slice(uri.path.lastIndexOf("."));
  const hasReported = vscode.languages
    .getDiagnostics()
    .some(([other, found]) => found.length && other.path.endsWith(suffix));
  const serves = ({ id, packageJSON }: vscode.Extension<unknown>): boolean =>
    !/^(ms-)?vscode\.(?!cpptools|powershell)/.test(id) &&
    packageJSON.activationEvents?.includes(`onLanguage:${languageId}`);
  return hasReported || vscode.extensions.all.some(serves);
}

export function publishedErrors(uri: vscode.Uri): Problem[] {
  const errors = vscode.languages
    .getDiagnostics(uri)
    .filter(({ severity }) => severity === vscode.DiagnosticSeverity.Error);
  return errors.map(({ range, message }) => ({ uri, line: range.start.line + 1, message }));
}

interface ServerResponse {
  body?: { category: string; text: string; start: { line: number } }[];
}

/** Asks the TypeScript server directly, which needs no tab and no wait. Undefined when it does not answer. */
export async function typeScriptErrors({ uri }: vscode.TextDocument): Promise<Problem[] | undefined> {
  const request = (command: string): Thenable<ServerResponse | undefined> =>
    vscode.commands.executeCommand("typescript.tsserverRequest", command, { file: uri });
  const ask = async (): Promise<(ServerResponse | undefined)[]> => {
    await vscode.extensions.getExtension(TYPESCRIPT)?.activate();
    return Promise.all([request("syntacticDiagnosticsSync"), request("semanticDiagnosticsSync")]);
  };
  const responses = await within(
    COLD_START_MS,
    ask().catch(() => undefined),
  );
  if (!responses?.every((response) => response?.body)) return undefined;
  const errors = responses.flatMap((response) => response?.body ?? []).filter(({ category }) => category === "error");
  return errors.map(({ start, text }) => ({ uri, line: start.line, message: text }));
}

/** Resolves shortly after the server next publishes for `uri`, since some clear their list before they fill it. */
export function nextPublication(uri: vscode.Uri): { wait(): Promise<void> } {
  const { promise, resolve } = Promise.withResolvers<void>();
  const listener = vscode.languages.onDidChangeDiagnostics(({ uris }) => {
    if (uris.some((each) => each.fsPath === uri.fsPath)) setTimeout(resolve, 150);
  });
  return { wait: () => within(PUBLISH_MS, promise).finally(() => listener.dispose()) };
}

export function tabsOf(uri: vscode.Uri): vscode.Tab[] {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.filter(({ input }) => input instanceof vscode.TabInputText && input.uri.fsPath === uri.fsPath);
}
