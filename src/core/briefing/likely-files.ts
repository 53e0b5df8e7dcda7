/** Chooses by a text search which files are worth parsing first, where there is no time to parse them all. */
import type { SearchHit } from "../ports/workspace";
import type { ProjectFiles } from "../project/project-files";
import { escapeRegExp, sum } from "../util";

const MAX_SEARCHES = 3;
const MAX_FILES = 300;
/** A term on this share of the lines that filled a search is too common to search for. */
const COMMON_SHARE = 0.08;
/** A term in a file's path says as much as so many lines that hold it. */
const PATH_LINES = 20;
const DEFINITION_SCORE = 100;

interface Wanted {
  terms: string[];
  names: string[];
  /** In the time of `performance.now()`. */
  deadline: number;
}

/** Those of `paths` that define one of the names or hold some of the terms, likeliest first. */
export async function likelyFiles(files: ProjectFiles, paths: string[], wanted: Wanted): Promise<string[]> {
  const terms = wanted.terms.filter((term) => !/^\w\w$/.test(term));
  if (!terms.length && !wanted.names.length) return [];
  const hits = await searchRareTerms(files, new Set(paths), { ...wanted, terms });
  const counts = new Map<string, number[]>();
  const count = (path: string, text: string, lines: number): void => {
    const lower = text.toLowerCase();
    const known = counts.get(path);
    counts.set(
      path,
      terms.map((term, at) => (known?.[at] ?? 0) + (lower.includes(term) ? lines : 0)),
    );
  };
  for (const { path, text } of hits) count(path, text, 1);
  const anyTerm = new RegExp(terms.map(escapeRegExp).join("|"), "i");
  for (const path of terms.length ? paths : []) if (anyTerm.test(path)) count(path, path, PATH_LINES);

  const defines = wanted.names.length ? new RegExp(definitionPattern(wanted.names)) : undefined;
  const definers = new Set(hits.filter(({ text }) => defines?.test(text)).map(({ path }) => path));
  const rows = [...counts.values()];
  const rarity = terms.map((_, at) => Math.log(1 + paths.length / (1 + rows.filter((row) => row[at]).length)));
  const scored = [...counts].map(([path, row]) => ({
    path,
    score:
      sum(row.map((lines, at) => ((rarity[at] ?? 0) * lines) / (lines + 1))) +
      (definers.has(path) ? DEFINITION_SCORE : 0),
  }));
  return scored
    .sort((a, b) => b.score - a.score || (a.path < b.path ? -1 : 1))
    .slice(0, MAX_FILES)
    .map(({ path }) => path);
}

/** A common term fills the results before the rare ones are reached, so the search is made again without it. */
async function searchRareTerms(files: ProjectFiles, paths: Set<string>, wanted: Wanted): Promise<SearchHit[]> {
  const found = new Map<string, SearchHit>();
  const definitions = wanted.names.length ? [definitionPattern(wanted.names)] : [];
  let { terms } = wanted;
  for (let round = 0; round < MAX_SEARCHES && terms.length + definitions.length > 0; round++) {
    const pattern = [...terms.map((term) => `(?i:${escapeRegExp(term)})`), ...definitions].join("|");
    const { items, complete } = await files.search(pattern, { among: paths, ms: wanted.deadline - performance.now() });
    for (const hit of items) found.set(`${hit.line} ${hit.path}`, hit);
    const lines = items.map(({ text }) => text.toLowerCase());
    const rare = terms.filter(
      (term) => lines.filter((line) => line.includes(term)).length < lines.length * COMMON_SHARE,
    );
    if (complete || rare.length === terms.length) break;
    terms = rare;
  }
  return [...found.values()];
}

/** Matches a line that seems to define one of these names. It is read both by ripgrep and by JavaScript. */
function definitionPattern(names: string[]): string {
  const any = `(?:${names.map(escapeRegExp).join("|")})`;
  const keywords = "def|function|fn|func|fun|class|struct|enum|interface|type|trait|const|let|var|val";
  return [
    String.raw`\b(?:${keywords})\s+(?:\([^)]*\)\s*)?${any}\b`,
    String.raw`^(?:(?:module\.)?exports\.)?${any}\s*(?::[^=]+)?=[^=]`,
    String.raw`^\s*(?:[\w<>\[\]*&]+\s+)*${any}\s*\([^;]*\)[^;(=]*\{`,
  ].join("|");
}
