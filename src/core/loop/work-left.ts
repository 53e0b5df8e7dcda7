/** Notices a reply that reads like an answer and is none. */

import { readContext } from "../ask/reply";
import { programsIn } from "../check/changes";
import { mayHaveChanged } from "../check/commands";
import { editedIn } from "../check/state";
import { t } from "../l10n";
import type { ChatEvent } from "../log/events";
import { editsOf, lastOfType, ofType } from "../log/queries";
import { ProjectFiles } from "../project/project-files";
import { editsIn } from "../protocols/block-edits";
import { protocolOf } from "../protocols/index";
import { onlyCreates, stillMissing } from "../protocols/named-files";
import { blocksIn, unclosedPath } from "../protocols/text-reply";
import { fencesIn, withoutFences } from "../text/fences";
import { REPLY_WORDS, sentencesOf } from "../text/word-lists";
import { escapeRegExp, unique } from "../util";
import { currentWork, type Intent, intentOf } from "../wording/intent";
import type { Task } from "./task";

export interface WorkLeft {
  /** For the model. */
  note: string;
  /** Shown to the user if the work is still undone after the reminders. */
  warning?: string;
  /** The reply ends inside a block, or was stopped there. */
  breaksOff?: boolean;
}

const LONGEST_SENTENCE = 400;
/** In sentences. */
const LONGEST_ANNOUNCEMENT = 2;
const MAX_LEFT_OVER = 10;

export async function findWorkLeft(task: Task, answer: string): Promise<WorkLeft | undefined> {
  const { events } = task.chat;
  const intent = intentOf(events);
  const work = currentWork(events);
  const results = ofType(work, "result");
  const fences = fencesIn(answer);
  const prose = withoutFences(answer);
  const sentences = sentencesOf(prose).map((sentence) => sentence.slice(0, LONGEST_SENTENCE));
  const last = sentences.at(-1) ?? "";
  // In read-only mode "I will change…" is the plan that was asked for.
  if (task.mode === "readOnly") return undefined;

  if (lastOfType(events, "reply")?.cutOff === "copying")
    return {
      note: "Your reply only copied code that you were shown, so it was stopped. Give only what changes.",
      breaksOff: true,
    };

  const madeCalls = Boolean(lastOfType(events, "reply")?.calls.length);
  const hasEdits = editedIn(work).length > 0;
  const endsInProse = (fences.at(-1)?.end ?? 0) < answer.trimEnd().length;
  // In a list of steps, or at the end of a long answer to a question, "let's look at…" is part of the explanation.
  const explains =
    /^\s*([-*]|\d+[.)])\s/.test(prose.trimEnd().split("\n").at(-1) ?? "") ||
    (intent.kind === "question" && sentences.length > LONGEST_ANNOUNCEMENT);
  if (endsInProse && !madeCalls && !explains && announces(last, intent.kind === "change" && !hasEdits))
    return { note: "You announced a step and did not take it." };
  if (intent.forbidsChanges) return undefined;
  const inText = protocolOf(events).kind === "text";
  const unclosed = inText && unclosedPath(answer);
  if (unclosed)
    return {
      note: `Your block for ${unclosed} has no closing fence, so it was not written.`,
      warning: t("The model did not finish its code block for {0}, so it was not written.", unclosed),
      breaksOff: true,
    };
  if (intent.kind === "question") return undefined;
  const onlyPlans = !madeCalls && !hasEdits && !results.some(({ blocked }) => blocked) && !/[?？]$/.test(last);
  if (onlyPlans && !intent.asksForPlan && lastOfType(events, "reply")?.plan?.every(({ isDone }) => !isDone))
    return { note: "You wrote a plan and took none of its steps." };
  if (hasEdits && intent.renames) return oldNameLeft(task, intent, work);

  const wasRefused = results.some(({ blocked }) => blocked);
  const missing =
    inText && !wasRefused ? stillMissing(intent, task.workspace, results.flatMap(editsOf)).join(", ") : "";
  if ((hasEdits && !missing) || (await mayHaveChanged(task, programsIn(work)))) return undefined;
  const notCreated = { note: `Not created yet: ${missing}.`, warning: t("Not created: {0}", missing) };
  if (hasEdits) return notCreated;
  const followsEdits = intent.kind === "unclear" && editedIn(events).length > 0;
  const { claims, disclaims } = REPLY_WORDS;
  if (!followsEdits && sentences.some((sentence) => claims.test(sentence) && !disclaims.test(sentence)))
    return {
      note: "You say that you made a change, but no file has changed.",
      warning: t("The model says that it made a change, but no file changed."),
    };
  // A question hands the next step to the user.
  if (/[?？]$/.test(last) || disclaims.test(prose)) return undefined;
  if (missing && fences.length > 0) return notCreated;
  const showsEdit =
    intent.kind === "change" && !wasRefused && fences.length > 0 && (await hasEdit(task, intent, answer, madeCalls));
  return showsEdit
    ? { note: "No file has changed.", warning: t("No file changed. Apply puts a code block into a file.") }
    : undefined;
}

function announces(sentence: string, isChangeOwed: boolean): boolean {
  const { announces: step, promises, offers } = REPLY_WORDS;
  if (/[?？]$/.test(sentence) || offers.test(sentence)) return false;
  return step.test(sentence) || /[:：]$/.test(sentence) || (isChangeOwed && promises.test(sentence));
}

/**
 * With tools, a block counts only if it would change a file: else it may be an illustration. In text, any block was
 * meant to, even one marked as a shell's while the task is only about new files.
 */
async function hasEdit(task: Task, intent: Intent, answer: string, madeCalls: boolean): Promise<boolean> {
  if (madeCalls) return false;
  return protocolOf(task.chat.events).numbersLines
    ? (await editsIn(answer, readContext(task))).calls.length > 0
    : blocksIn(answer).length > 0 || onlyCreates(intent, task.workspace);
}

/** A rename is unfinished while a name that the edits replaced is still in use. A check rarely covers every use. */
async function oldNameLeft(task: Task, { words }: Intent, work: readonly ChatEvent[]): Promise<WorkLeft | undefined> {
  if (ofType(work, "note").some(({ sendsBack }) => sendsBack) && !lastOfType(work, "reply")?.calls.length)
    return undefined;
  const lines = ofType(work, "result")
    .flatMap(editsOf)
    .flatMap(({ diff }) => diff.split("\n"));
  const isInText = lastOfType(work, "reply")?.inText;
  if (isInText && !lines.some((line) => line.startsWith("- ")))
    return {
      note: "You only added code, so the old name is still there. To delete its definition, write <remove>path name</remove>.",
      warning: t("Code was only added, so the old name is still there."),
    };
  const holds = (sign: string, word: string): boolean =>
    lines.some((line) => line.startsWith(sign) && wholeWord(word).test(line));
  const old = words.find(
    (word) =>
      /^\w{3,}$/.test(word) && !/^(function|class|const|the)$/.test(word) && holds("- ", word) && !holds("+ ", word),
  );
  const hits = old && isInText ? (await new ProjectFiles(task).search(wholeWord(old).source)).items : [];
  const paths = unique(hits.map(({ path }) => path))
    .sort()
    .slice(0, MAX_LEFT_OVER)
    .join(", ");
  return paths
    ? {
        note: `${old} is still used in ${paths}. To delete its old definition, write <remove>path ${old}</remove>.`,
        warning: t("{0} is still used in {1}.", old ?? "", paths),
      }
    : undefined;
}

const wholeWord = (word: string): RegExp => new RegExp(`\\b${escapeRegExp(word)}\\b`);
