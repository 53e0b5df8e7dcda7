/** Works out which files a task points at, and how strongly. It takes one listing and at most two searches. */

import type { SearchHit } from "../../ports";
import { escapeRegExp } from "../../util";
import type { Intent } from "../intent";
import { anyRoot, byWords } from "./by-words";
import { byFile, type Candidate, linesOf } from "./candidates";
import { importsUsedOn } from "./failing-lines";
import type { ProjectFiles } from "./project-files";
import { isTestFile, type Reference, referencesIn } from "./references";
import { definitionPattern, type Terms } from "./terms";

export interface Leads {
  intent: Intent;
  terms: Terms;
  /** The check's command and what it printed, when it fails. */
  failure?: string;
  /** What is open or selected in the editor, when the task may mean it. */
  active?: Reference;
  /** The model will hardly look for files itself, so a small workspace goes whole when nothing stands out. */
  isGenerous: boolean;
}

export const SCORES = { named: 100, defines: 80, inFailure: 70, active: 60, uses: 45, hasWords: 30, inWorkspace: 10 };
/** Each step along the imports keeps this share of the score. */
const IMPORT_SHARE = 0.8;
const IMPORT_STEPS = { failure: 3, named: 1 };
const MOST = {
  definers: 4,
  users: 4,
  renamed: 30,
  linesInFile: 12,
  smallWorkspace: 20,
  imported: 12,
  tests: 3,
};

export async function rank(files: ProjectFiles, leads: Leads): Promise<Candidate[]> {
  const { intent, terms, failure, active } = leads;
  const found = new Map<string, Candidate>();
  const add = (path: string, score: number, lines: number[] = []): void => {
    const known = found.get(path) ?? { path, score, lines: [] };
    found.set(path, {
      path,
      score: Math.max(score, known.score),
      lines: [...known.lines, ...lines].slice(0, MOST.linesInFile),
    });
  };
  const addReferences = async (references: Reference[], score: number): Promise<string[]> => {
    const paths: string[] = [];
    for (const { written, line } of references) {
      for (const path of await files.named(written)) {
        add(path, score, line ? [line] : []);
        paths.push(path);
      }
    }
    return paths;
  };
  const addImports = async (paths: string[], score: number, steps: number): Promise<void> => {
    const imported = new Set(
      (await Promise.all(paths.map((path) => files.importedBy(path)))).flat().slice(0, MOST.imported),
    );
    for (const path of imported) add(path, score * IMPORT_SHARE);
    if (steps > 1) await addImports([...imported], score * IMPORT_SHARE, steps - 1);
  };
  const addFailure = async (paths: string[]): Promise<void> => {
    const failing = [...found.values()].filter(({ path }) => paths.includes(path));
    const uses = await Promise.all(failing.map((each) => importsUsedOn(files, each)));
    const narrowed = failing.filter((_, index) => uses[index]?.length).map(({ path }) => path);
    const others = paths.filter((path) => !narrowed.includes(path));
    await addImports(others, SCORES.inFailure, IMPORT_STEPS.failure);
    for (const path of uses.flat()) add(path, SCORES.inFailure * IMPORT_SHARE);
    await addImports(uses.flat(), SCORES.inFailure * IMPORT_SHARE, IMPORT_STEPS.failure - 1);
    // An earlier line may have set up what failed, so the other imports go too, without their own.
    await addImports(narrowed, SCORES.hasWords, 1);
  };

  const searching = searchNames(files, terms);
  const named = await addReferences(referencesIn(intent.text), SCORES.named);
  await addFailure(await addReferences(referencesIn(failure ?? ""), SCORES.inFailure));
  const { definitions, uses, searches } = await searching;
  // When the task names the file, a namesake elsewhere is not meant.
  const isSettled = named.length > 0 && !intent.renames;
  const definers = byFile(definitions).filter(
    ([path]) => !isSettled || found.has(path) || !definitions.some((hit) => named.includes(hit.path)),
  );
  for (const [path, hits] of definers.slice(0, MOST.definers)) add(path, SCORES.defines, linesOf(hits));
  const users = byFile(uses).sort(([a], [b]) => Number(isTestFile(a)) - Number(isTestFile(b)));
  for (const [path, hits] of users.slice(0, intent.renames ? MOST.renamed : MOST.users))
    add(path, SCORES.uses, linesOf(hits));
  if (intent.renames && searches < 2) {
    // The old name may be an ordinary word, whose uses the first search did not look for.
    const old = terms.words.filter((word) =>
      definitions.some(({ text }) => new RegExp(definitionPattern([word])).test(text)),
    );
    const hits = old.length ? (await files.search(wholeWords(old))).items : [];
    for (const [path, own] of byFile(hits).slice(0, MOST.renamed)) add(path, SCORES.defines, linesOf(own));
  }
  if (active && !named.length) await addReferences([active], SCORES.active);
  await addImports([...named, ...definers.slice(0, 1).map(([path]) => path)], SCORES.hasWords, IMPORT_STEPS.named);

  if (!found.size && intent.aboutFailingTests) {
    // A question runs no check, so there is no failure to say which test is meant.
    const tests = (await files.all()).filter(isTestFile);
    for (const path of tests.length <= MOST.tests ? tests : []) add(path, SCORES.inFailure);
    await addImports([...found.keys()], SCORES.inFailure, IMPORT_STEPS.failure);
  }

  const isClear = found.size > 0;
  if (!isClear && searches < 2 && !(intent.renames && definitions.length)) {
    const matching = await byWords(files, [...terms.names, ...terms.words]);
    for (const { path, score, lines } of matching) add(path, SCORES.hasWords + score, lines);
    await addImports(
      matching.slice(0, 1).map(({ path }) => path),
      SCORES.hasWords,
      IMPORT_STEPS.named,
    );
  }
  const createsFile = intent.adds && referencesIn(intent.text).length > 0;
  if (intent.aboutWorkspace || (leads.isGenerous && !isClear && intent.kind !== "unclear" && !createsFile)) {
    const all = await files.all();
    const introductions = all.filter((path) =>
      /^(README[\w.]*|package\.json|pyproject\.toml|Cargo\.toml|go\.mod)$/i.test(path),
    );
    for (const path of introductions) if (intent.aboutWorkspace) add(path, SCORES.inWorkspace + 1);
    if (all.length <= MOST.smallWorkspace) for (const path of all) add(path, SCORES.inWorkspace);
  }
  return [...found.values()].sort((a, b) => b.score - a.score);
}

const wholeWords = (words: string[]): string => `\\b(?:${words.map(escapeRegExp).join("|")})\\b`;

/**
 * Every use of a name counts. An ordinary word counts only where the code defines it. `searches` leaves out the one
 * that is shared with byWords.
 */
async function searchNames(
  files: ProjectFiles,
  { names, words }: Terms,
): Promise<{ definitions: SearchHit[]; uses: SearchHit[]; searches: number }> {
  const plain = words.filter((word) => /^\w+$/.test(word));
  if (!names.length && !plain.length) return { definitions: [], uses: [], searches: 0 };
  const defines = definitionPattern([...names, ...plain]);
  // With no name, the search that byWords may need also finds the definitions, so it is made once for both.
  const first = await files.search(
    names.length ? [wholeWords(names), ...(plain.length ? [definitionPattern(plain)] : [])].join("|") : anyRoot(words),
  );
  // A word that is used everywhere fills the results before its definition is reached.
  const isFlooded = !first.complete;
  const hits = isFlooded ? (await files.search(defines)).items : first.items;
  const [isDefinition, isUse] = [new RegExp(defines), new RegExp(wholeWords(names))];
  const hasName = ({ text }: SearchHit): boolean => names.length > 0 && isUse.test(text);
  // `const total` inside some function is not what "the total" in a task means.
  const definitions = hits.filter(
    (hit) => isDefinition.test(hit.text) && (hasName(hit) || !/^\s+(const|let|var|val)\b/.test(hit.text)),
  );
  const ofNames = definitions.filter((hit) => names.length && new RegExp(definitionPattern(names)).test(hit.text));
  const ofWords = definitions.filter((hit) => !ofNames.includes(hit));
  return {
    definitions: [...ofNames, ...(byFile(ofWords).length <= MOST.definers ? ofWords : [])],
    uses: hits.filter(hasName),
    searches: Number(isFlooded) + Number(names.length > 0),
  };
}
