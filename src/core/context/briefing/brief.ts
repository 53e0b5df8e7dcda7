/** Records a task's briefing: the files that it points at and, where it matters, how the check fails. */

import { actionsOf } from "../../actions/index";
import { onlyCreates } from "../../actions/named-files";
import { windowOf } from "../../ask/window";
import { prepare } from "../../call/prepare";
import { type Attachment, type ChatEvent, currentTask, lastOfType } from "../../events";
import { CallHooks } from "../../hooks/calls";
import { describeFailure } from "../../loop/check/failure";
import { relevanceOf } from "../../loop/check/relevance";
import { latestRun } from "../../loop/check/state";
import type { Task } from "../../task";
import { readFile } from "../../tools/read-file";
import { unlessAborted } from "../../util";
import { ACTIVE_FILE } from "../../views/transcript";
import { currentWork, type Intent, intentOf } from "../intent";
import { TASK_WORDS } from "../wording";
import { gatherFiles } from "./gather";
import { ProjectFiles } from "./project-files";
import { type Reference, referencesIn } from "./references";
import { termsOf } from "./terms";

const WINDOW_SHARE = 0.3;
/** A model that acts by text is usually a local one, for which every thousand tokens is half a minute of reading. */
const MOST_TOKENS = { numbered: 8000, blocks: 3000 };

export async function brief(task: Task): Promise<void> {
  const { chat, permissions } = task;
  const window = await unlessAborted(windowOf(task), task.signal);
  if (!window) return;
  task.progress.show({ is: "gathering" });
  const intent = intentOf(chat.events);
  const files = new ProjectFiles(task);
  const { numbersLines, hintWithoutFiles } = actionsOf(chat.events);

  const run = latestRun(currentTask(chat.events));
  const failure =
    run?.failure !== undefined && (await relevanceOf(run.failure, intent, [], files)) === "related" ? run : undefined;
  const leads = {
    intent,
    terms: termsOf(intent),
    failure: failure && `${failure.command}\n${failure.failure}`,
    active: activeFile(currentWork(chat.events), intent, !numbersLines),
    isGenerous: !numbersLines,
  };
  const tokens = Math.min(window.limit * WINDOW_SHARE, numbersLines ? MOST_TOKENS.numbered : MOST_TOKENS.blocks);
  // A user who wants to be asked about each read has not agreed to these either.
  const gathering = permissions.runsUnasked(readFile)
    ? gatherFiles(files, leads, chat.events, tokens)
    : Promise.resolve([]);
  // The briefing only saves requests, so a task goes on without one that failed.
  const gathered = (await unlessAborted(gathering, task.signal).catch(() => [])) ?? [];
  const attachments: Attachment[] = [];
  for (const each of gathered) if (!(await isGuarded(task, each))) attachments.push(each);
  if (failure) attachments.push({ label: failure.command, text: describeFailure(failure, tokens / 4), bare: true });
  else if (run?.outcome === "passed" && intent.aboutFailingTests)
    attachments.push({ label: run.command, text: `\`${run.command}\` passes.`, bare: true });
  if (attachments.length) chat.add({ type: "briefing", attachments });
  if (hintWithoutFiles && !chat.events.some(showsFile) && !onlyCreates(intent, task.workspace))
    chat.add({ type: "note", text: hintWithoutFiles });
}

/** Whether a hook would not let the model read this file unasked. */
async function isGuarded(task: Task, { seen }: Attachment): Promise<boolean> {
  if (!seen || !task.hooks.all.length) return false;
  const call = { id: "", name: readFile.spec.name, arguments: JSON.stringify({ path: seen.path }) };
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
