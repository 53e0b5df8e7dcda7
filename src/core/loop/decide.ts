/**
 * The one decision after each reply: the task ends, goes on, or goes back to the model. It rests on what changed and
 * what the check says, never on the model's word. Nothing here reads or changes anything.
 */

import { LONGEST_REPLY } from "../ask/repetition";
import type { Relevance } from "../check/relevance";
import { t } from "../l10n";
import { type Ending, hookAborted, stopped } from "../log/ending";
import type { CheckEvent, ReplyEvent, TaskVerdict } from "../log/events";
import type { WorkLeft } from "./work-left";

/** How often a task may go back to the model, for all of the runtime's reasons together. A Stop hook gets as many. */
export const MAX_RETURNS = 3;
/** Of those, for a model that describes work without doing it. */
const MAX_REMINDERS = 2;

export type ReturnReason = "unfinished" | "check" | "bent" | "restart" | "hook";

export interface FailedCheck {
  run: CheckEvent;
  /** Whether the failure is the task's business. */
  relevance: Relevance;
  hasChanges: boolean;
  /** The model has been sent back with this very run, and has changed nothing since. */
  isRepeat: boolean;
}

/** These take time to find out, or run programs, so each is found only when `decide` asks for it. */
export interface Findings {
  /** What has come up since the model wrote its answer: a message from the user, or a folder's AGENTS.md. */
  news: "message" | "rules" | null;
  /** `prefersRestart`: a fresh start would serve better than a reminder. */
  workLeft: (WorkLeft & { prefersRestart: boolean }) | null;
  /** Without those that are themselves the answer, as when the user only asked to run the tests. */
  failures: FailedCheck[];
  proof: { verdict: TaskVerdict; mayChangeTests: boolean };
  /** A hook may change files, such as by formatting them. */
  stopHooks: { objections: string[]; changedFiles?: boolean };
  verdictAfterHooks: TaskVerdict;
  /** The calls that the model goes on repeating after a warning. */
  repeatedCalls: string | null;
  /** The position from which a small model has only repeated code that changes nothing. */
  repeatsCodeAt: number | null;
}

export interface Facts extends Partial<Findings> {
  isStopped: boolean;
  hookAbortReason?: string;
  cutOff?: ReplyEvent["cutOff"];
  isDiscardedGuess: boolean;
  /** Missing while the model has results to look at. */
  answer?: string;
  /** The answer says that the test itself is wrong, after the model has been shown its failure. */
  disputesTest: boolean;
  /** Why the task has gone back so far. */
  returns: ReturnReason[];
}

export type SendBack = { kind: "sendBack" } & (
  | { reason: "unfinished"; note: string; answer: string; isReminded: boolean }
  | { reason: "check"; failure: FailedCheck; round: number; lastRound: number }
  | { reason: "bent"; paths: string[] }
  | { reason: "restart"; from: number }
  | { reason: "hook"; objections: string[] }
  | { reason: "rules" }
);
export type Step = { kind: "goOn" } | { kind: "end"; ending: Ending; warnings: string[] } | SendBack;
type Find = { kind: "find"; fact: keyof Findings };

const GO_ON: Step = { kind: "goOn" };
const find = (fact: keyof Findings): Find => ({ kind: "find", fact });
const end = (ending: Ending, warnings: string[] = []): Step => ({ kind: "end", ending, warnings });
const stalled = (answer: string): Step => end({ status: "stalled", answer, remedy: "continue" });

export function decide(facts: Facts): Step | Find {
  const { cutOff, answer, repeatedCalls, repeatsCodeAt } = facts;
  if (facts.isStopped) return end(stopped());
  if (cutOff === "repetition") return stalled(t("The model kept repeating its own text, so its reply was stopped."));
  if (cutOff === "endless") {
    const { characters, calls } = LONGEST_REPLY;
    return stalled(
      t("The reply went past the limit of {0} characters or {1} calls, so it was stopped.", characters, calls),
    );
  }
  // A Stop hook that ends the task only agrees with the answer.
  if (facts.hookAbortReason && !facts.stopHooks) return end(hookAborted(facts.hookAbortReason));
  if (facts.isDiscardedGuess) return GO_ON;

  const step = answer === undefined ? GO_ON : judgeAnswer(answer, facts);
  if (step.kind === "end" || step.kind === "find") return step;
  // Answers to a hook may rightly be alike, and have their own limit.
  if (step.kind === "sendBack" && step.reason === "hook") return step;

  if (repeatedCalls === undefined) return find("repeatedCalls");
  if (repeatedCalls) return stalled(t("The model is going round in circles, even after a warning: {0}", repeatedCalls));
  const bringsNothingNew = step.kind === "goOn" || step.reason === "unfinished";
  if (!bringsNothingNew || spent(facts) >= MAX_RETURNS) return step;
  if (repeatsCodeAt === undefined) return find("repeatsCodeAt");
  return repeatsCodeAt === null ? step : { kind: "sendBack", reason: "restart", from: repeatsCodeAt };
}

function judgeAnswer(answer: string, facts: Facts): Step | Find {
  const { news, workLeft, failures, proof, stopHooks } = facts;
  const mayReturn = spent(facts) < MAX_RETURNS;
  if (news === undefined) return find("news");
  if (news === "message") return GO_ON;
  if (news === "rules") return { kind: "sendBack", reason: "rules" };

  if (workLeft === undefined) return find("workLeft");
  const reminders = count(facts, "unfinished");
  const reminder: SendBack | undefined =
    workLeft && mayReturn && reminders < MAX_REMINDERS
      ? { kind: "sendBack", reason: "unfinished", note: workLeft.note, answer, isReminded: reminders > 0 }
      : undefined;
  if (reminder && !workLeft?.prefersRestart) return reminder;

  if (!failures) return find("failures");
  // A model that has only talked, despite reminders, will not act on the check's failure either.
  const wouldAct = workLeft ? workLeft.prefersRestart : !facts.disputesTest;
  const failure = failures.find((each) => isWorthAnotherTry(each, facts));
  if (failure && wouldAct && mayReturn) {
    const round = spent(facts) + 1;
    const lastRound = failure.relevance === "related" ? MAX_RETURNS : round;
    return { kind: "sendBack", reason: "check", failure, round, lastRound };
  }
  if (reminder) return reminder;

  if (!proof) return find("proof");
  const { grounds } = proof.verdict;
  if (grounds.is === "bent" && !proof.mayChangeTests && mayReturn && !count(facts, "bent"))
    return { kind: "sendBack", reason: "bent", paths: grounds.paths };

  if (!stopHooks) return find("stopHooks");
  const { objections, changedFiles } = stopHooks;
  if (objections.length && count(facts, "hook") < MAX_RETURNS) return { kind: "sendBack", reason: "hook", objections };

  const verdict = changedFiles ? facts.verdictAfterHooks : proof.verdict;
  if (!verdict) return find("verdictAfterHooks");
  return end({ status: "done", answer, verdict }, warningsAtEnd(facts));
}

function isWorthAnotherTry({ relevance, hasChanges, isRepeat }: FailedCheck, facts: Facts): boolean {
  if (isRepeat || relevance === "unrelated") return false;
  // A failure that may not be the task's business is shown once.
  return relevance === "related" || (hasChanges && !count(facts, "check") && !count(facts, "restart"));
}

function warningsAtEnd({ workLeft, failures = [], disputesTest, proof, stopHooks }: Facts): string[] {
  const warnings = workLeft?.warning ? [workLeft.warning] : [];
  for (const { run, relevance } of failures)
    if (relevance !== "related") warnings.push(t("{0} fails in the same way as before this task.", run.command));
  if (disputesTest && (proof?.verdict.grounds.is === "bent" || proof?.verdict.grounds.is === "failed"))
    warnings.push(t("The model says that the test itself is wrong. That is for you to decide."));
  if (stopHooks?.objections.length)
    warnings.push(t("A Stop hook still objects after {0} rounds, so the task ends here.", MAX_RETURNS));
  return warnings;
}

const count = ({ returns }: Facts, reason: ReturnReason): number => returns.filter((each) => each === reason).length;
const spent = (facts: Facts): number => facts.returns.length - count(facts, "hook");
