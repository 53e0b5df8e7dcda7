/**
 * What a task asks for, read from its words. It decides what is fetched, whether the check runs first, and whether the
 * model is reminded: never what is allowed, or how a block is merged.
 */
import type { ChatEvent } from "../log/events";
import { currentTask, lastOfType, ofType } from "../log/queries";
import { withoutFences } from "../text/fences";
import { withLf } from "../text/line-ends";
import { type Pattern, sentencesOf, TASK_WORDS } from "../text/word-lists";
import { escapeRegExp, unique } from "../util";

export interface Intent {
  text: string;
  words: readonly string[];
  adds: boolean;
  renames: boolean;
  removes: boolean;
  /** The user said outright to change nothing. */
  forbidsChanges: boolean;
  kind: "question" | "change" | "unclear";
  mentionsTests: boolean;
  forbidsTests: boolean;
  changesTests: boolean;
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
  const all = sentencesOf(withoutFences(withLf(text))).map((sentence) => sentence.slice(0, LONGEST_SENTENCE));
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
    forbidsChanges: forbidsChanges(sentences),
    forbidsTests,
    mentionsTests: !forbidsTests && says(tests),
    changesTests: says(TASK_WORDS.changesTests),
    aboutFailingTests: !forbidsTests && sentences.some((sentence) => tests.test(sentence) && failing.test(sentence)),
    aboutWorkspace: kind === "question" && says(TASK_WORDS.workspace),
    asksForPlan: says(TASK_WORDS.plans),
    adds: says(TASK_WORDS.adds),
    removes: says(TASK_WORDS.removes),
    renames: says(TASK_WORDS.renames),
  };
}

function forbidsChanges(sentences: string[]): boolean {
  const { forbidsChanges: outright, requests, suggests, withholds } = TASK_WORDS;
  const says = (pattern: Pattern): boolean => sentences.some((sentence) => pattern.test(sentence));
  // In "suggest how to fix it", what follows the first verb is no order.
  const beforeSuggestion = sentences.map((sentence) => sentence.slice(0, suggests.exec(sentence)?.index));
  return says(outright) || (says(suggests) && says(withholds) && !says(requests) && !beforeSuggestion.some(isOrder));
}

const isOrder = (sentence: string): boolean => TASK_WORDS.orders.test(sentence) && !/[?？]$/.test(sentence);

function kindOf(sentences: string[]): Intent["kind"] {
  const { requests, asks, pleads, complains, suggests } = TASK_WORDS;
  const says = (pattern: Pattern): boolean => sentences.some((sentence) => pattern.test(sentence));
  if (forbidsChanges(sentences)) return "question";
  if (says(requests) || sentences.some(isOrder) || (says(complains) && says(pleads))) return "change";
  if (says(asks)) return "question";
  return says(complains) ? "change" : says(suggests) ? "question" : "unclear";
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
  const isTakenUp = (): boolean => ofType(work, "task")[0]?.takesUp === true;
  for (let rest = events.slice(0, events.length - work.length); kind !== "question" || isTakenUp(); ) {
    const earlier = currentTask(rest);
    const end = lastOfType(earlier, "end");
    if (!end) break;
    const isOpen = isTakenUp() || end.status !== "done" || (kind === "unclear" && end.report.task === "failed");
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

/** Returns whether the task names something. Japanese puts no space around a name, so only Latin letters bound one. */
export function mentionsOf(events: readonly ChatEvent[]): (name: string) => boolean {
  return mentionsIn(intentOf(events).text);
}

export function mentionsIn(text: string): (name: string) => boolean {
  return (name) =>
    name !== "" && text.includes(name) && new RegExp(`(?<![\\w$])${escapeRegExp(name)}(?![\\w$])`).test(text);
}
