/** Runs the project's check, down the same path as any other call, and no more often than it can tell something new. */

import { newCallId } from "../ask/reply";
import { roomForResult } from "../ask/window";
import { perform } from "../call/perform";
import { sandboxHint } from "../call/sandbox-hint";
import { currentWork, intentOf } from "../context/intent";
import { type CheckEvent, currentTask, lastOfType, ofType, type ResultEvent } from "../events";
import { t } from "../l10n";
import type { Caution } from "../ports";
import type { Task } from "../task";
import { runCommand } from "../tools/run-command";
import { oneLine } from "../util";
import { type Command, commandOf, mayHaveChanged } from "./commands";
import { couldNotStart, failureLines, foundNoTests } from "./failure";
import { findCheck, isTestCommand } from "./find";
import { editedIn, eventsAfter, isConclusive, latestRun } from "./state";

const TIMEOUT_SECONDS = 600;
/** A check that takes no longer than this is also run before the task, and after each reply's edits. */
const QUICK_SECONDS = 15;
/** A guess may send the code into an endless loop. It gets so many times as long as the first run, and the seconds of a quick check. */
const GUESS_PATIENCE = 3;
const KEPT_LINES = 150;
const READ_LINES = 200_000;

interface Choice extends Command {
  permission: "allow" | "ask" | "deny";
  /** The user has set it, or has just clicked on it. */
  isChosen: boolean;
  /** It comes from the repository's settings, and the user has not yet agreed to it. */
  isUntrusted: boolean;
}

const isSame = (a: Command, b: Command): boolean => a.command === b.command && (a.cwd ?? ".") === (b.cwd ?? ".");

export class Check {
  private projectsOwn?: Promise<string | undefined>;

  constructor(private readonly task: Task) {}

  /** Before the first request: shows how the check stands, so that an old failure can be told from a new one. */
  async runFirst(): Promise<void> {
    const { events } = this.task.chat;
    const intent = intentOf(events);
    const work = currentWork(events);
    const isWanted = intent.aboutFailingTests ? intent.kind !== "question" : intent.kind === "change";
    const choice = isWanted && !editedIn(work).length && (await this.choose());
    if (!choice || choice.permission === "deny" || (await this.isCurrent(latestRun(work)))) return;
    if (intent.aboutFailingTests) await this.run(choice, { isBaseline: true });
    else if (choice.permission === "allow" && this.isQuick(choice))
      await this.run(choice, { isBaseline: true, seconds: QUICK_SECONDS });
  }

  /** After a reply's edits: runs the check if that needs neither a question nor a long wait. */
  async runIfQuick(): Promise<CheckEvent | undefined> {
    const choice = await this.choose();
    return choice?.permission === "allow" && this.isQuick(choice) ? this.run(choice) : undefined;
  }

  /** Whether it failed before the task, and can run after each of many guesses with no question and no long wait. */
  async suitsGuesses(): Promise<boolean> {
    const [first] = ofType(currentTask(this.task.chat.events), "check");
    if (!first?.isBaseline || first.outcome !== "failed" || first.ms >= QUICK_SECONDS * 1000) return false;
    return (await this.choose())?.permission === "allow";
  }

  async runOnGuess(): Promise<CheckEvent | undefined> {
    const [first] = ofType(currentTask(this.task.chat.events), "check");
    const seconds = Math.ceil((GUESS_PATIENCE * (first?.ms ?? 0)) / 1000) + QUICK_SECONDS;
    const choice = await this.choose();
    return choice && this.run(choice, { seconds });
  }

  /** When the model has answered: the run that describes the files as they are now, if there is or can be one. */
  async settle(): Promise<CheckEvent | undefined> {
    const { events } = this.task.chat;
    const work = currentWork(events);
    const latest = latestRun(work);
    const hasChanges = editedIn(work).length > 0 || ofType(work, "end").some(({ files }) => files.length);
    if (!latest && !hasChanges && !ofType(work, "result").some(({ ran }) => ran)) return undefined;
    const choice = await this.choose();
    if (latest && (!choice || isSame(latest, choice)) && (await this.isCurrent(latest))) return latest;
    if (!choice || !(latest || hasChanges || (await this.task.checkpoint.survey())?.files.length)) return undefined;
    const { kind, mentionsTests } = intentOf(events);
    const mayAsk = choice.permission === "ask" && mentionsTests && kind !== "question";
    const run = choice.permission === "allow" || choice.isChosen || mayAsk ? await this.run(choice) : undefined;
    return run && isConclusive(run) ? run : undefined;
  }

  /** The user's click on the card. */
  async runOnRequest(): Promise<CheckEvent | undefined> {
    const choice = await this.choose();
    return choice && this.run(choice);
  }

  /** When the model has just run the tests itself, that run is the check's. */
  async adoptLatestRun(): Promise<void> {
    const { chat, settings, mode } = this.task;
    const events = currentTask(chat.events);
    const result = ofType(eventsAfter(events, lastOfType(events, "check")), "result").findLast(
      ({ ran, edit }) => ran || edit,
    );
    const command = result?.ran?.exitCode === undefined ? undefined : commandOf(chat.events, result);
    if (!result || !command || settings.verifyCommand === "off" || mode === "readOnly") return;
    const isCheck = settings.verifyCommand
      ? isSame(command, { command: settings.verifyCommand })
      : isTestCommand(command.command);
    if (isCheck && outcomeOf(result, command) !== "unavailable" && !(await this.wouldHideFailure(command)))
      await this.record(command, result);
  }

  /** Some of the tests may pass while the check as a whole still fails. */
  private async wouldHideFailure(command: Command): Promise<boolean> {
    const latest = latestRun(currentWork(this.task.chat.events));
    if (latest?.outcome !== "failed" || isSame(latest, command)) return false;
    return latest.command === (await this.findOwn()) || command.command.startsWith(`${latest.command} `);
  }

  private findOwn(): Promise<string | undefined> {
    const { workspace, shell } = this.task;
    this.projectsOwn ??= shell
      .virtualenv(workspace.resolve("."))
      .then((active) => findCheck(workspace, shell.dialect, active));
    return this.projectsOwn;
  }

  /** The configured command; else the project's own; else one that the model has run. */
  private async choose(): Promise<Choice | undefined> {
    const { chat, settings, mode } = this.task;
    if (settings.verifyCommand === "off" || mode === "readOnly" || settings.dryRun) return undefined;
    const runs = ofType(currentTask(chat.events), "check");
    const isBarred = (command: Command): boolean =>
      runs.some((run) => isSame(run, command) && (run.outcome === "refused" || run.outcome === "unavailable"));
    if (settings.verifyCommand) {
      const configured = { command: settings.verifyCommand };
      return isBarred(configured) ? undefined : this.choiceOf(configured, true);
    }
    if (intentOf(chat.events).forbidsTests) return undefined;
    const [own, adopted] = [await this.findOwn(), latestRun(currentWork(chat.events))];
    const first = own && !isBarred({ command: own }) ? await this.choiceOf({ command: own }, false) : undefined;
    if (first?.permission === "allow" || !adopted || isBarred(adopted)) return first;
    return this.choiceOf({ command: adopted.command, cwd: adopted.cwd }, false);
  }

  private async choiceOf({ command, cwd }: Command, isChosen: boolean): Promise<Choice> {
    const { permissions, workspace, grants, repositorySetsCheck } = this.task;
    const action = {
      kind: "command" as const,
      command,
      cwd: workspace.resolve(cwd ?? "."),
      timeoutMs: 0,
      background: false,
      wantsOutside: this.needsOutside({ command, cwd }),
    };
    const ruling = permissions.refusalOf(runCommand) ? undefined : await permissions.rule(runCommand, action);
    const isUntrusted = isChosen && repositorySetsCheck && !grants.read().checks.includes(command);
    const permission = isUntrusted && ruling?.verdict === "allow" ? "ask" : (ruling?.verdict ?? "deny");
    return { command, cwd, permission, isChosen, isUntrusted };
  }

  /** A check that the user let run outside the sandbox, and that passed there, would only fail again inside. */
  private needsOutside(command: Command): boolean {
    return ofType(this.task.chat.events, "check").some(
      (run) => isSame(run, command) && run.isOutside && run.outcome === "passed",
    );
  }

  /** A check that has never been timed counts as quick until it has. */
  private isQuick(command: Command): boolean {
    const last = ofType(this.task.chat.events, "check").findLast(
      (run) => isSame(run, command) && run.outcome !== "refused",
    );
    return !last || (last.outcome !== "unfinished" && last.ms < QUICK_SECONDS * 1000);
  }

  private async isCurrent(run: CheckEvent | undefined): Promise<boolean> {
    const { chat, checkpoint } = this.task;
    const since = eventsAfter(chat.events, run);
    if (!run || editedIn(since).length) return false;
    // A command may have mended what no snapshot sees, by installing a package or starting a server.
    if (run.outcome === "failed" && (await mayHaveChanged(this.task, ofType(since, "result")))) return false;
    return run.workspace !== undefined && run.workspace === (await checkpoint.fingerprint());
  }

  private async run(
    choice: Choice,
    { isBaseline = false, seconds = TIMEOUT_SECONDS } = {},
  ): Promise<CheckEvent | undefined> {
    const { task } = this;
    if (task.signal.aborted) return undefined;
    const { command, cwd, isUntrusted } = choice;
    const call = {
      id: newCallId(task.chat.events),
      name: runCommand.spec.name,
      arguments: JSON.stringify({
        command,
        cwd,
        timeout: seconds,
        outside_sandbox: this.needsOutside(choice) || undefined,
      }),
    };
    task.chat.add({ type: "call", call, by: "verify" });
    const caution: Caution | undefined = isUntrusted ? { is: "repositoryCheck" } : undefined;
    const result = await perform(task, call, { room: await roomForResult(task, 2), nested: true, caution });
    if (isUntrusted && result.ran && !result.isCorrected) task.grants.add("checks", [command]);
    const run = await this.record({ command: result.ran?.command ?? command, cwd }, result, {
      isBaseline,
      isCutShort: seconds < TIMEOUT_SECONDS,
    });
    if (run?.outcome === "unavailable") {
      const text = foundNoTests(result.text)
        ? t("The check {0} found no tests, so this task is not verified.", command)
        : t("The check {0} could not start, so this task is not verified: {1}", command, oneLine(result.text, 300));
      task.chat.add({ type: "notice", level: "warning", text });
    }
    return run;
  }

  private async record(
    { command, cwd }: Command,
    result: ResultEvent,
    { isBaseline = false, isCutShort = false } = {},
  ): Promise<CheckEvent | undefined> {
    const { chat, outputs, workspace, checkpoint } = this.task;
    const outcome = outcomeOf(result, { command }, isCutShort);
    const saved =
      outcome === "failed" && result.savedAs ? await outputs.page(result.savedAs, 1, READ_LINES) : undefined;
    const output = saved ? [...saved.lines, result.text.split("\n").at(-1)].join("\n") : result.text;
    const failure = outcome === "failed" ? failureLines(output, workspace, KEPT_LINES) : undefined;
    chat.add({
      type: "check",
      command,
      cwd,
      outcome,
      ms: result.ms,
      isOutside: (this.task.permissions.hasSandbox && result.ran && !result.ran.confined) || undefined,
      isBaseline: isBaseline || undefined,
      failure: failure?.join("\n"),
      sandboxHint: result.ran?.hitSandbox ? sandboxHint(this.task) : undefined,
      savedAs: failure && (result.savedAs ?? outputs.save(output)),
      workspace: outcome === "passed" || outcome === "failed" ? await checkpoint.fingerprint() : undefined,
    });
    return lastOfType(chat.events, "check");
  }
}

function outcomeOf(
  { outcome, ran, text }: ResultEvent,
  { command }: Command,
  isCutShort = false,
): CheckEvent["outcome"] {
  if (outcome === "denied") return "refused";
  if (outcome === "interrupted" || (ran && ran.exitCode === undefined && isCutShort)) return "unfinished";
  if (!ran || couldNotStart(ran.exitCode, text)) return "unavailable";
  if (isTestCommand(command) && foundNoTests(text)) return "unavailable";
  return ran.exitCode === 0 ? "passed" : "failed";
}
