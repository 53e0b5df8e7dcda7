/** Finds out whether a passing check needs the change, by running it on a copy with the source or the tests as they were. */
import type { CheckEvent, Grounds, TestResults } from "../events";
import type { Copy, FileVersion, ProofStep } from "../ports";
import type { Task } from "../task";
import { outcomeOf } from "./outcome";
import type { SortedChange } from "./test-parts";

/** A run on the copy may take so long: it has no build cache, and the old code may never end. */
const PATIENCE = { times: 3, extraMs: 60_000, mostMs: 600_000 };

type Parts = Pick<Task, "copies" | "workspace" | "permissions" | "checkpoint" | "progress" | "signal">;
type Run = Pick<CheckEvent, "outcome" | "tests">;

export interface Evidence {
  /** On the files as they are. */
  run: CheckEvent;
  /** Before the work changed anything. */
  baseline?: CheckEvent;
  /** A program has run since the baseline, and may have mended what no snapshot sees, as by installing a package. */
  isBaselineStale: boolean;
  changes: SortedChange[];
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

/** docs/check.md has these runs as a table. */
async function groundsOf({ run, baseline, isBaselineStale, changes }: Evidence, trials: Trials): Promise<Grounds> {
  const tests = changes.filter(({ changesTests }) => changesTests);
  const altered = tests.filter(({ before }) => before !== null);
  const bent: Grounds = { is: "bent", paths: (altered.length ? altered : tests).map(({ path }) => path) };
  const failedBefore = baseline?.outcome === "failed";
  if (!changes.length) return { is: failedBefore ? "noProof" : "passedBefore" };

  if (failedBefore) {
    const changesSource = changes.some((change) => change.changesSource);
    if (tests.length && !changesSource && !isBaselineStale) return bent;
    if (tests.length && (await trials.failureWith({ oldTests: true }))) return bent;
    // That pass means nothing if the copy quietly ran the user's own tests, in which case it can never fail.
    const isTelling =
      !altered.length || isBaselineStale || (await trials.failureWith({ oldSource: true, oldTests: true }));
    if (!isTelling) return { is: "noProof" };
    if (!isBaselineStale) return mendedBy(baseline.tests, run.tests, bent);
  }

  const changesSource = changes.some((change) => change.changesSource);
  const isSettled = !changesSource || (!tests.length && baseline?.outcome === "passed");
  const failure = isSettled ? undefined : await trials.failureWith({ oldSource: true });
  if (failure) return mendedBy(failure.tests, run.tests, bent);
  const oldTestsPass = failedBefore || !altered.length || (!changesSource && baseline?.outcome === "passed");
  return !oldTestsPass && (await trials.failureWith({ oldTests: true })) ? bent : { is: "passedBefore" };
}

/** A failing test proves the change by passing. One that is now skipped, or never reached, has only been silenced. */
function mendedBy(before: TestResults | undefined, after: TestResults | undefined, silenced: Grounds): Grounds {
  if (!before?.failed.length || !after) return { is: "proven", tests: before?.failed ?? [] };
  const tests = before.failed.filter((name) => after.passedNames?.includes(name) ?? true);
  if (before.isBroken) return { is: "proven", tests: before.failed };
  const isSkipped = !after.passedNames && after.skipped >= before.skipped + before.failed.length;
  return tests.length && !isSkipped ? { is: "proven", tests } : silenced;
}

interface Versions {
  oldSource?: boolean;
  oldTests?: boolean;
}

/** The runs on one copy, which is made for the first of them. */
class Trials {
  private copy?: Copy;
  private hasPassed = false;

  constructor(
    private readonly parts: Parts,
    private readonly evidence: Evidence,
  ) {}

  /** Undefined if the check passes. Throws where the copy fails with the whole change too, since then nothing is shown. */
  async failureWith(versions: Versions): Promise<Run | undefined> {
    const run = await this.run(versions);
    if (run.outcome === "passed" || run.outcome === "noTests") return undefined;
    if (!this.hasPassed) await this.run({});
    if (!this.hasPassed) throw new Error("The copy cannot pass.");
    return run;
  }

  async run({ oldSource, oldTests }: Versions): Promise<Run> {
    const { workspace, checkpoint, signal } = this.parts;
    const { command, cwd = ".", confined, ms } = this.evidence.run;
    const copy = await this.open();
    for (const change of this.evidence.changes) copy.put(change.path, versionOf(change, { oldSource, oldTests }));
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
