/** Reduces a check's output to what tells of its failure, and compares two failures. */
import { headOf } from "../context/bound";
import type { CheckEvent } from "../log/events";
import type { Workspace } from "../ports/workspace";
import { fenced } from "../text/fences";
import { linesOf } from "../text/lines";
import { ellipsis, unique } from "../util";

/** Passing tests, progress, and stack frames inside the runtime or a library. */
const NOISE =
  /^\s*($|\[It ran in a sandbox|-+ generated xml file: |(Compiling|Checking|Downloaded|Adding) \S+ v\d|(Updating|Downloading) crates|Locking \d+ packages|Finished `\w+` profile|(JSON report|Test results) written to|ok \d|[✔✓√] |PASS(ED)?\b|--- PASS|=== RUN|test .* \.\.\. ok$|.* PASSED\b|ℹ |# (Subtest|tests|suites|pass|fail|cancelled|skipped|todo|duration)|npm (error|ERR!|notice)|Node\.js v\d|duration_ms|generatedMessage:|[-=_.~^\s{}]+$|at .*(node:|node_modules|<anonymous>\)?$(?<!\d\)))|node:(internal|\w+:\d+$)|throw new (AssertionError|ERR_)|triggerUncaughtException|throw err(or)?;|code: 'ERR_ASSERTION'|File ".*(site-packages|<frozen|lib\/python))/;
const TROUBLE = /fail|error|assert|exception|expect|traceback|panic|not ok|✖|✗|×|●|^E\s/i;
const CONTEXT = { before: 2, after: 8 };
const SHOWN_TOKENS = 1500;
const MAX_LINE_LENGTH = 360;

/** At most `most` lines: those that report trouble, with the lines around them. Paths become workspace paths. */
export function failureLines(output: string, workspace: Workspace, most: number): string[] {
  const all = linesOf(output).filter((line) => !NOISE.test(line.slice(0, MAX_LINE_LENGTH)));
  const chosen = new Set<number>();
  for (const [index, line] of all.entries()) {
    if (all.length <= most) chosen.add(index);
    else if (chosen.size < most && TROUBLE.test(line.slice(0, MAX_LINE_LENGTH))) {
      for (let near = Math.max(0, index - CONTEXT.before); near <= index + CONTEXT.after; near++) chosen.add(near);
    }
  }
  const kept = chosen.size ? [...chosen].flatMap((index) => all[index] ?? []).slice(0, most) : all.slice(-most);
  const relative = (line: string): string =>
    line.replace(
      /(?<![\w.])(?:file:\/\/)?((?:\/|[A-Za-z]:\\)[^\s:"'()]+\.\w+)/g,
      (whole, path: string) => workspacePath(workspace, path) ?? whole,
    );
  return kept.map((line) => relative(ellipsis(line, MAX_LINE_LENGTH)));
}

function workspacePath(workspace: Workspace, path: string): string | undefined {
  try {
    return workspace.resolve(path).path;
  } catch {
    return undefined;
  }
}

/** A failed run, worded for the model within `tokens`. `isCut` says that lines are missing from it already. */
export function describeFailure(
  { command, cwd, failure = "", savedAs, sandboxHint }: CheckEvent,
  tokens: number,
  isCut = false,
): string {
  const head = headOf(failure, { tokens: Math.min(tokens, SHOWN_TOKENS), characters: Number.POSITIVE_INFINITY });
  const rest =
    (isCut || head.length < failure.length) && savedAs
      ? `\n[More lines omitted; read_output id="${savedAs}" shows them]`
      : "";
  const hint = sandboxHint ? `\n${sandboxHint}` : "";
  return `\`${command}\`${cwd ? ` in ${cwd}` : ""} fails:\n${fenced(head)}${rest}${hint}`;
}

/** Times, line numbers, addresses and totals differ between two runs that fail in the same way. */
const INCIDENTAL =
  /\d\d:\d\d:\d\d|[\d.]+ ?(ms|s|sec|seconds)\b|(?<=\w):\d+(:\d+)?|line \d+|0x[\da-f]+|(?<=^\s*(not ok|>?) *)\d+(?= [-|]|\))|\[ *\d+%\]/g;
const TOTALS =
  /\d+ (passed|passing|failed|failing|total|tests?)\b|failures=\d|^\S+ [.FEsx]+ *(\[.*)?$|^[.FEsx]+ *(\[.*)?$/;

function essenceOf(failure: string): string[] {
  return unique(linesOf(failure).flatMap((line) => (TOTALS.test(line) ? [] : line.replace(INCIDENTAL, "").trim())));
}

/** Whether `now` reports nothing that `before` did not: by their tests, or where those have no names, by their words. */
export function isOldFailure(now: CheckEvent, before: CheckEvent): boolean {
  const isByTest = [now, before].every(({ tests }) => tests?.failed.length && !tests.isBroken);
  const signsOf = ({ tests, failure = "" }: CheckEvent): string[] =>
    isByTest ? (tests?.failed ?? []) : essenceOf(failure);
  const known = new Set(signsOf(before));
  return before.outcome === "failed" && signsOf(now).every((sign) => known.has(sign));
}

/** `go test -v` prints a test's messages as they come. This gives its usual form: failures only, each above its messages. */
export function withoutGoProgress(output: string): string {
  if (!/^=== RUN /m.test(output)) return output;
  const messages = new Map<string, string[]>();
  const kept: string[] = [];
  let running: string[] | undefined;
  for (const line of linesOf(output)) {
    const [, progress, status, name = ""] =
      /^(?:=== (RUN|PAUSE|CONT|NAME)| *--- (PASS|FAIL|SKIP):) +(\S*)/.exec(line) ?? [];
    if (progress) messages.set(name, messages.get(name) ?? []);
    if (progress || status) running = progress ? messages.get(name) : undefined;
    else (running && line.startsWith("    ") ? running : kept).push(line);
    if (status === "FAIL") for (const each of [line, ...(messages.get(name) ?? [])]) kept.push(each);
    if (status) messages.delete(name);
  }
  return kept.join("\n");
}
