/** Records a task's briefing: the code that it points at and, where it matters, how the check fails. */

import { windowOf } from "../ask/window";
import { CallHooks } from "../call/hooks/calls";
import { prepare } from "../call/prepare";
import { describeFailure } from "../check/failure";
import { relevanceOf } from "../check/relevance";
import { latestRun } from "../check/state";
import { estimateTokens } from "../context/tokens";
import type { Attachment, ChatEvent, CheckEvent } from "../log/events";
import { currentTask, lastOfType, ofType, standingEvents } from "../log/queries";
import { isShown, visibleAttachments } from "../log/shown";
import { type Reference, referencesIn } from "../paths/references";
import { ProjectFiles } from "../project/project-files";
import { protocolOf } from "../protocols/index";
import { onlyCreates } from "../protocols/named-files";
import { isCode } from "../syntax/languages";
import { linesOf } from "../text/lines";
import { TASK_WORDS } from "../text/word-lists";
import { readFile } from "../tools/read-file";
import { sum, unlessAborted } from "../util";
import { ACTIVE_FILE } from "../views/transcript";
import { currentWork, type Intent, intentOf } from "../wording/intent";
import { termsOf } from "../wording/terms";
import { CallGraph } from "./call-graph";
import type { BriefingContext } from "./context";
import { SHORT_FILE_LINES } from "./excerpt";
import { assertingCode, type Failure, locateFailure } from "./failing-tests";
import { describeTest, quoteTest } from "./failure-text";
import { gatherFiles, gatherSuspects } from "./gather";
import { planGuesses } from "./guess-plan";
import { Indexer } from "./indexer";
import { type Lead, leadsOf } from "./leads";
import { type Room, Selection } from "./selection";

const WINDOW_SHARE = 0.3;
/**
 * A model that acts by text is usually a local one, for which every thousand tokens is half a minute of reading. It
 * also tends to retype all that it is shown. A failure gets less still, which leaves time for a second set of suspects.
 */
const ROOMS = {
  tools: { tokens: 8000, comments: "all", wholeFileLines: SHORT_FILE_LINES },
  text: { tokens: 3000, comments: "inner", wholeFileLines: SHORT_FILE_LINES },
  textFailure: { tokens: 2300, comments: "none", wholeFileLines: 40 },
  /** The less a small model is shown, the better it guesses. A long function still fits, by itself. */
  guesses: { tokens: 1400, enough: 250, comments: "none", wholeFileLines: 0 },
} satisfies Record<string, Room>;
const MAX_RETYPED_TOKENS = 500;
const MAX_OUTPUT_LINES = 20_000;

/** Before the first request. `mayGuess` says whether the model can be asked for guesses, and not only for blocks. */
export async function brief(task: BriefingContext, mayGuess: () => Promise<boolean>): Promise<void> {
  const { chat } = task;
  const { hintWithoutFiles } = protocolOf(chat.events);
  const attachments = await gather(task, chat.events, { tried: [] });
  if (!attachments) return;
  const guessesFirst = isLongSearch(attachments, intentOf(chat.events)) && (await mayGuess());
  if (guessesFirst) {
    const isBriefed = await briefForGuesses(task);
    if (isBriefed) return;
  }
  if (attachments.length > 0) chat.add({ type: "briefing", attachments });
  if (hintWithoutFiles && !chat.events.some(showsFile) && !onlyCreates(intentOf(chat.events), task.workspace))
    chat.add({ type: "note", text: hintWithoutFiles });
}

/** The task says no more than that tests fail, and a small model would take minutes to retype the suspects. */
function isLongSearch(attachments: Attachment[], intent: Intent): boolean {
  const saysWhere =
    termsOf(intent).names.length > 0 || referencesIn(intent.text).some(({ written }) => isCode(written));
  const tokens = sum(attachments.map(({ seen, text }) => (seen ? estimateTokens(text) : 0)));
  return intent.kind === "change" && intent.aboutFailingTests && !saysWhere && tokens > MAX_RETYPED_TOKENS;
}

/** After a restart: puts other candidates in the place of those that led nowhere, if there are any. */
export async function briefAgain(task: BriefingContext): Promise<void> {
  const { chat } = task;
  const all = ofType(currentTask(chat.events), "briefing");
  const earlier = all.filter(({ guesses }) => !guesses);
  // A reply that still stands was written for the briefing before it, which must then stay as it is.
  const isInUse = standingEvents(chat.events).some(({ type }) => type === "reply" || type === "compaction");
  if (!all.length || isInUse) return;
  const next = await nextSet(task, { tried: earlier.flatMap(({ attachments }) => attachments) });
  const attachments = next ?? (all.at(-1)?.guesses ? earlier.at(-1)?.attachments : undefined);
  if (attachments) chat.add({ type: "briefing", attachments });
}

/** Shows the next few suspects, best first. False when none is left. */
export async function briefForGuesses(task: BriefingContext): Promise<boolean> {
  const earlier = ofType(currentTask(task.chat.events), "briefing").filter(({ guesses }) => guesses);
  const tried = earlier.flatMap(({ attachments }) => attachments);
  const attachments = await nextSet(task, { tried, isForGuesses: true });
  if (!attachments) return false;
  task.chat.add({ type: "briefing", attachments, guesses: await planGuesses(attachments, new ProjectFiles(task)) });
  return true;
}

interface Try {
  /** What earlier tries were shown, to no avail. */
  tried: Attachment[];
  isForGuesses?: boolean;
}

/** Undefined unless it shows code that those tries did not see. */
async function nextSet(task: BriefingContext, next: Try): Promise<Attachment[] | undefined> {
  const { events } = task.chat;
  const [first] = ofType(currentTask(events), "briefing");
  const attachments = await gather(task, first ? events.slice(0, events.indexOf(first)) : events, next);
  return attachments?.some(({ seen }) => seen) ? attachments : undefined;
}

/** `events` are those before the task's first briefing. Undefined once the task is stopped. */
async function gather(
  task: BriefingContext,
  events: readonly ChatEvent[],
  next: Try,
): Promise<Attachment[] | undefined> {
  const window = await unlessAborted(windowOf(task), task.signal);
  if (!window) return undefined;
  task.progress.show({ is: "gathering" });
  const intent = intentOf(events);
  const files = new ProjectFiles(task);
  const indexer = new Indexer(task.codeIndex, files);
  const run = latestRun(currentTask(events));
  const isRelated = run?.failure !== undefined && (await relevanceOf(run.failure, intent, [], files)) === "related";
  const failed = isRelated ? run : undefined;
  if (next.isForGuesses && !failed) return undefined;
  const forText = next.isForGuesses ? "guesses" : failed ? "textFailure" : "text";
  const usual: Room = ROOMS[protocolOf(events).numbersLines ? "tools" : forText];
  const room = { ...usual, tokens: Math.min(window.limit * WINDOW_SHARE, usual.tokens) };

  // A user who wants to be asked about each read has not agreed to these either.
  const gathering = task.permissions.runsUnasked(readFile)
    ? gatherCode(task, { events, files, indexer, room, failed, ...next })
    : Promise.resolve(undefined);
  // The briefing only saves requests, so a task goes on without one that failed.
  const gathered = await unlessAborted(gathering, task.signal).catch(() => undefined);
  const attachments = gathered?.attachments ?? [];
  if (failed) {
    const text = gathered?.failureText ?? describeFailure(failed, room.tokens / 4);
    // Ahead of the suspects, the failure stays in the server's cache while they change.
    attachments.splice(next.isForGuesses ? 0 : attachments.length, 0, { label: failed.command, text, bare: true });
  } else if (run?.outcome === "passed" && intent.aboutFailingTests)
    attachments.push({ label: run.command, text: `\`${run.command}\` passes.`, bare: true });
  return attachments;
}

interface Gathering extends Try {
  events: readonly ChatEvent[];
  files: ProjectFiles;
  indexer: Indexer;
  room: Room;
  failed?: CheckEvent;
}

async function gatherCode(
  task: BriefingContext,
  gathering: Gathering,
): Promise<{ attachments: Attachment[]; failureText?: string }> {
  const { events, files, indexer, room, failed, tried, isForGuesses } = gathering;
  const { workspace } = task;
  const intent = intentOf(events);
  const terms = termsOf(intent);
  const actsByText = !protocolOf(events).numbersLines;
  const uncommitted = task.git.changedLines().catch(() => []);
  const failure = failed && (await failureOf(task, failed, terms.names, files));
  const clues = {
    intent,
    terms,
    failure,
    uncommitted,
    active: activeFile(currentWork(events), intent, actsByText),
    onlyCreates: onlyCreates(intent, workspace),
    isGenerous: actsByText,
  };
  const leads = await leadsOf(clues, { files, indexer, graph: new CallGraph(indexer, files) });

  const shown = failure?.tests[0] && assertingCode(failure.tests[0]);
  const test = shown?.piece;
  // With nothing else to suspect, or an import that leads nowhere, it may be the test that has to change.
  const mayChangeTest =
    intent.changesTests || !leads.length || (test && (await files.movedImportsOf(test.path)).length);
  const testLeads: Lead[] =
    test && !isForGuesses && (!actsByText || mayChangeTest)
      ? [{ path: test.path, piece: test, line: shown.line, role: "named" }]
      : [];
  const selection = new Selection(files, room, [...terms.names, ...terms.words]);
  const chosen = isForGuesses
    ? await gatherSuspects(leads, selection, tried)
    : await gatherFiles([...testLeads, ...leads], selection, files, { visible: visibleAttachments(events), tried });
  const attachments: Attachment[] = [];
  for (const each of chosen) if (!(await isGuarded(task, each.seen?.path))) attachments.push(each);
  if (!failed || !failure) return { attachments };

  const needsQuote =
    test && !testLeads.length && !isShown(attachments, test.path, test) && !(await isGuarded(task, test.path));
  const source = needsQuote ? await files.source(test.path) : undefined;
  const quote = shown && source ? [quoteTest(shown, source)] : [];
  return { attachments, failureText: [...quote, describeTest(failed, failure, workspace, room.tokens / 4)].join("\n") };
}

/** Reads the whole output where it was saved, since the event keeps only the first failures. */
async function failureOf(
  { outputs }: Pick<BriefingContext, "outputs">,
  run: CheckEvent,
  names: string[],
  files: ProjectFiles,
): Promise<Failure> {
  const summary = linesOf(run.failure ?? "");
  const saved = run.savedAs ? await outputs.page(run.savedAs, 1, MAX_OUTPUT_LINES) : undefined;
  const isWanted = (lines: string[]): boolean => lines.some((line) => names.some((name) => line.includes(name)));
  return locateFailure(files, saved?.lines ?? summary, [run.command, ...summary], isWanted);
}

/** Whether a hook would not let the model read this file unasked. */
async function isGuarded(task: BriefingContext, path: string | undefined): Promise<boolean> {
  if (!path || !task.hooks.all.length) return false;
  const call = { id: "", name: readFile.spec.name, arguments: JSON.stringify({ path }) };
  return (await new CallHooks(task, readFile, call).before(await prepare(task, readFile, call))) !== undefined;
}

function showsFile(event: ChatEvent): boolean {
  if (event.type === "result") return event.seen !== undefined;
  return "attachments" in event && event.attachments.some(({ seen, standing }) => seen && !standing);
}

/** A selection is always meant. The open file is meant when the task says "this", or the model could not ask for it. */
function activeFile(events: readonly ChatEvent[], { text }: Intent, isGenerous: boolean): Reference | undefined {
  const attachments = lastOfType(events, "task")?.attachments ?? [];
  const selection = attachments.find(({ label, seen }) => !seen && /:\d+-\d+$/.test(label));
  if (selection) return referencesIn(selection.label)[0];
  const open = attachments.find(({ label }) => label === ACTIVE_FILE);
  return open && (isGenerous || TASK_WORDS.activeFile.test(text)) ? { written: open.text } : undefined;
}
