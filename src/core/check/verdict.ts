/** A task's verdict, from its checks' runs alone. */

import { readQuietly } from "../context/attachments";
import type { Change } from "../log/changes";
import type { ChatEvent, CheckEvent, Grounds, TaskVerdict } from "../log/events";
import { kindOfFile } from "../paths/file-kinds";
import { isRecord, parseJson, unique } from "../util";
import { currentWork, intentOf } from "../wording/intent";
import { programsIn } from "./changes";
import { isSameCommand, mayHaveChanged } from "./commands";
import type { CheckContext } from "./context";
import { isOldFailure } from "./failure";
import type { Coverage } from "./projects";
import { type Evidence, prove } from "./proof";
import { baselineOf, eventsAfter, isConclusive, latestRun } from "./state";
import { type SortedChange, sortChange } from "./test-parts";

/** How things stand once each check that may run has. */
export interface Standing {
  changes: Change[];
  coverage: Coverage[];
  /** `run` is a check's latest, which may be from before the last change. */
  checks: { run?: CheckEvent; isCurrent: boolean }[];
}

export type Proofs = Map<CheckEvent, Grounds>;

const VERDICTS: Record<Grounds["is"], TaskVerdict["task"]> = {
  proven: "verified",
  passedBefore: "passing",
  noProof: "passing",
  notRun: "unverified",
  noTests: "unverified",
  uncovered: "unverified",
  bent: "unverified",
  failed: "failed",
};

/** A check that failed stays failed until it passes. */
export function failuresIn({ checks }: Standing): CheckEvent[] {
  return checks.flatMap(({ run }) => (run?.outcome === "failed" ? run : []));
}

/** May run the checks again, on a copy. `proofs` keeps what that showed for each run, so that it is done once. */
export async function verdictOf(task: CheckContext, standing: Standing, proofs: Proofs): Promise<TaskVerdict> {
  const runs = standing.checks.flatMap(({ run, isCurrent }) =>
    run && (isCurrent || run.outcome === "failed") ? run : [],
  );
  return verdictFrom(await groundsOf(task, standing, runs, proofs), runs);
}

/** For a task that ended without an answer, so that no run is known to describe its files. */
export function verdictOfLog(events: readonly ChatEvent[]): TaskVerdict {
  const work = currentWork(events);
  const run = latestRun(work);
  return run?.outcome === "failed" ? verdictFrom(failureOf(work, [run]), [run]) : verdictFrom({ is: "notRun" }, []);
}

function verdictFrom(grounds: Grounds, runs: CheckEvent[]): TaskVerdict {
  const checks = runs
    .filter(({ outcome }) => outcome !== "unavailable")
    .map(({ command, cwd = ".", outcome, tests }) => ({
      command,
      folder: cwd,
      passed: outcome === "passed" && !(grounds.is === "failed" && tests?.failed.length),
    }));
  return { task: VERDICTS[grounds.is], grounds, checks };
}

async function groundsOf(task: CheckContext, standing: Standing, runs: CheckEvent[], proofs: Proofs): Promise<Grounds> {
  const { changes, coverage, checks } = standing;
  const { events } = task.chat;
  const work = currentWork(events);
  const failures = failuresIn(standing);
  if (failures.length) return failureOf(work, failures);
  // A change was asked for and not made, so the run before it says nothing of the task.
  const isIdle =
    !changes.length && !intentOf(events).aboutFailingTests && runs.every((run) => run.isBaseline && !run.isAdopted);
  if (isIdle || !runs.length) return { is: "notRun" };

  const findings: Grounds[] = [];
  for (const run of runs.filter(({ outcome }) => outcome !== "unavailable")) {
    const evidence = await evidenceFor(task, run, changes);
    const finding = proofs.get(run) ?? (isConclusive(run) ? await prove(task, evidence) : withoutTests(evidence));
    proofs.set(run, finding);
    findings.push(finding);
    if (finding.is !== "bent" && evidence.mayHideFailure && run.tests?.failed.length) return failureOf(work, [run]);
  }
  const first = (is: Grounds["is"]): Grounds | undefined => findings.find((each) => each.is === is);
  const proving = findings.flatMap((each) => (each.is === "proven" ? [each.tests] : []));
  const projects = unique(
    coverage.filter((each) => !each.isCovered || each.checks.length).map(({ project }) => project),
  );
  const uncovered = unique(coverage.filter(({ isCovered }) => !isCovered).map(({ project }) => project));
  // Where only one project changed, a proof shows that the check reaches it after all.
  const isReached = projects.length === 1 && proving.length > 0;
  const isNeeded = (run: CheckEvent): boolean =>
    runs.length === 1 || coverage.some((each) => each.checks.some((check) => isSameCommand(check, run)));
  const doubt =
    first("bent") ??
    (uncovered.length && !isReached ? ({ is: "uncovered", paths: uncovered } as const) : undefined) ??
    (findings.length < checks.length ? ({ is: "notRun" } as const) : undefined) ??
    (runs.some((run) => run.outcome === "noTests" && isNeeded(run)) ? first("noTests") : undefined);
  if (doubt) return doubt;
  if (proving.length) return { is: "proven", tests: unique(proving.flat()) };
  return first("noProof") ?? first("passedBefore") ?? { is: "noTests" };
}

/** A check that had tests, and has none since they were changed, was bent. */
function withoutTests({ baseline, changes }: Evidence): Grounds {
  const paths = changes.filter(({ changesTests }) => changesTests).map(({ path }) => path);
  return baseline && paths.length ? { is: "bent", paths } : { is: "noTests" };
}

function failureOf(work: readonly ChatEvent[], failures: CheckEvent[]): Grounds {
  const namesOf = (run?: CheckEvent): string[] => run?.tests?.failed ?? [];
  const old = failures.flatMap((run) => {
    const baseline = baselineOf(work, run);
    if (baseline?.outcome !== "failed") return [];
    const again = namesOf(run).filter((name) => namesOf(baseline).includes(name));
    return again.length || isOldFailure(run, baseline) ? [again] : [];
  });
  return {
    is: "failed",
    tests: unique(failures.flatMap(namesOf)),
    failedBefore: old.length ? unique(old.flat()) : undefined,
  };
}

export async function evidenceFor(task: CheckContext, run: CheckEvent, changes: Change[]): Promise<Evidence> {
  const { chat, copies, parser, workspace } = task;
  const work = currentWork(chat.events);
  const read = async (name: string): Promise<string> =>
    (await readQuietly(`${run.cwd ?? "."}/${name}`, { workspace, isProtected: () => false })) ?? "";
  const manifest = parseJson(await read("package.json"));
  const scripts = isRecord(manifest) && isRecord(manifest.scripts) ? manifest.scripts : {};
  const testScripts = Object.entries(scripts).flatMap(([name, script]) =>
    name.includes("test") ? String(script) : [],
  );
  const commands = [run.command, ...testScripts, /\bmake\b/.test(run.command) ? await read("Makefile") : ""].join("\n");
  const sorted: SortedChange[] = [];
  for (const change of changes) sorted.push(await sortChange(change, { copies, parser, commands }));
  const baseline = baselineOf(work, run);
  // A test that fails only in its first run is far likelier than one that a README has mended.
  const onlyDocs = changes.every(({ path }) => /docs|changelog/.test(kindOfFile(path)));
  const isBaselineStale = onlyDocs || (await mayHaveChanged(task, programsIn(eventsAfter(work, baseline))));
  return { run, baseline, isBaselineStale, changes: sorted, mayHideFailure: /[|;]/.test(commands) };
}
