/** Finds out what `decide` asks about a turn. What follows from it is not settled here. */

import { stopHookObjections } from "../call/hooks/messages";
import { hookAbortReason } from "../call/hooks/run";
import type { Check } from "../check/check";
import { relevanceOfRun } from "../check/relevance";
import { editedIn, eventsAfter } from "../check/state";
import type { Standing } from "../check/verdict";
import type { ChatEvent, ReplyEvent } from "../log/events";
import { currentTask, ofType } from "../log/queries";
import { baseName } from "../paths/names";
import { withoutFences } from "../text/fences";
import { REPLY_WORDS, sentencesOf } from "../text/word-lists";
import { currentWork, intentOf } from "../wording/intent";
import { decide, type Facts, type FailedCheck, type Findings, type ReturnReason, type Step } from "./decide";
import { mayGuess } from "./guesses";
import type { NestedRules } from "./nested-rules";
import { repeatsCodeFrom, type StallWatch } from "./stall";
import { addSteering } from "./steering";
import type { Attempt } from "./take-back";
import type { Task } from "./task";
import { findWorkLeft } from "./work-left";

/** What follows a task from turn to turn. */
export interface Watchers {
  check: Check;
  rules: NestedRules;
  stall: StallWatch;
}

export interface Turn {
  reply: ReplyEvent;
  answer?: string;
  /** There if the reply's edits could be taken back. */
  attempt?: Attempt;
  isDiscardedGuess: boolean;
}

type Finders = { [Fact in keyof Findings]: () => Promise<Findings[Fact]> };

export async function nextStep(task: Task, turn: Turn, watchers: Watchers): Promise<Step> {
  const { chat } = task;
  const { events } = chat;
  const { reply, answer, attempt, isDiscardedGuess } = turn;
  const returns = returnsIn(currentTask(events));
  const wasShownFailure = ofType(currentTask(events), "note").some(
    ({ sendsBack }) => sendsBack === "check" || sendsBack === "bent",
  );
  const facts: Omit<Facts, "isStopped"> = {
    cutOff: reply.cutOff,
    isDiscardedGuess,
    answer,
    disputesTest: wasShownFailure && !attempt?.hasEdits && saysTestIsWrong(answer ?? ""),
    returns,
  };
  const finders = findersFor(task, turn, watchers);
  for (;;) {
    const step = decide({ ...facts, isStopped: task.signal.aborted, hookAbortReason: hookAbortReason(chat.events) });
    if (step.kind !== "find") return step;
    Object.assign(facts, { [step.fact]: await finders[step.fact]() });
  }
}

function findersFor(task: Task, { answer = "", attempt }: Turn, { check, rules, stall }: Watchers): Finders {
  const { chat, checkpoint, hooks } = task;
  let standing: Standing;
  return {
    async news() {
      if (await addSteering(task)) return "message";
      return (await rules.add()) ? "rules" : null;
    },
    async workLeft() {
      const workLeft = await findWorkLeft(task, answer);
      if (!workLeft) return null;
      // A small model's reply that breaks off has mostly lost its way, and a reminder would have it build on that.
      // Guesses, where they can be had, also cost less than a reminder.
      return { ...workLeft, prefersRestart: Boolean(attempt && (workLeft.breaksOff || (await mayGuess(task, check)))) };
    },
    async failures() {
      standing = await check.settle();
      const wasRunForChanges = ofType(currentTask(chat.events), "call").some(({ by }) => by === "verify");
      const failures: FailedCheck[] = [];
      for (const { run, isCurrent } of standing.checks) {
        if (run?.outcome !== "failed" || !isCurrent) continue;
        const hasChanges = (wasRunForChanges && !run.isBaseline) || editedIn(currentWork(chat.events)).length > 0;
        if (!hasChanges && intentOf(chat.events).kind !== "change") continue;
        const returnsSince = returnsIn(eventsAfter(chat.events, run));
        const isRepeat = !attempt && returnsSince.some((reason) => reason !== "bent" && reason !== "hook");
        failures.push({ run, hasChanges, isRepeat, relevance: await relevanceOfRun(task, run) });
      }
      return failures;
    },
    async proof() {
      const verdict = await check.verdict(standing);
      const { grounds } = verdict;
      return { verdict, mayChangeTests: grounds.is === "bent" && asksToChangeTests(chat.events, grounds.paths) };
    },
    async stopHooks() {
      if (!hooks.all.some(({ point }) => point === "Stop")) return { objections: [] };
      const before = await checkpoint.fingerprint();
      const objections = await stopHookObjections(task, answer);
      return { objections, changedFiles: before !== (await checkpoint.fingerprint()) };
    },
    verdictAfterHooks: async () => check.verdict(await check.settle()),
    repeatedCalls: async () => (await stall.check()) || null,
    repeatsCodeAt: async () => repeatsCodeFrom(chat.events, await task.model.traits()) ?? null,
  };
}

/** Guesses have limits of their own, and new rules are no fault of the model's, so neither counts. */
function returnsIn(events: readonly ChatEvent[]): ReturnReason[] {
  const reasons: ReturnReason[] = [];
  let isTakenBack = false;
  for (const event of events) {
    if (event.type === "reply") isTakenBack = false;
    if (event.type === "restart" && !event.isGuess) {
      reasons.push("restart");
      isTakenBack = true;
    }
    if (event.type !== "note" || !event.sendsBack || event.sendsBack === "rules") continue;
    // A note after a take-back belongs to the same return.
    if (isTakenBack) reasons.pop();
    reasons.push(event.sendsBack);
  }
  return reasons;
}

function saysTestIsWrong(answer: string): boolean {
  return sentencesOf(withoutFences(answer)).some((each) => REPLY_WORDS.disputesTest.test(each.slice(0, 400)));
}

function asksToChangeTests(events: readonly ChatEvent[], paths: string[]): boolean {
  const { changesTests, removes, aboutFailingTests, text } = intentOf(events);
  const namesThem = paths.length > 0 && paths.every((path) => text.includes(baseName(path)));
  // What is removed takes its tests with it.
  return changesTests || (!aboutFailingTests && (removes || namesThem));
}
