/** Searches the files as the model reads them: legacy encodings decoded, notebooks as cells, and unsaved typing included. */

import { DEPENDENCY_FOLDERS, dependencyFolderOf } from "../../core/paths/dependencies";
import type { Listing, Place, SearchHit, SearchQuery, SearchResult } from "../../core/ports/workspace";
import { linesOf } from "../../core/text/lines";
import { isNotebook, readableText } from "../../core/text/notebook";
import { isUnder, sliceText, unique } from "../../core/util";
import type { Folders } from "./folders";
import { ripgrep } from "./ripgrep";
import { type Scope, scopeOf } from "./search-scope";

export interface SearchSources {
  folders: Folders;
  /** Files whose text is not what is on disk. */
  unsaved: string[];
  /** Undefined for a file that cannot be read as text. */
  textOf(path: string): Promise<string | undefined>;
  /** It has no text because it is closed to us or too large, and not because it is binary. */
  isUnreadable(path: string): boolean;
  filesIn(place: Place): Promise<Listing<string>>;
}

export const MAX_HITS = 5000;
const MAX_DECODED_FILES = 2000;
const SHOWN_CHARACTERS = 240;
/** Byte sequences that UTF-8 never has. */
const NOT_UTF8 = String.raw`(?-u)(^|[\x00-\x7F])[\x80-\xBF]|[\xC0\xC1\xF5-\xFF]|[\xC2-\xF4]([^\x80-\xBF]|$)`;

/** What ripgrep found on the disk. */
interface Found {
  hits: SearchHit[];
  /** Notebooks, and files that are not UTF-8. They are searched again as the model reads them. */
  undecoded: string[];
  tooLarge: string[];
  unreadable: string[];
  complete: boolean;
}

export async function search(
  program: string,
  query: SearchQuery,
  sources: SearchSources,
  signal: AbortSignal,
): Promise<SearchResult> {
  const { place } = query;
  const found: Found[] = [];
  for (const part of sources.folders.expand(place)) {
    const scope = await scopeOf(part, sources.folders.memory);
    const all = await searchDisk(program, query, scope, [], signal);
    const installed = all.hits.filter(({ path }) => dependencyFolderOf(path, place.path));
    if (all.complete || !installed.length) found.push(all);
    else {
      // Dependencies have used up the limit, perhaps before any of the user's own code was reached.
      const globs = DEPENDENCY_FOLDERS.map((name) => `--glob=!${name}/`);
      const own = await searchDisk(program, query, scope, globs, signal);
      const hasOwn = own.hits.length > 0 || own.undecoded.length > 0;
      found.push(hasOwn ? { ...own, hits: distinct([...own.hits, ...installed]) } : all);
    }
  }
  const tooLarge = found.flatMap((each) => each.tooLarge);
  const unreadable = found.flatMap((each) => each.unreadable);
  const complete = found.every((each) => each.complete);
  const unsaved = sources.unsaved.filter((path) => isUnder(path, place.path));
  const paths = unique([...unsaved, ...found.flatMap(({ undecoded }) => undecoded)]).filter(query.accepts);
  const decoded = new Set(paths.slice(0, MAX_DECODED_FILES));
  const items = found.flatMap(({ hits }) => hits).filter((hit) => !decoded.has(hit.path));
  if (!paths.length) return { items, complete, tooLarge, unreadable };

  const lines = await linesOfAll([...decoded], sources);
  const most = items.length + MAX_HITS;
  const onLine = (line: string): boolean => {
    const match = matchIn(line);
    const source = match && lines[match.line - 1];
    if (source) items.push({ ...source, text: match.text ?? source.text });
    return items.length < most;
  };
  const input = lines.map((line) => `${line.text}\n`).join("");
  const hasEnded = await ripgrep(program, { args: [...patternFlags(query), "-"], input, signal, onLine });
  return { items, complete: complete && hasEnded && paths.length <= MAX_DECODED_FILES, tooLarge, unreadable };
}

function patternFlags({ pattern, regex, ignoreCase }: SearchQuery): string[] {
  return [
    "--json",
    "--crlf",
    regex ? "--engine=auto" : "--fixed-strings",
    ...(ignoreCase ? ["--ignore-case"] : []),
    ...(pattern.includes("\n") ? ["--multiline"] : []),
    `--regexp=${pattern}`,
  ];
}

async function searchDisk(
  program: string,
  query: SearchQuery,
  { cwd, runs, pathOf, covers }: Scope,
  flags: string[],
  signal: AbortSignal,
): Promise<Found> {
  const hits: SearchHit[] = [];
  const [undecoded, tooLarge] = [new Set<string>(), new Set<string>()];
  const unreadable: string[] = [];
  let complete = true;
  const onMatch = (line: string): boolean => {
    const match = matchIn(line);
    const path = match?.path && pathOf(match.path);
    if (!match || !path || !query.accepts(path)) return true;
    if (match.text === undefined || isNotebook(path)) undecoded.add(path);
    else hits.push({ path, line: match.line, text: match.text });
    return hits.length < MAX_HITS;
  };
  const onTooLarge = (file: string): unknown => tooLarge.add(pathOf(file));
  const onUndecoded = (file: string): boolean => undecoded.add(pathOf(file)).size > 0;
  const onNotebook = (file: string): boolean => !isNotebook(file) || onUndecoded(file);
  for await (const run of runs) {
    const args = [...flags, ...run];
    complete &&= await ripgrep(program, {
      args: [...patternFlags(query), ...args],
      cwd,
      signal,
      onLine: onMatch,
      onTooLarge,
      onUnreadable: (file) => unreadable.push(pathOf(file) || "."),
    });
    if (/\P{ASCII}|\\[pux]/u.test(query.pattern))
      await ripgrep(program, { args: ["-l", `--regexp=${NOT_UTF8}`, ...args], cwd, signal, onLine: onUndecoded });
    // In a notebook's JSON, quotes and perhaps all that is not ASCII are escaped, and a line has other ends.
    if (/["\\^$]|\P{ASCII}/u.test(query.pattern))
      await ripgrep(program, { args: ["--files", "--glob=*.ipynb", ...args], cwd, signal, onLine: onNotebook });
  }
  const covered = new Set<string>();
  for (const path of unique([...hits.map((hit) => hit.path), ...undecoded, ...tooLarge]))
    if (query.accepts(path) && (await covers(path))) covered.add(path);
  return {
    hits: distinct(hits.filter(({ path }) => covered.has(path))),
    undecoded: [...undecoded].filter((path) => covered.has(path)),
    tooLarge: [...tooLarge].filter((path) => covered.has(path)),
    unreadable,
    complete,
  };
}

function distinct(hits: SearchHit[]): SearchHit[] {
  return [...new Map(hits.map((hit) => [`${hit.line} ${hit.path}`, hit])).values()];
}

/** `text` is undefined when the line is not UTF-8. */
function matchIn(json: string): { path: string; line: number; text?: string } | undefined {
  if (!json.startsWith('{"type":"match"')) return undefined;
  const { path, line_number, lines, submatches } = JSON.parse(json).data;
  const text: string | undefined = lines.text;
  return {
    path: path.text ?? "",
    line: line_number,
    text: text && excerpt(text, text.indexOf(submatches[0]?.match.text ?? "")),
  };
}

export function excerpt(whole: string, at: number): string {
  const line = whole.replace(/\r?\n$/, "");
  if (line.length <= SHOWN_CHARACTERS) return line;
  const start = Math.max(0, at - SHOWN_CHARACTERS / 3);
  return `${start ? "…" : ""}${sliceText(line, start, start + SHOWN_CHARACTERS)}…`;
}

async function linesOfAll(paths: string[], { textOf }: SearchSources): Promise<SearchHit[]> {
  const files: SearchHit[][] = [];
  for (const path of paths)
    files.push(
      linesOf(readableText(path, (await textOf(path)) ?? "")).map((text, index) => ({ path, line: index + 1, text })),
    );
  return files.flat();
}
