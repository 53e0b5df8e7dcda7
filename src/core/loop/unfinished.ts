/** Notices a reply that reads like an answer and is none. */
import { actionsOf } from "../actions/index";
import { editsIn } from "../actions/text";
import { blocksIn } from "../actions/text-reply";
import { ProjectFiles } from "../briefing/project-files";
import { editedIn } from "../check/state";
import { currentWork, type Intent, intentOf } from "../context/intent";
import { REPLY_WORDS, sentencesOf } from "../context/wording";
import { type ChatEvent, lastOfType, ofType } from "../events";
import { t } from "../l10n";
import { fencesIn } from "../text/fences";
import { escapeRegExp, unique } from "../util";
import { readContext } from "./reply";
import type { Task } from "./task";

export interface Undone {
  /** For the model. */
  note: string;
  /** For the user, if the model never makes it good. */
  warning?: string;
}

const LONGEST_SENTENCE = 400;
const MOST_LEFT_OVER = 10;

export async function leftUndone(task: Task, answer: string): Promise<Undone | undefined> {
  const { events } = task.chat;
  const intent = intentOf(events);
  const work = currentWork(events);
  const results = ofType(work, "result");
  const fences = fencesIn(answer);
  const prose = fences.reduceRight((text, { start, end }) => text.slice(0, start) + text.slice(end), answer);
  const sentences = sentencesOf(prose).map((sentence) => sentence.slice(0, LONGEST_SENTENCE));
  const last = sentences.at(-1) ?? "";
  // In read-only mode "I will change…" is the plan that was asked for. A question hands the next step to the user.
  if (task.mode === "readOnly" || /[?？]$/.test(last)) return undefined;

  const endsInProse = (fences.at(-1)?.end ?? 0) < answer.trimEnd().length;
  const madeCalls = Boolean(lastOfType(events, "reply")?.calls.length);
  // In a list of steps, the last one is part of an explanation.
  const isListed = /^\s*([-*]|\d+[.)])\s/.test(prose.trimEnd().split("\n").at(-1) ?? "");
  if (endsInProse && !madeCalls && !isListed && (REPLY_WORDS.announces.test(last) || /[:：]$/.test(last)))
    return { note: "You announced a step and did not take it." };
  if (intent.kind === "question") return undefined;
  if (editedIn(work).length) return intent.renames ? oldNameLeft(task, intent, work) : undefined;

  const checks = new Set(ofType(work, "call").flatMap(({ by, call }) => (by === "verify" ? call.id : [])));
  const ranOwnCommand = results.some(
    ({ ran, callId }, index) => ran && !checks.has(callId) && !isTestRun(work, results[index]),
  );
  if (ranOwnCommand || REPLY_WORDS.disclaims.test(prose)) return undefined;
  const followsEdits = intent.kind === "unclear" && editedIn(events).length > 0;
  if (!followsEdits && sentences.some((sentence) => REPLY_WORDS.claims.test(sentence)))
    return {
      note: "You say that you made a change, but no file has changed.",
      warning: t("The model says that it made a change, but no file changed."),
    };
  const wasRefused = results.some(({ blocked }) => blocked);
  const showsEdit =
    intent.kind === "change" && !wasRefused && fences.length > 0 && (await hasEdit(task, answer, madeCalls));
  return showsEdit
    ? { note: "No file has changed.", warning: t("No file changed. Apply puts a code block into a file.") }
    : undefined;
}

/** The model's run of the tests is followed by a `check` event, and changes nothing that it could claim. */
function isTestRun(work: readonly ChatEvent[], result: ChatEvent | undefined): boolean {
  return result !== undefined && work[work.indexOf(result) + 1]?.type === "check";
}

/** With tools, a block counts only if it would change a file: else it may be an illustration. In text, any block was meant to. */
async function hasEdit(task: Task, answer: string, madeCalls: boolean): Promise<boolean> {
  if (madeCalls) return false;
  return actionsOf(task.chat.events).numbersLines
    ? (await editsIn(answer, readContext(task))).length > 0
    : blocksIn(answer).length > 0;
}

/** A rename is unfinished while a name that the edits replaced is still in use. A check rarely covers every use. */
async function oldNameLeft(task: Task, { words }: Intent, work: readonly ChatEvent[]): Promise<Undone | undefined> {
  if (ofType(work, "note").some(({ sendsBack }) => sendsBack) && !lastOfType(work, "reply")?.calls.length)
    return undefined;
  const lines = ofType(work, "result").flatMap(({ edit }) => edit?.diff.split("\n") ?? []);
  const holds = (sign: string, word: string): boolean =>
    lines.some((line) => line.startsWith(sign) && wholeWord(word).test(line));
  const old = words.find(
    (word) =>
      /^\w{3,}$/.test(word) && !/^(function|class|const|the)$/.test(word) && holds("- ", word) && !holds("+ ", word),
  );
  const hits =
    old && lastOfType(work, "reply")?.inText ? (await new ProjectFiles(task).search(wholeWord(old).source)).items : [];
  const paths = unique(hits.map(({ path }) => path))
    .sort()
    .slice(0, MOST_LEFT_OVER)
    .join(", ");
  return paths
    ? { note: `${old} is still used in ${paths}.`, warning: t("{0} is still used in {1}.", old ?? "", paths) }
    : undefined;
}

const wholeWord = (word: string): RegExp => new RegExp(`\\b${escapeRegExp(word)}\\b`);
