/** Which checks a task has to run, and whether each may. */
import type { Change } from "../log/changes";
import { currentTask, ofType } from "../log/queries";
import { parentOf, suffixOf } from "../paths/names";
import { referencesIn } from "../paths/references";
import { ProjectFiles } from "../project/project-files";
import { runCommand } from "../tools/run-command";
import { currentWork, intentOf } from "../wording/intent";
import { type Command, isSameCommand, uniqueCommands } from "./commands";
import type { CheckContext } from "./context";
import { type Coverage, Projects } from "./projects";
import { baselineOf, latestRun, runsOf } from "./state";

export interface Choice extends Command {
  permission: "allow" | "ask" | "deny";
  /** The user has set it. */
  isChosen: boolean;
  /** It comes from the repository's settings, and the user has not yet agreed to it. */
  isUntrusted: boolean;
  /** The user let it run outside the sandbox, where it passed. Inside it would only fail again. */
  needsOutside: boolean;
}

export interface Due {
  choices: Choice[];
  /** Of the changed files, by project. Empty where one command stands for all. */
  coverage: Coverage[];
}

const NONE: Due = { choices: [], coverage: [] };
/** Before a task about failing tests, so many projects are tried in search of the failure. */
const MAX_FIRST_CHECKS = 6;
/** Stop waits for the offer, so it is made from this many files at most. */
const MAX_OFFERED_FILES = 50;

const isOff = ({ settings, mode }: Pick<CheckContext, "settings" | "mode">): boolean =>
  settings.verifyCommand === "off" || mode === "readOnly" || settings.dryRun;

/** Before anything has changed: those of the files that the task names, or else the root's. */
export async function firstChecks(task: CheckContext): Promise<Choice[]> {
  const { text, aboutFailingTests, forbidsTests } = intentOf(task.chat.events);
  if (isOff(task) || task.settings.verifyCommand || forbidsTests) return (await dueChecks(task, [])).choices;
  const projects = new Projects(task.workspace, task.shell);
  const files = new ProjectFiles(task);
  const named = (await Promise.all(referencesIn(text).map(({ written }) => files.named(written)))).flat();
  let commands = uniqueCommands((await coverageOf(projects, named)).flatMap(({ checks }) => checks));
  if (!commands.length) {
    const atRoot = await projects.atRoot();
    // Among several languages, the first edit shows which is meant.
    if (!aboutFailingTests) commands = atRoot.length === 1 ? atRoot : [];
    else commands = atRoot.length ? atRoot : await projects.beneathRoot();
  }
  return Promise.all(commands.slice(0, MAX_FIRST_CHECKS).map((command) => choiceOf(task, command)));
}

/** The configured command; else those of the projects that these files are in; else one that the model has run. */
export async function dueChecks(task: CheckContext, changed: string[], isRequested = false): Promise<Due> {
  const { chat, settings, workspace } = task;
  if (isOff(task)) return NONE;
  if (settings.verifyCommand) return { ...NONE, choices: [await choiceOf(task, { command: settings.verifyCommand })] };
  const intent = intentOf(chat.events);
  if (intent.forbidsTests && !isRequested) return NONE;
  const work = currentWork(chat.events);
  const projects = new Projects(workspace, task.shell);
  const coverage = await coverageOf(projects, changed);
  const ownChecks = coverage.flatMap(({ checks }) => checks);
  // A check that ran first is run again, as the change may reach it. Not so one that was failing in some other project.
  const earlier = ofType(work, "check").filter((run) => {
    const isAside = ownChecks.length > 0 && !intent.aboutFailingTests && baselineOf(work, run)?.outcome !== "passed";
    return run.isBaseline && !run.isAdopted && !isAside && workspace.kindOf(workspace.resolve(run.cwd ?? "."));
  });
  const found = uniqueCommands([...ownChecks, ...earlier]);
  const own = found.length ? found : await projects.atRoot();
  const choices = await Promise.all(own.map((command) => choiceOf(task, command)));

  const latest = latestRun(work);
  const isStandIn = latest && choices.length <= 1 && choices[0]?.permission !== "allow";
  if (!isStandIn || own.some((each) => isSameCommand(each, latest))) return { choices, coverage };
  return {
    choices: [await choiceOf(task, latest)],
    coverage: coverage.filter(({ isCovered }) => own.length && !isCovered),
  };
}

/** For the card of a task whose checks did not run. One that the user has set needs no offer. */
export async function checksToOffer(task: CheckContext, files: Change[]): Promise<Command[] | undefined> {
  if (!files.length || task.settings.verifyCommand) return undefined;
  const paths = files.slice(0, MAX_OFFERED_FILES).map(({ path }) => path);
  const { choices } = await dueChecks(task, paths, true);
  return choices.length ? uniqueCommands(choices) : undefined;
}

/** Files of one type in one folder are in one project. */
async function coverageOf(projects: Projects, paths: string[]): Promise<Coverage[]> {
  const samples = new Map(paths.map((path) => [`${parentOf(path)}/${suffixOf(path)}`, path]));
  const found: Coverage[] = [];
  for (const path of samples.values()) found.push(await projects.coverageOf(path));
  return found;
}

export async function choiceOf(task: CheckContext, { command, cwd }: Command): Promise<Choice> {
  const { chat, settings, permissions, workspace, grants, repositorySetsCheck } = task;
  const needsOutside = runsOf(chat.events, { command, cwd }).some((run) => run.isOutside && run.outcome === "passed");
  const action = {
    kind: "command" as const,
    command,
    cwd: workspace.resolve(cwd ?? "."),
    timeoutMs: 0,
    background: false,
    wantsOutside: needsOutside,
  };
  const wasRefused = runsOf(currentTask(chat.events), { command, cwd }).some(({ outcome }) => outcome === "refused");
  const ruling =
    wasRefused || permissions.refusalOf(runCommand) ? undefined : await permissions.rule(runCommand, action);
  const isChosen = command === settings.verifyCommand;
  const isUntrusted = isChosen && repositorySetsCheck && !grants.read().checks.includes(command);
  const permission = isUntrusted && ruling?.verdict === "allow" ? "ask" : (ruling?.verdict ?? "deny");
  return { command, cwd, permission, isChosen, isUntrusted, needsOutside };
}
