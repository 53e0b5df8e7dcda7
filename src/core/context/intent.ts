/** What a task asks for, read from its words. It decides what is fetched and checked unasked, never what is allowed. */
import { type ChatEvent, currentTask, lastOfType, ofType } from "../events";
import type { Purpose } from "../text/purpose";
import { unique } from "../util";
import { type Pattern, sentencesOf, TASK_WORDS } from "./wording";

export interface Intent extends Purpose {
  text: string;
  kind: "question" | "change" | "unclear";
  mentionsTests: boolean;
  forbidsTests: boolean;
  aboutFailingTests: boolean;
  aboutWorkspace: boolean;
  asksForPlan: boolean;
}

/** Of a longer task, such as one with a pasted log, the start and the end say what is wanted. */
const READ_CHARACTERS = 2000;
const LONGEST_SENTENCE = 400;

/** A line of a pasted error or stack trace says nothing of what the user wants. */
const PASTED = /^(?:\w*(?:Error|Exception)\b.*:|(?:error|fatal|warning)\b.*:|at \S.*:\d|File ".*", line|Traceback)/;
const WORD = /[A-Za-z_$][\w$]*|[\p{Script=Cyrillic}]+|[\p{Script=Han}]{2,}|[\p{Script=Katakana}ー]{2,}/gu;

export function readIntent(whole: string): Intent {
  const text =
    whole.length > 2 * READ_CHARACTERS ? `${whole.slice(0, READ_CHARACTERS)}\n${whole.slice(-READ_CHARACTERS)}` : whole;
  const all = sentencesOf(text.replace(/```[\s\S]*?```/g, "\n")).map((sentence) => sentence.slice(0, LONGEST_SENTENCE));
  const own = all.filter((sentence) => !PASTED.test(sentence));
  const sentences = own.length ? own : all;
  const says = (pattern: Pattern): boolean => sentences.some((sentence) => pattern.test(sentence));
  const { tests, failing } = TASK_WORDS;
  const kind = kindOf(sentences);
  const forbidsTests = says(TASK_WORDS.forbidsTests);
  return {
    text,
    kind,
    words: unique(text.match(WORD) ?? []),
    toRemove: sentences.flatMap(wordsToRemove),
    forbidsTests,
    mentionsTests: !forbidsTests && says(tests),
    aboutFailingTests: !forbidsTests && sentences.some((sentence) => tests.test(sentence) && failing.test(sentence)),
    aboutWorkspace: kind === "question" && says(TASK_WORDS.workspace),
    asksForPlan: says(TASK_WORDS.plans),
    adds: says(TASK_WORDS.adds),
    renames: says(TASK_WORDS.renames),
    overloads: says(TASK_WORDS.overloads),
    comments: says(TASK_WORDS.comments),
    demonstrates: says(TASK_WORDS.demonstrates),
  };
}

function kindOf(sentences: string[]): Intent["kind"] {
  const { orders, requests, asks, pleads, complains, forbidsChanges, suggests, withholds } = TASK_WORDS;
  const says = (pattern: Pattern): boolean => sentences.some((sentence) => pattern.test(sentence));
  const isOrder = (sentence: string): boolean => orders.test(sentence) && !/[?？]$/.test(sentence);
  // In "suggest how to fix it", what follows the first verb is no order.
  const beforeSuggestion = sentences.map((sentence) => sentence.slice(0, suggests.exec(sentence)?.index));
  if (says(forbidsChanges)) return "question";
  if (says(requests)) return "change";
  if (says(suggests) && says(withholds) && !beforeSuggestion.some(isOrder)) return "question";
  if (sentences.some(isOrder)) return "change";
  if (says(complains) && says(pleads)) return "change";
  if (says(asks)) return "question";
  return says(complains) ? "change" : says(suggests) ? "question" : "unclear";
}

function wordsToRemove(sentence: string): string[] {
  const what = TASK_WORDS.removes.exec(sentence)?.slice(1).find(Boolean) ?? "";
  // Japanese names the place first: "circle から print を削除".
  const words = what.replace(/^.*(?:から|の中の|内の)/, "").match(WORD) ?? [];
  return words.filter((word) => !/^(the|a|an|and|all|any|that|this|for|not|и)$/i.test(word));
}

function wordsOf(events: readonly ChatEvent[]): string {
  return events.flatMap((event) => (event.type === "task" || event.type === "steer" ? event.text : [])).join("\n");
}

/**
 * The latest task's events, preceded by those of the tasks that it takes up: after Continue, Retry or "go on", the
 * work began earlier. A question takes up nothing, and one that was asked in between is passed over.
 */
export function currentWork(events: readonly ChatEvent[]): ChatEvent[] {
  let work = currentTask(events);
  const { kind } = readIntent(wordsOf(work));
  for (let rest = events.slice(0, events.length - work.length); kind !== "question"; ) {
    const earlier = currentTask(rest);
    const end = lastOfType(earlier, "end");
    if (!end) break;
    const isOpen = end.status !== "done" || (kind === "unclear" && end.report.task === "failed");
    if (isOpen) work = [...earlier, ...work];
    else if (end.changes.length || readIntent(wordsOf(earlier)).kind !== "question") break;
    rest = rest.slice(0, -earlier.length);
  }
  return work;
}

/** "Continue." means whatever the task that it continues meant. */
export function intentOf(events: readonly ChatEvent[]): Intent {
  const own = readIntent(wordsOf(currentTask(events)));
  const work = own.kind === "unclear" ? currentWork(events) : [];
  return ofType(work, "task").length > 1 ? readIntent(wordsOf(work)) : own;
}
