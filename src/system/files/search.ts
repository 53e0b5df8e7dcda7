/** Searches the files as the model reads them: legacy encodings decoded, and unsaved typing included. */
import type { Listing, SearchHit, SearchQuery } from "../../core/ports";
import { linesOf } from "../../core/tools/files";
import { isUnder, sliceText, unique } from "../../core/util";
import type { Folders } from "./folders";
import { ripgrep } from "./ripgrep";

export interface SearchSources {
  folders: Folders;
  ripgrep: string | undefined;
  /** Files whose text is not what is on disk. */
  unsaved: string[];
  /** Undefined for a file that cannot be read as text. */
  textOf(path: string): Promise<string | undefined>;
}

const MOST_HITS = 5000;
const MOST_DECODED_FILES = 2000;
const SHOWN_CHARACTERS = 240;
const TREE_FLAGS = [
  "--hidden",
  "--no-require-git",
  "--no-ignore-dot",
  "--no-ignore-global",
  "--glob=!.git",
  "--max-filesize=16M",
  "--path-separator=/",
];
/** Byte sequences that UTF-8 never has. */
const NOT_UTF8 = String.raw`(?-u)(^|[\x00-\x7F])[\x80-\xBF]|[\xC0\xC1\xF5-\xFF]|[\xC2-\xF4]([^\x80-\xBF]|$)`;

export async function search(
  query: SearchQuery,
  sources: SearchSources,
  signal: AbortSignal,
): Promise<Listing<SearchHit>> {
  const { place } = query;
  const program = sources.ripgrep;
  if (!program) throw new Error("Search needs ripgrep, and none was found. The user must install rg on PATH.");
  const patternFlags = [
    "--json",
    "--crlf",
    query.regex ? "--engine=auto" : "--fixed-strings",
    ...(query.pattern.includes("\n") ? ["--multiline"] : []),
    `--regexp=${query.pattern}`,
  ];
  const reread = sources.unsaved.filter((path) => isUnder(path, place.path));
  let hits: SearchHit[] = [];
  let complete = true;

  for (const { root, prefix, inner } of sources.folders.expand(place)) {
    const pathOf = (file: string): string => (prefix && `${prefix}/`) + file.replace(/^\.\//, "");
    const scope = [...TREE_FLAGS, ...(inner ? [] : ["--no-ignore-parent"]), "--", `./${inner}`];
    const onLine = (line: string): boolean => {
      const match = matchIn(line);
      const path = pathOf(match?.path ?? "");
      if (match?.text === undefined) reread.push(...(match ? [path] : []));
      else if (query.accepts(path)) hits.push({ path, line: match.line, text: match.text });
      return hits.length < MOST_HITS;
    };
    complete &&= await ripgrep(program, { args: [...patternFlags, ...scope], cwd: root, signal, onLine });
    if (/\P{ASCII}|\\[pux]/u.test(query.pattern)) {
      await ripgrep(program, {
        args: ["-l", `--regexp=${NOT_UTF8}`, ...scope],
        cwd: root,
        signal,
        onLine: (file) => reread.push(pathOf(file)) > 0,
      });
    }
  }

  const paths = unique(reread).filter(query.accepts);
  if (!paths.length) return { items: hits, complete };
  const decoded = new Set(paths.slice(0, MOST_DECODED_FILES));
  const lines = await linesOfAll([...decoded], sources);
  hits = hits.filter((hit) => !decoded.has(hit.path));
  const onLine = (line: string): boolean => {
    const match = matchIn(line);
    const source = match && lines[match.line - 1];
    if (source) hits.push({ ...source, text: match.text ?? source.text });
    return hits.length < MOST_HITS;
  };
  const input = lines.map((line) => `${line.text}\n`).join("");
  complete = (await ripgrep(program, { args: [...patternFlags, "-"], input, signal, onLine })) && complete;
  return { items: hits, complete: complete && paths.length <= MOST_DECODED_FILES };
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

function excerpt(whole: string, at: number): string {
  const line = whole.replace(/\r?\n$/, "");
  if (line.length <= SHOWN_CHARACTERS) return line;
  const start = Math.max(0, at - SHOWN_CHARACTERS / 3);
  return `${start ? "…" : ""}${sliceText(line, start, start + SHOWN_CHARACTERS)}…`;
}

async function linesOfAll(paths: string[], { textOf }: SearchSources): Promise<SearchHit[]> {
  const files: SearchHit[][] = [];
  for (const path of paths)
    files.push(linesOf((await textOf(path)) ?? "").map((text, index) => ({ path, line: index + 1, text })));
  return files.flat();
}
