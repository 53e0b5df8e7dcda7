/** Finds out whether a passing check needs the change, by running it on a copy with the source or the tests as they were. */
import type { CheckEvent, Grounds, TestResults } from "../log/events";
import type { Copy, FileVersion } from "../ports/copies";
import type { ProofStep } from "../ports/user";
import { similarity } from "../text/similarity";
import { isFileName } from "../text/test-results";
import type { CheckContext } from "./context";
import { outcomeOf } from "./outcome";
import type { SortedChange } from "./test-parts";

/** A run on the copy may take so long: it has no build cache, and the old code may never end. */
const PATIENCE = { times: 3, extraMs: 60_000, mostMs: 600_000 };

/** How alike two titles must be to count as one test's. */
const RETITLED = 0.6;

type Parts = Pick<CheckContext, "copies" | "workspace" | "permissions" | "checkpoint" | "progress" | "signal">;
type Run = Pick<CheckEvent, "outcome" | "tests">;

export interface Evidence {
  /** On the files as they are. */
  run: CheckEvent;
  /** Before the work changed anything. */
  baseline?: CheckEvent;
  /** Something else than the change may have mended the baseline's failure, such as a package that was installed since. */
  isBaselineStale: boolean;
  changes: SortedChange[];
  /** A pipe or the like stands between the runner and the exit code. */
  mayHideFailure: boolean;
}

export async function prove(parts: Parts, evidence: Evidence): Promise<Grounds> {
  const trials = new Trials(parts, evidence);
  try {
    return await groundsOf(evidence, trials);
  } catch {
    // Too large to copy, too slow, stopped, or unable to run: the check still passes, and no more is known.
    return { is: "noProof" };
  } finally {
    await trials.close();
  }
}

/** For a check that cannot start, and has no baseline: whether it could before. */
export async function passesWithout(parts: Parts, evidence: Evidence): Promise<boolean> {
  const trials = new Trials(parts, evidence);
  const run = await trials.run({ oldSource: true, oldTests: true }).catch(() => undefined);
  await trials.close();
  return run?.outcome === "passed";
}

/** docs/dev/check.md has these runs as a table. */
async function groundsOf(evidence: Evidence, trials: Trials): Promise<Grounds> {
  const { run, baseline, isBaselineStale, changes } = evidence;
  const tests = changes.filter(({ changesTests }) => changesTests);
  const altered = tests.filter(({ before }) => before !== null);
  const bent: Grounds = { is: "bent", paths: (altered.length ? altered : tests).map(({ path }) => path) };
  const changesSource = changes.some((change) => change.changesSource);
  if (!changes.length) return { is: baseline?.outcome === "failed" ? "noProof" : "passedBefore" };

  if (baseline?.outcome === "failed" && !isBaselineStale) {
    if (!changesSource) return bent;
    // A copy that quietly runs the user's own tests never fails, so its pass below would mean nothing.
    const old = altered.length ? await trials.run({ oldSource: true, oldTests: true }) : baseline;
    if (old.outcome !== "failed") return { is: "noProof" };
    if (tests.length && (await trials.failureWith({ oldTests: true }))) return bent;
    return provenBy(baseline.tests, run.tests) ?? bent;
  }

  const passedBefore = baseline?.outcome === "passed";
  if (passedBefore && !(changesSource && tests.length)) return { is: "passedBefore" };
  const withoutChange = changesSource ? await trials.run({ oldSource: true }) : undefined;
  // Where the runner names no tests, an old test that fails cannot be told from one that was rightly brought up to date.
  const triesOldTests =
    altered.length > 0 && (withoutChange?.outcome !== "failed" || namesIn(withoutChange).length > 0);
  const withOldTests = triesOldTests ? await trials.failureWith({ oldTests: true }) : undefined;
  const failure = withoutChange && (await trials.confirmed(withoutChange));
  if (withOldTests && (!failure || namesIn(withOldTests).some((name) => !isUpdated(name, failure)))) return bent;
  // A new file of tests that cannot load without the change proves it only if one of them runs with it.
  const addsNone =
    failure?.tests?.isBroken && !altered.length && (run.tests?.passed ?? 1) <= (baseline?.tests?.passed ?? 0);
  if (!failure || (passedBefore && addsNone)) return { is: "passedBefore" };
  return provenBy(failure.tests, run.tests) ?? bent;
}

/** The failing tests, where those are all that failed. */
const namesIn = ({ tests }: Run): string[] => (tests && !tests.isBroken ? tests.failed : []);

/** An old test that fails with the change was updated, and not weakened, if its new form fails without it. It may have been retitled. */
function isUpdated(name: string, withoutChange: Run): boolean {
  const titleOf = (whole: string): string => whole.split(/ > |::|[./](?=[A-Za-z])/).at(-1) ?? whole;
  return namesIn(withoutChange).some((each) => each === name || similarity(titleOf(each), titleOf(name)) >= RETITLED);
}

/** A failing test proves the change by passing. Undefined where it is now skipped or never reached. */
function provenBy(before: TestResults | undefined, after: TestResults | undefined): Grounds | undefined {
  if (!before?.failed.length || !after || before.isBroken) return { is: "proven", tests: before?.failed ?? [] };
  const { failed } = before;
  if (!after.passedNames)
    return after.skipped >= before.skipped + failed.length ? undefined : { is: "proven", tests: failed };
  const named = after.passedNames.filter((name) => !isFileName(name));
  const tests = failed.filter((name) => named.includes(name));
  if (tests.length) return { is: "proven", tests };
  // A name changes with a test's parameters, or once it gets as far as its subtests. Then the count has to show it.
  return named.length >= before.passed + failed.length ? { is: "proven", tests: failed } : undefined;
}

interface Versions {
  oldSource?: boolean;
  oldTests?: boolean;
}

/** The runs on one copy, which is made for the first of them. */
class Trials {
  private copy?: Copy;
  private hasPassed = false;
  private control?: Run;
  private isOnOldSource = false;

  constructor(
    private readonly parts: Parts,
    private readonly evidence: Evidence,
  ) {}

  async failureWith(versions: Versions): Promise<Run | undefined> {
    return this.confirmed(await this.run(versions));
  }

  /** Undefined if the run did not fail. Throws where the copy fails with the whole change too, since then nothing is shown. */
  async confirmed(run: Run): Promise<Run | undefined> {
    if (run.outcome === "passed" || run.outcome === "noTests") return undefined;
    if (!this.hasPassed) this.control ??= await this.run({});
    if (this.hasPassed || !this.control) return run;
    // Some tests may fail on any copy, such as those that need .git. The others still tell.
    const always = namesIn(this.control);
    const failed = always.length ? namesIn(run).filter((name) => !always.includes(name)) : [];
    if (!run.tests || !failed.length) throw new Error("The copy cannot pass.");
    return { ...run, tests: { ...run.tests, failed } };
  }

  /** A check may generate code into the installed packages, which the copy shares. So the last run is of the new source. */
  private async endOnNewSource(): Promise<void> {
    if (this.isOnOldSource && !this.parts.signal.aborted) await this.run({});
  }

  async run({ oldSource, oldTests }: Versions): Promise<Run> {
    const { workspace, checkpoint, signal } = this.parts;
    const { command, cwd = ".", confined, ms } = this.evidence.run;
    const copy = await this.open();
    for (const change of this.evidence.changes) copy.put(change.path, versionOf(change, { oldSource, oldTests }));
    this.isOnOldSource = oldSource === true;
    this.show(oldSource ? "oldSource" : oldTests ? "oldTests" : "control");
    const timeoutMs = Math.min(PATIENCE.mostMs, PATIENCE.times * ms + PATIENCE.extraMs);
    const request = { command, cwd: workspace.resolve(cwd), timeoutMs, background: false, confined };
    // Through a link or an absolute path, it may still write to the workspace.
    const ended = await checkpoint.beforeProgram();
    const { state, output, tests } = await copy.run({ ...request, runsTests: "forCheck" }, signal).finally(ended);
    if (state.is === "timedOut" || state.is === "stopped") throw new Error("The run did not end.");
    const exitCode = state.is === "exited" ? state.code : undefined;
    const outcome = outcomeOf({ exitCode, isWatcher: state.is === "watching", tests }, output.text);
    this.hasPassed ||= outcome === "passed";
    return { outcome, tests };
  }

  async close(): Promise<void> {
    await this.endOnNewSource().catch(() => {});
    await this.copy?.remove();
  }

  private async open(): Promise<Copy> {
    if (this.copy) return this.copy;
    const { copies, workspace, permissions, signal } = this.parts;
    const { cwd = ".", confined } = this.evidence.run;
    this.show("copying");
    // The sandbox hides protected files where they are, so it must find none in the copy.
    const isLeftOut = (path: string): boolean => confined === true && permissions.isProtected(path);
    this.copy = await copies.open(workspace.resolve(cwd), isLeftOut, signal);
    return this.copy;
  }

  private show(step: ProofStep): void {
    this.parts.progress.show({ is: "proving", command: this.evidence.run.command, step });
  }
}

function versionOf(change: SortedChange, { oldSource, oldTests }: Versions): FileVersion {
  if (oldSource) return oldTests ? { hash: change.before } : change.withOldSource;
  return oldTests ? change.withOldTests : { hash: change.after };
}
