/** Finds, in the workspace, the tests and the stack frames that a failure speaks of. */
import { type FailedTest, failedTestsIn } from "../check/failure-sections";
import { isTestFile } from "../paths/file-kinds";
import { referencesIn } from "../paths/references";
import { lengthOf, type Piece, pieceAt, plainPiece, type Source } from "../project/pieces";
import type { ProjectFiles } from "../project/project-files";
import { escapeRegExp, unique } from "../util";

export interface Frame {
  piece: Piece;
  line: number;
}

export interface FailingTest {
  /** Empty where the output names no test. */
  name: string;
  /** What the runner says of it. */
  lines: string[];
  test?: Piece;
  /** In the test and its helpers, innermost first. */
  testFrames: Frame[];
  /** Those outside the tests, innermost first. */
  frames: Frame[];
  /** Files that the output names without a line. */
  paths: string[];
}

export interface Failure {
  /** A sample, with the one to show first. */
  tests: FailingTest[];
  /** Of all that fail. */
  names: Set<string>;
}

const MAX_TESTS = 16;
const MAX_SECTION_LINES = 300;
const SEARCH_MS = 700;
/** A test file with no test functions, up to this length, is one test. */
const MAX_SCRIPT_LINES = 40;
/** A test of up to so many lines that fails inside a helper only hands its work on. */
const MAX_DELEGATING_LINES = 5;

/** `summary` stands in for output in which no test can be told apart. Tests that `wanted` matches come first. */
export async function locateFailure(
  files: ProjectFiles,
  output: string[],
  summary: string[],
  wanted: (lines: string[]) => boolean,
): Promise<Failure> {
  const reported = failedTestsIn(output);
  // A test with many sets of parameters counts once.
  const distinct = [...new Map(reported.toReversed().map((each) => [titleOf(each), each])).values()].reverse();
  const named = distinct.filter(({ lines }) => wanted(lines));
  const sample = evenSample(named.length ? named : distinct, MAX_TESTS);
  const tests: FailingTest[] = [];
  for (const each of sample.length ? sample : [{ name: "", lines: summary }]) tests.push(await locate(files, each));
  await findByName(files, tests);
  return { tests: tests.toSorted((a, b) => costOf(a) - costOf(b)), names: new Set(reported.map(({ name }) => name)) };
}

const titleOf = ({ name, lines }: { name: string; lines: string[] }): string =>
  `${name} ${lines[0]?.replace(/[[/].*|[\d_\s]+/g, "")}`;

function evenSample<Item>(items: Item[], count: number): Item[] {
  const step = Math.ceil(items.length / count);
  return items.filter((_, at) => at % step === 0);
}

/** The code that holds the assertion, with the line that failed. */
export function assertingCode({ test, testFrames }: FailingTest): { piece: Piece; line?: number } | undefined {
  if (!test) return undefined;
  const [innermost] = testFrames;
  if (innermost?.piece.kind === "function" && lengthOf(test) <= MAX_DELEGATING_LINES) return innermost;
  const own = testFrames.find(({ piece, line }) => piece.path === test.path && test.first <= line && line <= test.last);
  return { piece: test, line: own?.line };
}

/** The most telling failure is one that points into the code, and then the one with the shortest test. */
function costOf(failing: FailingTest): number {
  const shown = assertingCode(failing)?.piece;
  return (shown ? Math.max(lengthOf(shown), 10) : 1000) / (failing.frames.length ? 4 : 1);
}

async function locate(files: ProjectFiles, reported: FailedTest): Promise<FailingTest> {
  const { name } = reported;
  const lines = reported.lines.slice(0, MAX_SECTION_LINES);
  const all: Frame[] = [];
  const paths: string[] = [];
  const sources: Source[] = [];
  for (const { written, line } of referencesIn(lines.join("\n"))) {
    // Without a line, `cart.total` in a test's message is no file, and is not worth a pass over the listing.
    for (const path of line || !name || written.includes("/") ? await files.named(written) : []) {
      const source = await files.source(path);
      const piece = source && line && pieceAt(source, line);
      if (source) sources.push(source);
      if (piece) all.push({ piece, line });
      else paths.push(path);
    }
  }
  const isPython = all.some(({ piece }) => piece.path.endsWith(".py"));
  const frames = isPython ? all.toReversed() : all;
  const testFrames = frames.filter(({ piece }) => piece.isTest);
  const named = [...testFrames.map(({ piece }) => piece), ...sources.flatMap(({ pieces }) => pieces)].filter((piece) =>
    isNamed(piece, name),
  );
  const [documented] = reported.isDoctest ? named : [];
  if (documented) {
    // A doctest's frames count the lines of a program that the runner made from it.
    const { path, lead, first } = documented;
    const test = lead < first ? plainPiece(path, { first: lead, last: first - 1 }) : undefined;
    return { name, lines, test, testFrames: [], frames: [{ piece: documented, line: first }], paths: [] };
  }
  const test = named.find(({ isTest }) => isTest) ?? (await asTest(files, testFrames.at(-1)?.piece, paths));
  return { name, lines, test, testFrames, frames: frames.filter(({ piece }) => !piece.isTest), paths: unique(paths) };
}

function isNamed({ name: own }: Piece, name: string): boolean {
  return name !== "" && (own === name || own.endsWith(`(${name})`));
}

/** In a script that asserts as it goes, the lines before the failing one belong to the test too. */
async function asTest(files: ProjectFiles, piece: Piece | undefined, paths: string[]): Promise<Piece | undefined> {
  const path = piece?.path ?? paths.find(isTestFile);
  if (!path || piece?.kind === "function") return piece;
  const count = (await files.source(path))?.lines.length ?? 0;
  const last = count <= MAX_SCRIPT_LINES ? count : piece?.last;
  if (!last) return undefined;
  const first = Math.max(1, Math.min(piece?.first ?? last, last - MAX_SCRIPT_LINES));
  return plainPiece(path, { first, last });
}

/** Some runners give no place for a test, or only that of a helper which asserted for it. */
async function findByName(files: ProjectFiles, tests: FailingTest[]): Promise<void> {
  const lost = tests.filter(({ name, test }) => name && !(test && (isNamed(test, name) || !test.isTest)));
  if (!lost.length) return;
  const pattern = unique(lost.map(({ name }) => escapeRegExp(name))).join("|");
  const { items } = await files.search(`(?:${pattern})[('"\`]`, { ms: SEARCH_MS });
  for (const each of lost) {
    const hits = items.filter(({ text }) => text.includes(each.name)).sort((a, b) => (a.path < b.path ? -1 : 1));
    const found: Piece[] = [];
    for (const { path, line } of hits.slice(0, MAX_TESTS)) {
      const source = await files.source(path);
      const piece = source && pieceAt(source, line);
      if (piece && isNamed(piece, each.name)) found.push(piece);
    }
    const test = found.find(({ owner }) => owner && each.lines[0]?.includes(owner)) ?? found[0];
    if (test) each.test = test;
  }
}
