/** The workspace's files as a briefing may see them: no protected file, and none read twice. */

import type { IsProtected } from "../../harness/protected-paths";
import type { Listing, SearchHit, Workspace } from "../../ports";
import type { Task } from "../../task";
import { parentOf } from "../../tools/files";
import { unique } from "../../util";
import { readQuietly } from "../attachments";
import { baseName, existingFile, importPath, importsIn, isTestFile, subjectOf } from "./references";

/** What is generated or installed, and what reaches the model in another way. */
const PASSED_OVER =
  /(^|\/)(node_modules|site-packages|__pycache__|\.venv|venv|vendor|\.agents|\.claude)\/|(^|\/)(AGENTS|CLAUDE|SKILL)\.md$|[.-]lock(\.\w+)?$|\.(min\.js|map|pyc)$/;
const JS_FILE = /\.[cm]?[jt]sx?$/;
const SEARCH_MS = 3000;
const MOST_NAMESAKES = 3;
const MOST_IMPORTS = 40;

export class ProjectFiles {
  private readonly texts = new Map<string, Promise<string | undefined>>();
  private readonly searches = new Map<string, Promise<Listing<SearchHit>>>();
  private listing?: Promise<string[]>;

  private readonly workspace: Workspace;
  private readonly isProtected: IsProtected;
  private readonly signal: AbortSignal;

  constructor({ workspace, permissions, signal }: Pick<Task, "workspace" | "permissions" | "signal">) {
    this.workspace = workspace;
    this.isProtected = permissions.isProtected;
    this.signal = signal;
  }

  read(path: string): Promise<string | undefined> {
    const text =
      this.texts.get(path) ?? readQuietly(path, { workspace: this.workspace, isProtected: this.isProtected });
    this.texts.set(path, text);
    return text;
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
    return found.length <= MOST_NAMESAKES ? found : [];
  }

  /** The project's own files that this one imports. For an import that leads nowhere, the file of that name. */
  async importedBy(path: string): Promise<string[]> {
    const found: string[] = [];
    for (const candidates of importsIn(path, (await this.read(path)) ?? "").slice(0, MOST_IMPORTS)) {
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
    for (const candidates of importsIn(path, (await this.read(path)) ?? "").slice(0, MOST_IMPORTS)) {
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
  search(pattern: string): Promise<Listing<SearchHit>> {
    const hits = this.searches.get(pattern) ?? this.runSearch(pattern);
    this.searches.set(pattern, hits);
    return hits;
  }

  private async runSearch(pattern: string): Promise<Listing<SearchHit>> {
    const verdicts = new Map<string, boolean>();
    const accepts = (path: string): boolean => {
      if (!verdicts.has(path)) verdicts.set(path, !PASSED_OVER.test(path) && !this.isProtected(path));
      return verdicts.get(path) === true;
    };
    const signal = AbortSignal.any([this.signal, AbortSignal.timeout(SEARCH_MS)]);
    return this.workspace
      .search({ pattern, regex: true, place: this.workspace.resolve("."), accepts }, signal)
      .catch(() => ({ items: [], complete: true }));
  }
}
