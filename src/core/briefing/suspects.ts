/** Ranks the definitions that may be at fault for a failure. */

import { kindOfFile, subjectOf } from "../paths/file-kinds";
import { stemOf } from "../paths/names";
import { keyOf, lengthOf, type Piece } from "../project/pieces";
import type { ProjectFiles } from "../project/project-files";
import { unique } from "../util";
import { identifiersIn, termsIn } from "../wording/stems";
import type { CallGraph } from "./call-graph";
import type { FailingTest, Failure, Frame } from "./failing-tests";
import type { Indexer } from "./indexer";
import { CODE_ONLY } from "./kind-weights";
import { normalised, type Ranked, rank } from "./rank";

const STEPS = 7;
const MAX_PASSING_TESTS = 40;
const MAX_QUERY_TERMS = 60;
/** The failing line counts 1. It often only reports what the lines before it found, and the rest only sets things up. */
const START_WEIGHTS = { linesBefore: 0.85, restOfTest: 0.7, suite: 0.7 };
const LINES_BEFORE = 3;
/** How much it clears a definition that all the passing tests reach it too. */
const CLEARING = 2;
/** What a match of words adds to a definition that the tests reach, and is worth by itself. */
const WORDS = { boost: 1.5, alone: 0.15 };
/** A class's head or a variable has little in it to be wrong. */
const DECLARATION_WEIGHT = 0.4;

export interface Tools {
  files: ProjectFiles;
  indexer: Indexer;
  graph: CallGraph;
}

/** Best first. A definition counts by how many failing tests reach it, how few passing ones do, and its words. */
export async function suspectsOf(failure: Failure, tools: Tools): Promise<Ranked[]> {
  const { files, indexer, graph } = tools;
  const { tests } = failure;
  const used = await Promise.all(
    tests.map(async ({ test }) => (test ? [...(await graph.namesUsedBy(test)).keys()] : [])),
  );
  const query = queryFor(tests, used[0] ?? []);
  const testFiles = unique(tests.flatMap(({ test }) => test?.path ?? []));
  await indexer.add((await Promise.all(testFiles.map((path) => files.importedBy(path)))).flat());
  await indexer.cover(CODE_ONLY, [...query.keys()], unique(used.flat()).slice(0, MAX_QUERY_TERMS));

  const failing = await meanReach(tools, await Promise.all(tests.map((test) => startsOf(test, tools))));
  const passingTests = await passingTestsBeside(failure, testFiles, files);
  const passing = await meanReach(
    tools,
    passingTests.map((piece) => [{ piece, score: 1 }]),
  );
  const matches = rank(indexer.index, query, (path) => CODE_ONLY[kindOfFile(path)] ?? 0);
  const words = new Map(matches.map((match) => [keyOf(match.piece), match]));
  const suspects = [...new Map([...words, ...failing])].map(([key, { piece }]) => {
    const [reach = 0, cleared = 0, match = 0] = [failing, passing, words].map((each) => each.get(key)?.score);
    const evidence = (reach / (1 + CLEARING * cleared)) * (1 + WORDS.boost * match) + WORDS.alone * match;
    return { piece, score: evidence * (piece.kind === "function" ? 1 : DECLARATION_WEIGHT) };
  });
  return normalised(suspects.filter(({ piece }) => !piece.isTest && !isOnlyHeading(piece)));
}

const isOnlyHeading = (piece: Piece): boolean =>
  piece.kind === "container" && lengthOf(piece) - (piece.docstring ? lengthOf(piece.docstring) : 0) <= 2;

/** Where a failing test's walk through the code begins. */
async function startsOf(failing: FailingTest, { files, indexer }: Tools): Promise<Ranked[]> {
  const { test, testFrames, frames } = failing;
  const at = (score: number) => (piece: Piece) => ({ piece, score });
  const linesUpTo = ({ piece, line }: Frame, count: number): Piece => ({
    ...piece,
    first: Math.max(piece.kind === "function" ? piece.first : 1, line - count),
    last: line,
  });
  const suites = suitesOf(failing);
  const beside = (test && (await files.source(test.path))?.pieces) ?? [];
  const fixtures = beside.filter(
    (piece) => piece.isTest && suites.includes(piece.owner || piece.name) && !isTestCase(piece),
  );
  const subjects = suites.flatMap((suite) => indexer.index.definitionsNamed(suite.replace(/^Test|Test(s|Case)?$/, "")));
  return [
    ...frames.map(({ piece }) => piece).map(at(1)),
    ...testFrames.map((frame) => linesUpTo(frame, 0)).map(at(1)),
    ...testFrames.map((frame) => linesUpTo(frame, LINES_BEFORE)).map(at(START_WEIGHTS.linesBefore)),
    ...(test ? [test] : []).map(at(testFrames.length ? START_WEIGHTS.restOfTest : 1)),
    ...[...fixtures, ...subjects].map(at(START_WEIGHTS.suite)),
  ];
}

/** The test's own class, and the subclass that it ran in, which only the runner's heading names. */
function suitesOf({ name, lines, test }: FailingTest): string[] {
  const inHeading = name
    ? identifiersIn(lines[0] ?? "").filter((word) => word !== name && /^Test|Test(s|Case)?$/.test(word))
    : [];
  return unique([test?.owner ?? "", ...inHeading]).filter((suite) => suite && !/^tests?$/.test(suite));
}

const isTestCase = ({ kind, name, isTest }: Piece): boolean =>
  isTest && kind === "function" && /^test|^(it|test)\b.*\(/i.test(name);

/** Once the briefing is overdue, the tests so far stand for all. */
async function meanReach({ graph, indexer }: Tools, tests: Ranked[][]): Promise<Map<string, Ranked>> {
  const reaches: Map<string, Ranked>[] = [];
  for (const starts of tests) if (!reaches.length || !indexer.isOverdue) reaches.push(await graph.reach(starts, STEPS));
  const mean = new Map<string, Ranked>();
  for (const [key, { piece, score }] of reaches.flatMap((reach) => [...reach]))
    mean.set(key, { piece, score: (mean.get(key)?.score ?? 0) + score / reaches.length });
  return mean;
}

async function passingTestsBeside({ names }: Failure, paths: string[], files: ProjectFiles): Promise<Piece[]> {
  const sources = await Promise.all(paths.map((path) => files.source(path)));
  const tests = sources
    .flatMap((source) => source?.pieces ?? [])
    .filter(isTestCase)
    .filter(({ name }) => names.size > 0 && !names.has(name.replace(/^[\w.]+\((.*)\)$/s, "$1")));
  const step = Math.ceil(tests.length / MAX_PASSING_TESTS);
  return tests.filter((_, at) => at % step === 0);
}

/** Tests are named after what they test, and so are their files. Words that many failing tests share count more. */
function queryFor(tests: FailingTest[], usedNames: string[]): Map<string, number> {
  const query = new Map<string, number>();
  const add = (text: string, weight: number): void => {
    for (const term of termsIn(text)) query.set(term, (query.get(term) ?? 0) + weight);
  };
  for (const each of tests)
    add([each.name, ...suitesOf(each), stemOf(subjectOf(each.test?.path ?? ""))].join(" "), 1 / tests.length);
  add(usedNames.join(" "), 0.3);
  add(tests[0]?.lines.filter((line) => /error|exception|panic/i.test(line)).join(" ") ?? "", 0.3);
  query.delete("test");
  return new Map([...query].sort((a, b) => b[1] - a[1]).slice(0, MAX_QUERY_TERMS));
}
