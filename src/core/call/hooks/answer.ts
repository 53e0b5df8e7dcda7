/** Reads what a hook has said, from its exit code and its output. Nothing that it says can allow a call. */

import { t } from "../../l10n";
import type { HookEvent } from "../../log/events";
import type { Hook, HookRun } from "../../ports/hooks";
import { ellipsis, isRecord, parseJson } from "../../util";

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

export function answerOf(hook: Hook, run: HookRun, { ms, isStopped }: { ms: number; isStopped: boolean }): HookAnswer {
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
  const ifFailed = hook.blocksOnFailure && !isStopped ? "blocked" : "failed";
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
      ms,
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

function textOf(value: unknown): string {
  return typeof value === "string" ? ellipsis(value.trim(), MAX_CHARACTERS) : "";
}
