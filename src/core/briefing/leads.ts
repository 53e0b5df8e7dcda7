/** Works out what a task points at, most relevant first. */

import { isTestFile, kindOfFile } from "../paths/file-kinds";
import { type Reference, referencesIn } from "../paths/references";
import type { ChangedLines } from "../ports/git";
import { keyOf, lengthOf, type Piece, pieceAt } from "../project/pieces";
import type { ProjectFiles } from "../project/project-files";
import { escapeRegExp, unique } from "../util";
import type { Intent } from "../wording/intent";
import { termsIn } from "../wording/stems";
import { queryOf, type Terms } from "../wording/terms";
import { SHORT_FILE_LINES } from "./excerpt";
import type { Failure } from "./failing-tests";
import { type KindWeights, kindsMeantBy, PROSE_AND_TESTS } from "./kind-weights";
import { type Ranked, rank } from "./rank";
import { suspectsOf, type Tools } from "./suspects";

/** A piece of a file, the surroundings of a line, or with neither the whole file. */
export interface Lead {
  path: string;
  piece?: Piece;
  line?: number;
  /** `named` goes with every try, a `candidate` may give way to others, and `background` gets only a little room. */
  role: "named" | "candidate" | "background";
}

export interface Clues {
  intent: Intent;
  terms: Terms;
  failure?: Failure;
  /** What is open or selected in the editor, when the task may mean it. */
  active?: Reference;
  uncommitted: Promise<ChangedLines[]>;
  /** The task only makes new files, so its words are not about the code that is there. */
  onlyCreates: boolean;
  /** The model will hardly look for files itself, so a small workspace goes whole when nothing stands out. */
  isGenerous: boolean;
}

/** Shares of the best score, below which a piece is left out. */
const MIN_SCORE = { match: 0.3, suspect: 0.04 };
const MAX = {
  candidates: 80,
  namesakes: 3,
  frames: 4,
  changedPieces: 6,
  renamedFiles: 30,
  linesInFile: 12,
  smallWorkspace: 20,
  tests: 3,
  classLines: 80,
  used: 8,
  users: 4,
};
const RENAME_SEARCH_MS = 1400;
const INTRODUCTION = /^(README[\w.]*|package\.json|pyproject\.toml|Cargo\.toml|go\.mod)$/i;

const leadTo = (piece: Piece, role: Lead["role"], line?: number): Lead => ({ path: piece.path, piece, role, line });
const asCandidates = (ranked: Ranked[], minScore: number, role: Lead["role"] = "candidate"): Lead[] =>
  ranked
    .filter(({ score }) => score >= minScore)
    .slice(0, MAX.candidates)
    .map(({ piece }) => leadTo(piece, role));

export async function leadsOf(clues: Clues, tools: Tools): Promise<Lead[]> {
  const { intent, failure, active } = clues;
  const { files, indexer } = tools;
  const inTask = await referredTo(referencesIn(intent.text), files);
  const referred = inTask.length || !active ? inTask : await referredTo([active], files);
  const namedPaths = unique(inTask.map(({ path }) => path));
  await indexer.add(referred.map(({ path }) => path));

  const suspects = failure ? await suspectsOf(failure, tools) : [];
  const matches = await matchesOf(clues, namedPaths, tools);
  const definitions = await definitionsNamedIn(clues, namedPaths, matches, tools);
  const inNamedFiles = matches.filter(({ piece }) => namedPaths.includes(piece.path));
  const named = [
    ...definitions.filter(({ path }) => namedPaths.includes(path)),
    ...asCandidates(inNamedFiles, (inNamedFiles[0]?.score ?? 0) / 2, "named").filter(
      ({ path }) => !definitions.some((each) => each.path === path),
    ),
    ...inTask,
    ...definitions,
    ...(intent.renames ? await usesToRename(clues.terms, tools) : []),
  ];
  const open = inTask.length ? [] : referred;
  const changed = await changedPieces(await clues.uncommitted, files);
  if (failure) return [...named, ...failureLeads(failure, changed, suspects), ...open, ...asCandidates(matches, 1)];

  // Where the task names its file, the other files are only there to be looked at.
  const ranked = asCandidates(matches, MIN_SCORE.match, namedPaths.length ? "background" : "candidate");
  const isRanked = (piece: Piece): boolean => ranked.some((lead) => lead.piece && keyOf(lead.piece) === keyOf(piece));
  const isVague = intent.kind === "change" && !clues.onlyCreates && !named.length && !ranked.length;
  const recent = changed.filter((piece) => isVague || isRanked(piece)).slice(0, MAX.changedPieces);
  const clear = [...named, ...open];
  if (!clear.length && intent.aboutFailingTests) clear.push(...(await onlyTests(tools)));
  return [
    ...clear,
    ...recent.map((piece) => leadTo(piece, namedPaths.length ? "background" : "candidate")),
    ...(await usedBy(clear, tools)),
    ...bestOfProse(matches),
    ...ranked,
    ...usersOf(clues.terms.names, tools),
    ...(await wholeWorkspace(clues, clear.length > 0, files)),
    ...(await usedBy(ranked.slice(0, 1), tools)),
  ];
}

async function referredTo(references: Reference[], files: ProjectFiles): Promise<Lead[]> {
  const leads: Lead[] = [];
  for (const { written, line } of references)
    for (const path of await files.named(written)) leads.push(await leadToLine(path, line, files));
  return leads;
}

async function leadToLine(path: string, line: number | undefined, files: ProjectFiles): Promise<Lead> {
  const source = line ? await files.source(path) : undefined;
  return { path, line, piece: line && source?.outline ? pieceAt(source, line) : undefined, role: "named" };
}

async function matchesOf(clues: Clues, namedPaths: string[], { indexer }: Tools): Promise<Ranked[]> {
  const { intent, terms } = clues;
  const query = queryOf(intent, clues.onlyCreates ? { ...terms, words: [] } : terms);
  if (!query.size) return [];
  const among = async (kinds: KindWeights): Promise<Ranked[]> => {
    await indexer.cover(kinds, [...query.keys()], terms.names);
    const weightOf = (path: string): number => (namedPaths.includes(path) ? 1 : (kinds[kindOfFile(path)] ?? 0));
    return rank(indexer.index, query, weightOf).filter(
      ({ piece }) => kinds.test || namedPaths.includes(piece.path) || !piece.isTest,
    );
  };
  const inCode = await among(kindsMeantBy(intent));
  return inCode.length || namedPaths.length || clues.failure ? inCode : among(PROSE_AND_TESTS);
}

/** Prose is only searched where the task points at it. It has no names to match, so it would lose to any code. */
function bestOfProse(matches: Ranked[]): Lead[] {
  const best = ["docs", "changelog"].flatMap(
    (kind) => matches.find(({ piece }) => kindOfFile(piece.path) === kind) ?? [],
  );
  return asCandidates(best, 0);
}

/** Of several definitions with one name, those that best match the rest of the task. */
async function definitionsNamedIn(
  { terms }: Clues,
  namedPaths: string[],
  matches: Ranked[],
  { files }: Tools,
): Promise<Lead[]> {
  const pieces: Piece[] = [];
  for (const name of terms.names) {
    const all = matches.filter(({ piece }) => piece.name === name);
    // When the task names the file or the class, a namesake elsewhere is not meant.
    const meant = all.filter(({ piece }) => namedPaths.includes(piece.path) || terms.names.includes(piece.owner));
    const chosen = meant.length ? meant : all.filter(({ score }) => all.length === 1 || score >= MIN_SCORE.match);
    pieces.push(...chosen.slice(0, MAX.namesakes).map(({ piece }) => piece));
  }
  const members: Piece[] = [];
  for (const { path, name, first } of pieces.filter(({ kind }) => kind === "container")) {
    const own = (await files.source(path))?.pieces.filter(({ owner }) => owner === name) ?? [];
    if (lengthOf({ first, last: own.at(-1)?.last ?? first }) <= MAX.classLines) members.push(...own);
  }
  return [...pieces, ...members].map((piece) => leadTo(piece, "named"));
}

/** The definition of a name outranks its uses by far, so those are looked up by themselves. */
function usersOf(names: string[], { indexer }: Tools): Lead[] {
  const defined = names.filter((name) => indexer.index.definitionsNamed(name).length);
  const query = new Map(defined.flatMap((name) => termsIn(name).slice(-1)).map((term) => [term, 1]));
  const users = rank(indexer.index, query, (path) => Number(kindOfFile(path) === "code"));
  const others = users.filter(({ piece }) => !piece.isTest && !defined.includes(piece.name));
  return asCandidates(others, 0, "background").slice(0, MAX.users);
}

/** A rename needs every use, in tests and documents too. The old name may be an ordinary word. */
async function usesToRename({ names, words }: Terms, { files, indexer }: Tools): Promise<Lead[]> {
  const old = [...names, ...words.filter((word) => indexer.index.definitionsNamed(word).length)];
  if (!old.length) return [];
  const { items } = await files.search(`\\b(?:${old.map(escapeRegExp).join("|")})\\b`, { ms: RENAME_SEARCH_MS });
  const paths = unique(items.map(({ path }) => path))
    .filter((path) => kindOfFile(path) !== "changelog")
    .sort()
    .sort((a, b) => Number(kindOfFile(a) !== "code") - Number(kindOfFile(b) !== "code"));
  const leads: Lead[] = [];
  for (const path of paths.slice(0, MAX.renamedFiles))
    for (const { line } of items.filter((hit) => hit.path === path).slice(0, MAX.linesInFile))
      leads.push(await leadToLine(path, line, files));
  return leads;
}

async function changedPieces(changes: ChangedLines[], files: ProjectFiles): Promise<Piece[]> {
  const pieces: Piece[] = [];
  for (const { path, ranges } of changes.filter(({ path }) => kindOfFile(path) === "code")) {
    const own = (await files.source(path))?.pieces ?? [];
    pieces.push(...own.filter((piece) => ranges.some(({ first, last }) => first <= piece.last && last >= piece.first)));
  }
  return pieces.filter((piece) => piece.kind !== "import" && !piece.isTest);
}

function failureLeads({ tests }: Failure, changed: Piece[], suspects: Ranked[]): Lead[] {
  const { frames = [], paths = [], name } = tests[0] ?? {};
  const scores = new Map(suspects.map(({ piece, score }) => [keyOf(piece), score]));
  const scoreOf = (piece: Piece): number => scores.get(keyOf(piece)) ?? 0;
  const recent = changed
    .filter((piece) => changed.length <= MAX.changedPieces || scoreOf(piece) >= MIN_SCORE.suspect)
    .sort((a, b) => scoreOf(b) - scoreOf(a));
  return [
    ...recent.slice(0, MAX.changedPieces).map((piece) => leadTo(piece, "candidate")),
    ...frames.slice(0, MAX.frames).map(({ piece, line }) => leadTo(piece, "candidate", line)),
    ...(name ? [] : paths).filter((path) => !isTestFile(path)).map((path): Lead => ({ path, role: "background" })),
    ...asCandidates(suspects, MIN_SCORE.suspect),
  ];
}

/** A question runs no check, so no failure says which test is meant. With few tests, all are. */
async function onlyTests({ files, graph }: Tools): Promise<Lead[]> {
  const tests = (await files.all()).filter(isTestFile);
  if (tests.length > MAX.tests) return [];
  const leads = tests.map((path): Lead => ({ path, role: "named" }));
  const reached = await graph.reach(await startsIn(leads, files), 3);
  return [...leads, ...asCandidates([...reached.values()], 0)];
}

/** What this code calls or reads, in its own file or one that it imports, is needed to understand it. */
async function usedBy(leads: Lead[], { files, graph }: Tools): Promise<Lead[]> {
  const starts = await startsIn(leads.slice(0, MAX.used), files);
  const paths = unique(starts.map(({ piece }) => piece.path));
  const near = [...paths, ...(await Promise.all(paths.map((path) => files.importedBy(path)))).flat()];
  const used = [...(await graph.reach(starts, 1)).values()].filter(
    ({ piece, score }) => score < 1 && near.includes(piece.path),
  );
  return asCandidates(used, 0.5, "background").slice(0, MAX.used);
}

async function startsIn(leads: Lead[], files: ProjectFiles): Promise<Ranked[]> {
  const pieces: Piece[] = [];
  for (const { path, piece } of leads) {
    const source = await files.source(path);
    const isShort = source?.outline && source.lines.length <= SHORT_FILE_LINES;
    pieces.push(...(piece ? [piece] : isShort ? source.pieces : []));
  }
  return pieces.map((piece) => ({ piece, score: 1 }));
}

async function wholeWorkspace(clues: Clues, isClear: boolean, files: ProjectFiles): Promise<Lead[]> {
  const { intent } = clues;
  const createsFile = intent.adds && referencesIn(intent.text).length > 0;
  if (!intent.aboutWorkspace && (!clues.isGenerous || isClear || intent.kind === "unclear" || createsFile)) return [];
  const all = await files.all();
  const introductions = intent.aboutWorkspace ? all.filter((path) => INTRODUCTION.test(path)) : [];
  return [...introductions, ...(all.length <= MAX.smallWorkspace ? all : [])].map((path) => ({
    path,
    role: intent.aboutWorkspace ? "candidate" : "background",
  }));
}
