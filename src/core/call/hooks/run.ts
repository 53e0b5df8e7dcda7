/** Runs one hook, and reads what it has to say. Nothing that it says can allow a call. */

import { t } from "../../l10n";
import { type ChatEvent, currentTask, type HookEvent, type NewEvent, ofType } from "../../log/events";
import type { Hook, HookRun } from "../../ports/hooks";
import { ellipsis, isRecord, messageOf, parseJson } from "../../util";
import type { CallContext } from "../context";

const BLOCKING_EXIT = 2;
const MAX_CHARACTERS = 4000;

export interface HookAnswer {
  event: HookEvent;
  /** Why it blocked or asked. */
  reason: string;
  /** For the model. */
  context: string;
  /** For the user. */
  message: string;
}

export async function runHook(task: CallContext, hook: Hook, input: Record<string, unknown>): Promise<HookAnswer> {
  const started = Date.now();
  task.progress.show({ is: "runningHook" });
  const running = hook.problem
    ? Promise.reject(new Error(hook.problem))
    : task.hooks.run(hook, { hook_event_name: hook.point, ...input }, task.signal);
  const run = await running.catch((error): HookRun => ({ stdout: "", stderr: messageOf(error) }));
  task.progress.show({ is: "working" });
  const json = run.exitCode === undefined ? undefined : answerIn(run.stdout);
  const said = json ?? {};
  const specific = isRecord(said.hookSpecificOutput) ? said.hookSpecificOutput : said;
  const endsTask = said.continue === false ? textOf(said.stopReason) || hook.command : undefined;
  const decisions = [specific, said].flatMap(({ permissionDecision, decision }) => [permissionDecision, decision]);
  const decides = (word: RegExp): boolean => decisions.some((each) => word.test(textOf(each)));
  const isBlocked = run.exitCode === BLOCKING_EXIT || decides(/^(deny|block)$/i) || endsTask !== undefined;
  const triesJson = /\b(permissionDecision|decision)["']?\s*:/.test(run.stdout) || hook.blocksOnFailure === true;
  const isGarbled = run.exitCode === 0 && !json && triesJson && run.stdout.includes("{");
  // What runs is what the model asked for and the user saw, so a hook that wanted other arguments leaves it to them.
  const asks = hook.point === "PreToolUse" && (decides(/^ask$/i) || specific.updatedInput !== undefined);
  // An answer in JSON decides by itself, whatever the exit code. A guard that must not fail has to have decided.
  const isAnswered = hook.blocksOnFailure ? decides(/^(allow|approve|ask)$/i) : hasAnswer(said);
  const hasFailed = !isBlocked && (isGarbled || (run.exitCode !== 0 && !isAnswered));
  const ifFailed = hook.blocksOnFailure && !task.signal.aborted ? "blocked" : "failed";
  const outcome = isBlocked ? "blocked" : hasFailed ? ifFailed : asks ? "asked" : "passed";
  const cause = run.isTimedOut
    ? t("It timed out after {0} s.", hook.seconds)
    : isGarbled
      ? t("Its output is not valid JSON.")
      : run.exitCode && t("Exit code {0}", run.exitCode);
  const output = [hasFailed && cause, textOf(run.stdout), textOf(run.stderr)].filter(Boolean).join("\n");
  const isPlainContext =
    hook.point === "UserPromptSubmit" &&
    run.exitCode === 0 &&
    specific === said &&
    !isRecord(parseJson(run.stdout.trim()));
  return {
    event: {
      type: "hook",
      point: hook.point,
      command: hook.command,
      outcome,
      output,
      ms: Date.now() - started,
      endsTask,
    },
    reason:
      [
        hasFailed && output,
        specific.permissionDecisionReason,
        specific.reason,
        said.reason,
        endsTask,
        run.stderr,
        !json && run.stdout,
      ]
        .map(textOf)
        .find(Boolean) ?? "",
    context: textOf(isPlainContext ? run.stdout : specific.additionalContext),
    message: textOf(said.systemMessage),
  };
}

const ANSWER_FIELDS = [
  "hookSpecificOutput",
  "decision",
  "permissionDecision",
  "continue",
  "systemMessage",
  "additionalContext",
];

/** A program that has failed may print JSON of its own, which answers nothing. */
const hasAnswer = (said: object): boolean => ANSWER_FIELDS.some((field) => field in said);

/** An object on one line, or one that is indented between lines with its brackets. */
const OBJECTS = /^\{(?:.*\}|[ \t\r]*\n(?:[ \t].*\r?\n)*\})/gm;

/** A script, or the shell's start-up file, may print other lines around its JSON. */
function answerIn(stdout: string): Record<string, unknown> | undefined {
  const text = stdout.trim();
  const texts = [text.slice(Math.max(0, text.search(/^\{/m))), ...(text.match(OBJECTS) ?? [])];
  const objects = texts.map((each) => parseJson(each)).filter(isRecord);
  return objects.findLast(hasAnswer) ?? objects[0];
}

export function eventsOf({ event, message }: HookAnswer): NewEvent[] {
  return message ? [event, { type: "notice", level: "info", text: message }] : [event];
}

/** Runs a hook in the course of a task, so that what it changes is the task's, and is reverted with it. */
export async function runRecorded(task: CallContext, hook: Hook, input: Record<string, unknown>): Promise<HookAnswer> {
  await task.checkpoint.ready();
  const ended = await task.checkpoint.beforeProgram();
  const answer = await runHook(task, hook, input).finally(ended);
  if (!task.signal.aborted) for (const event of eventsOf(answer)) task.chat.add(event);
  return answer;
}

/** Why a hook has ended the latest task, if one has. */
export function hookAbortReason(events: readonly ChatEvent[]): string | undefined {
  return ofType(currentTask(events), "hook").find(({ endsTask }) => endsTask)?.endsTask;
}

function textOf(value: unknown): string {
  return typeof value === "string" ? ellipsis(value.trim(), MAX_CHARACTERS) : "";
}
