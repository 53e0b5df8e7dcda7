/** Finds files for a task that names none, and no definition either, by its rarer words. */
import { parentOf } from "../../tools/files";
import { escapeRegExp, sum, unique } from "../../util";
import { byFile, type Candidate, linesOf } from "./candidates";
import type { ProjectFiles } from "./project-files";
import { baseName, isTestFile, stemOf } from "./references";
import { rootOf } from "./terms";

const MOST_FILES = 3;
const FOLDERS = { most: 2, mostFiles: 6 };

const rootsPattern = (words: string[]): string => words.map(rootOf).map(escapeRegExp).join("|");
export const anyRoot = (words: string[]): string => `(?i)${rootsPattern(words)}`;

/** The files whose text or name holds the task's rarer words, then those of a folder that it names. Scores are below 1. */
export async function byWords(files: ProjectFiles, words: string[]): Promise<Candidate[]> {
  if (!words.length) return [];
  const roots = words.map(rootOf);
  const [{ items }, all] = await Promise.all([files.search(anyRoot(words)), files.all()]);
  const hits = new Map(byFile(items));
  const holds = (text: string, root: string): boolean => text.toLowerCase().includes(root);
  // One pass over the whole listing. Few paths are left for the slower tests.
  const anyOfThem = new RegExp(rootsPattern(words), "i");
  const inPath = all.filter((path) => anyOfThem.test(path));
  const inName = inPath.filter((path) => anyOfThem.test(baseName(path)));
  const weights = [...new Set([...hits.keys(), ...inName])].map((path) => ({
    path,
    byRoot: roots.map(
      (root) =>
        2 * Number(holds(stemOf(path), root)) + Number(hits.get(path)?.some(({ text }) => holds(text, root)) ?? 0),
    ),
  }));
  const rarity = roots.map((_, index) => 1 / Math.max(1, weights.filter(({ byRoot }) => byRoot[index]).length));
  const scored = weights
    .map(({ path, byRoot }) => ({ path, score: sum(byRoot.map((weight, index) => weight * (rarity[index] ?? 0))) }))
    .sort((a, b) => b.score - a.score);
  // A word that stands in many files points at none of them.
  const least = Math.max(1 / (2 * MOST_FILES), (scored[0]?.score ?? 0) / 3);
  const best = scored.filter(({ score }) => score >= least).slice(0, MOST_FILES);
  const neighbours = inFoldersNamed(inPath, roots).map((path) => ({ path, score: 0 }));
  return [...best, ...neighbours].map(({ path, score }) => ({
    path,
    score: score / (score + 1),
    lines: linesOf(hits.get(path) ?? []),
  }));
}

/** Where code is sorted by feature, "a supplier" means `supplier/`, and the file to change may hold none of the task's other words. */
function inFoldersNamed(paths: string[], roots: string[]): string[] {
  const sources = paths.filter((path) => !isTestFile(path));
  const folders = unique(sources.map(parentOf)).filter((folder) => roots.includes(rootOf(baseName(folder))));
  if (folders.length > FOLDERS.most) return [];
  return folders
    .map((folder) => sources.filter((path) => parentOf(path) === folder))
    .filter((own) => own.length <= FOLDERS.mostFiles)
    .flat();
}
