/** The workspace's files as a briefing may see them: no protected file, and none read twice. */

import type { CallContext } from "../call/context";
import { readQuietly } from "../context/attachments";
import { isTestFile, subjectOf } from "../paths/file-kinds";
import { baseName, parentOf } from "../paths/names";
import type { IsProtected } from "../paths/protected-paths";
import { existingFile } from "../paths/references";
import type { Parser } from "../ports/parser";
import type { FileStamp, Listing, SearchHit, Workspace } from "../ports/workspace";
import { readableText } from "../text/notebook";
import { unique } from "../util";
import { importPath, importsIn, JS_FILE } from "./imports";
import { type Source, sourceOf } from "./pieces";

/** What is generated or installed, and what reaches the model in another way. */
const PASSED_OVER =
  /(^|\/)(node_modules|site-packages|__pycache__|\.venv|venv|vendor|\.agents|\.claude)\/|(^|\/)(AGENTS|CLAUDE|SKILL)\.md$|[.-]lock(\.\w+)?$|\.(min\.js|map|pyc)$/;
const SEARCH_MS = 3000;
const MAX_NAMESAKES = 3;
const MAX_IMPORTS = 40;
const MAX_CHARACTERS = 2_000_000;

interface SearchOptions {
  /** Only these files count. */
  among?: ReadonlySet<string>;
  ms?: number;
}

export class ProjectFiles {
  private readonly texts = new Map<string, Promise<string | undefined>>();
  private readonly sources = new Map<string, Promise<Source | undefined>>();
  private readonly imports = new Map<string, Promise<string[]>>();
  private listing?: Promise<string[]>;

  private readonly workspace: Workspace;
  private readonly parser: Parser;
  readonly isProtected: IsProtected;
  readonly signal: AbortSignal;

  constructor({
    workspace,
    parser,
    permissions,
    signal,
  }: Pick<CallContext, "workspace" | "parser" | "permissions" | "signal">) {
    this.workspace = workspace;
    this.parser = parser;
    this.isProtected = permissions.isProtected;
    this.signal = signal;
  }

  read(path: string): Promise<string | undefined> {
    const text =
      this.texts.get(path) ?? readQuietly(path, { workspace: this.workspace, isProtected: this.isProtected });
    this.texts.set(path, text);
    return text;
  }

  source(path: string): Promise<Source | undefined> {
    const source = this.sources.get(path) ?? this.read(path).then((text) => this.sourceOf(path, text));
    this.sources.set(path, source);
    return source;
  }

  /** Like `source`, but reads the file anew and keeps nothing. */
  async parse(path: string): Promise<Source | undefined> {
    return this.sourceOf(path, await readQuietly(path, { workspace: this.workspace, isProtected: this.isProtected }));
  }

  stampOf(path: string): FileStamp | undefined {
    return this.workspace.stampOf(path);
  }

  /** May hold protected files, which `read` refuses. */
  all(): Promise<string[]> {
    this.listing ??= this.workspace
      .list(this.workspace.resolve("."), Number.POSITIVE_INFINITY)
      .then(({ items }) =>
        items.filter(({ kind, path }) => kind === "file" && !PASSED_OVER.test(path)).map(({ path }) => path),
      );
    return this.listing;
  }

  /** The file at this path; else the few whose paths end in it. */
  async named(written: string): Promise<string[]> {
    const exact = existingFile(this.workspace, written);
    if (exact) return PASSED_OVER.test(exact) ? [] : [exact];
    if (/^(\/|[A-Za-z]:)/.test(written)) return [];
    const ending = `/${written.replace(/^(\.+\/)+/, "")}`;
    const alternative = /\.\w+$/.test(written) ? ending : `${ending}.md`;
    const found = (await this.all()).filter((path) => `/${path}`.endsWith(ending) || `/${path}`.endsWith(alternative));
    return found.length <= MAX_NAMESAKES ? found : [];
  }

  /** The project's own files that this one imports. For an import that leads nowhere, the file of that name. */
  importedBy(path: string): Promise<string[]> {
    const paths = this.imports.get(path) ?? this.resolveImports(path);
    this.imports.set(path, paths);
    return paths;
  }

  private async resolveImports(path: string): Promise<string[]> {
    const found: string[] = [];
    for (const candidates of await this.importsOf(path)) {
      const [first = ""] = candidates;
      const exact = candidates.find((each) => existingFile(this.workspace, each));
      if (exact || JS_FILE.test(first)) found.push(...(await this.named(exact ?? baseName(first))));
    }
    if (!found.length && isTestFile(path) && subjectOf(path) !== baseName(path))
      found.push(...(await this.named(subjectOf(path))));
    return unique(found).filter((each) => each !== path);
  }

  /** A sentence for each import that leads nowhere, while a file of that name lies elsewhere. */
  async movedImportsOf(path: string): Promise<string[]> {
    const sentences: string[] = [];
    for (const candidates of await this.importsOf(path)) {
      const [first = ""] = candidates;
      if (!JS_FILE.test(first) || candidates.some((each) => existingFile(this.workspace, each))) continue;
      const [actual, other] = await this.named(baseName(first));
      const written = first.slice(parentOf(path).length + 1);
      if (actual && !other)
        sentences.push(`"${written}" does not exist. From ${path}, that file is "${importPath(path, actual)}".`);
    }
    return sentences;
  }

  /** A search that fails or takes long finds nothing: the model can still search for itself. */
  async search(pattern: string, { among, ms = SEARCH_MS }: SearchOptions = {}): Promise<Listing<SearchHit>> {
    const verdicts = new Map<string, boolean>();
    const accepts = (path: string): boolean => {
      if (among && !among.has(path)) return false;
      if (!verdicts.has(path)) verdicts.set(path, !PASSED_OVER.test(path) && !this.isProtected(path));
      return verdicts.get(path) === true;
    };
    const signal = AbortSignal.any([this.signal, AbortSignal.timeout(Math.max(0, Math.ceil(ms)))]);
    return this.workspace
      .search({ pattern, regex: true, place: this.workspace.resolve("."), accepts }, signal)
      .catch(() => ({ items: [], complete: true }));
  }

  private async importsOf(path: string): Promise<string[][]> {
    const outline = (await this.source(path))?.outline;
    return outline ? importsIn(path, outline).slice(0, MAX_IMPORTS) : [];
  }

  private async sourceOf(path: string, stored: string | undefined): Promise<Source | undefined> {
    const text = readableText(path, stored ?? "");
    return text.trim() && text.length <= MAX_CHARACTERS ? sourceOf(this.parser, path, text) : undefined;
  }
}
