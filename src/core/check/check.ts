/** When a task's checks run: no more often than they can tell something new. */

import type { CheckEvent, TaskVerdict } from "../log/events";
import { currentTask, lastOfType, ofType } from "../log/queries";
import { isTestCommand } from "../permissions/test-commands";
import { currentWork, intentOf } from "../wording/intent";
import { changesOf, programsIn } from "./changes";
import { type Choice, choiceOf, dueChecks, firstChecks } from "./choice";
import { type Command, commandOf, isSameCommand, mayHaveChanged } from "./commands";
import type { CheckContext } from "./context";
import { passesWithout } from "./proof";
import { explainRun, outcomeOfCall, recordRun, resultOfRun, runCheck } from "./run";
import { baselineOf, editedIn, eventsAfter, latestRun, runsOf } from "./state";
import { evidenceFor, type Proofs, type Standing, verdictOf } from "./verdict";

/** A check that takes no longer than this is also run before the task, and after each reply's edits. */
const QUICK_SECONDS = 15;
/** A first run may include the whole build, so up to this it is the second that tells whether the check suits guesses. */
const COLD_SECONDS = 120;
/** A guess may send the code into an endless loop. It gets so many times as long as the quickest run, and the seconds of a quick check. */
const GUESS_PATIENCE = 3;

export class Check {
  private readonly proofs: Proofs = new Map();

  constructor(private readonly task: CheckContext) {}

  /** Before the first request: shows how the check stands, so that an old failure can be told from a new one. */
  async runFirst(): Promise<void> {
    const { events } = this.task.chat;
    const intent = intentOf(events);
    const work = currentWork(events);
    const isWanted = intent.aboutFailingTests ? intent.kind !== "question" : intent.kind === "change";
    if (!isWanted || editedIn(work).length || (await this.isCurrent(latestRun(work)))) return;
    const choices = await firstChecks(this.task);
    if (!intent.aboutFailingTests) return this.takeBaselines(choices);
    for (const choice of choices.filter(({ permission }) => permission !== "deny")) {
      const run = await runCheck(this.task, choice, { isBaseline: true });
      if (run?.outcome === "failed") return;
    }
  }

  /** The work's first edit is the last moment to see how its projects' checks stand without it. */
  async beforeEdits(paths: string[]): Promise<void> {
    if (paths.length && (await this.isUntouched()))
      await this.takeBaselines((await dueChecks(this.task, paths)).choices);
  }

  /** After a reply's edits: runs the checks that need neither a question nor a long wait, up to the first that fails. */
  async runIfQuick(): Promise<CheckEvent[]> {
    const { choices } = await dueChecks(this.task, editedIn(currentWork(this.task.chat.events)));
    const runs: CheckEvent[] = [];
    for (const choice of choices.filter((each) => this.runsFreely(each))) {
      const run = await runCheck(this.task, choice);
      if (run) runs.push(run);
      if (run?.outcome === "failed") break;
    }
    return runs;
  }

  /** Whether it failed before the task, and can run after each of many guesses with no question and no long wait. */
  async suitsGuesses(): Promise<boolean> {
    const first = this.firstFailure();
    if (!first) return false;
    const times = this.timesOf(first);
    if (Math.min(...times) >= (times.length > 1 ? QUICK_SECONDS : COLD_SECONDS) * 1000) return false;
    return (await choiceOf(this.task, first)).permission === "allow";
  }

  async runOnGuess(): Promise<CheckEvent | undefined> {
    const first = this.firstFailure();
    if (!first) return undefined;
    const seconds = Math.ceil((GUESS_PATIENCE * Math.min(...this.timesOf(first))) / 1000) + QUICK_SECONDS;
    return runCheck(this.task, await choiceOf(this.task, first), { seconds });
  }

  /** When the model has answered, or the user has asked for it: brings each check up to date, where it may run. */
  async settle(isRequested = false): Promise<Standing> {
    const { task } = this;
    const work = currentWork(task.chat.events);
    const changes = await changesOf(work, task.checkpoint);
    if (!changes.length && !latestRun(work) && !isRequested) return { changes, coverage: [], checks: [] };
    const paths = changes.map(({ path }) => path);
    const { choices, coverage } = await dueChecks(task, paths, isRequested);
    const checks: Standing["checks"] = [];
    for (const choice of choices) {
      const known = runsOf(work, choice).findLast(({ outcome }) => outcome !== "refused" && outcome !== "unfinished");
      const isCurrent = await this.isCurrent(known);
      const mayRun = choice.permission !== "deny" && (isRequested || this.mayRunUnbidden(choice));
      let fresh = (isRequested || !isCurrent) && mayRun ? await runCheck(task, choice) : undefined;
      if (fresh?.outcome === "refused" || fresh?.outcome === "unfinished") fresh = undefined;
      let run = fresh ?? known;
      if (run?.outcome === "unavailable") run = await this.explained(run, changes);
      checks.push({ run, isCurrent: isCurrent || fresh !== undefined });
    }
    return { changes, coverage, checks };
  }

  verdict(standing: Standing): Promise<TaskVerdict> {
    return verdictOf(this.task, standing, this.proofs);
  }

  /** When the model has just run the tests itself, that run is the check's. */
  async adoptLatestRun(): Promise<void> {
    const { chat, settings, mode } = this.task;
    const events = currentTask(chat.events);
    const since = ofType(eventsAfter(events, lastOfType(events, "check")), "result");
    const result = since.findLast(({ ran, edit }) => ran || edit);
    const hasEnded = result?.ran?.exitCode !== undefined || result?.ran?.isWatcher;
    const command = result && hasEnded ? commandOf(chat.events, result) : undefined;
    if (!result || !command || settings.verifyCommand === "off" || mode === "readOnly") return;
    const isCheck = settings.verifyCommand
      ? isSameCommand(command, { command: settings.verifyCommand })
      : isTestCommand(command.command);
    const outcome = outcomeOfCall(result);
    if (!isCheck || (outcome !== "passed" && outcome !== "failed") || this.wouldHideFailure(command)) return;
    const isBaseline = (await this.isUntouched(result)) || undefined;
    await recordRun(this.task, command, result, { outcome, isBaseline, isAdopted: true });
  }

  /** Some of the tests may pass while the check as a whole still fails. */
  private wouldHideFailure(command: Command): boolean {
    const work = currentWork(this.task.chat.events);
    const latest = latestRun(work);
    if (latest?.outcome !== "failed" || isSameCommand(latest, command)) return false;
    const isProjects = runsOf(work, latest).some(({ isBaseline, isAdopted }) => isBaseline && !isAdopted);
    return isProjects || !latest.isAdopted || command.command.startsWith(`${latest.command} `);
  }

  /** A check that cannot start has failed if it could without the change. Otherwise the user is told. */
  private async explained(run: CheckEvent, changes: Standing["changes"]): Promise<CheckEvent> {
    const { task } = this;
    const result = resultOfRun(task, run);
    const wasSeenBefore = runsOf(currentWork(task.chat.events), run).some(({ isBaseline }) => isBaseline);
    const isInDoubt = result?.ran?.exitCode && changes.length > 0 && !wasSeenBefore;
    if (isInDoubt && (await passesWithout(task, await evidenceFor(task, run, changes))))
      return recordRun(task, run, result, { outcome: "failed" });
    explainRun(task, run);
    return run;
  }

  private async takeBaselines(choices: Choice[]): Promise<void> {
    for (const choice of choices.filter((each) => this.runsFreely(each)))
      if (!baselineOf(currentWork(this.task.chat.events), choice))
        await runCheck(this.task, choice, { isBaseline: true, seconds: QUICK_SECONDS });
  }

  private timesOf(command: Command): number[] {
    return runsOf(currentTask(this.task.chat.events), command).map(({ ms }) => ms);
  }

  private firstFailure(): CheckEvent | undefined {
    const runs = ofType(currentTask(this.task.chat.events), "check");
    return runs.find(({ isBaseline, isAdopted, outcome }) => isBaseline && !isAdopted && outcome === "failed");
  }

  /** Where it would need a dialog, a check that was only found asks in a task about tests. Otherwise the card offers it. */
  private mayRunUnbidden({ permission, isChosen }: Choice): boolean {
    const { kind, mentionsTests } = intentOf(this.task.chat.events);
    const isWelcome = kind !== "question" && (mentionsTests || this.task.approver.asksAboutChecks === true);
    return permission === "allow" || isChosen || isWelcome;
  }

  /** With no question and no long wait. A check that has never been timed counts as quick until it has. */
  private runsFreely(choice: Choice): boolean {
    const { events } = this.task.chat;
    const last = runsOf(events, choice).findLast(({ outcome }) => outcome !== "refused");
    const isQuick = !last || (last.outcome !== "unfinished" && last.ms < QUICK_SECONDS * 1000);
    const isBroken = runsOf(currentTask(events), choice).at(-1)?.outcome === "unavailable";
    return choice.permission === "allow" && isQuick && !isBroken;
  }

  /** Whether the work has changed nothing yet. `except` is a result that does not count. */
  private async isUntouched(except?: object): Promise<boolean> {
    const work = currentWork(this.task.chat.events);
    const programs = programsIn(work).filter((result) => result !== except);
    return !editedIn(work).length && !(await mayHaveChanged(this.task, programs));
  }

  private async isCurrent(run: CheckEvent | undefined): Promise<boolean> {
    const { chat, checkpoint } = this.task;
    const since = eventsAfter(chat.events, run);
    if (!run?.workspace || editedIn(since).length) return false;
    const hasChanged = await mayHaveChanged(this.task, programsIn(since));
    // A command may have mended what no snapshot sees, by installing a package or starting a server.
    if (run.outcome !== "passed" && hasChanged) return false;
    // What another check has written since, such as its coverage, does not outdate this one.
    const latest = hasChanged ? run : (ofType(since, "check").findLast(({ workspace }) => workspace) ?? run);
    return latest.workspace === (await checkpoint.fingerprint());
  }
}
