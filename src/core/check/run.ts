/** Runs one check, down the same path as any other call, and records what came of it. */

import { roomForResult } from "../ask/window";
import { perform } from "../call/perform";
import { sandboxHint } from "../call/sandbox-hint";
import { t } from "../l10n";
import type { CheckEvent, ResultEvent } from "../log/events";
import { currentTask, newCallId } from "../log/queries";
import type { Caution } from "../ports/user";
import { runCommand } from "../tools/run-command";
import { oneLine } from "../util";
import { currentWork } from "../wording/intent";
import type { Choice } from "./choice";
import type { Command } from "./commands";
import type { CheckContext } from "./context";
import { failureLines, withoutGoProgress } from "./failure";
import { outcomeOf } from "./outcome";
import { isConclusive, runsOf } from "./state";

const TIMEOUT_SECONDS = 600;
const KEPT_LINES = 150;
const READ_LINES = 200_000;

type Marks = Pick<CheckEvent, "isBaseline" | "isAdopted">;

export async function runCheck(
  task: CheckContext,
  { command, cwd, isUntrusted, needsOutside }: Choice,
  { seconds = TIMEOUT_SECONDS, ...marks }: Marks & { seconds?: number } = {},
): Promise<CheckEvent | undefined> {
  if (task.signal.aborted) return undefined;
  const call = {
    id: newCallId(task.chat.events),
    name: runCommand.spec.name,
    arguments: JSON.stringify({ command, cwd, timeout: seconds, outside_sandbox: needsOutside || undefined }),
  };
  task.chat.add({ type: "call", call, by: "verify" });
  const caution: Caution | undefined = isUntrusted ? { is: "repositoryCheck" } : undefined;
  const result = await perform(task, call, {
    room: await roomForResult(task, 2),
    nested: true,
    isCheck: true,
    caution,
  });
  if (isUntrusted && result.ran && !result.isCorrected) task.grants.add("checks", [command]);

  const ran = { command: result.ran?.command ?? command, cwd };
  const isCutShort = seconds < TIMEOUT_SECONDS && result.outcome === "error" && result.ran;
  let outcome = isCutShort ? "unfinished" : outcomeOfCall(result);
  // What could start before the change, and cannot now, was broken by it.
  const startedBefore = runsOf(currentWork(task.chat.events), ran).some(isConclusive);
  if (outcome === "unavailable" && startedBefore && result.ran?.exitCode) outcome = "failed";
  return recordRun(task, ran, result, { outcome, ...marks });
}

export function outcomeOfCall({ outcome, ran, text }: ResultEvent): CheckEvent["outcome"] {
  if (outcome === "denied") return "refused";
  if (outcome === "interrupted") return "unfinished";
  return ran ? outcomeOf(ran, text) : "unavailable";
}

export async function recordRun(
  task: CheckContext,
  { command, cwd }: Command,
  result: ResultEvent,
  facts: Marks & Pick<CheckEvent, "outcome">,
): Promise<CheckEvent> {
  const { chat, outputs, workspace, checkpoint, permissions } = task;
  const { ran, savedAs, text, ms } = result;
  const isFailed = facts.outcome === "failed";
  const saved = isFailed && savedAs ? await outputs.page(savedAs, 1, READ_LINES) : undefined;
  const printed = saved ? [...saved.lines, text.split("\n").at(-1)].join("\n") : text;
  const output = withoutGoProgress(printed);
  chat.add({
    type: "check",
    command,
    cwd,
    ...facts,
    ms,
    tests: ran?.tests,
    confined: ran?.confined,
    isOutside: (permissions.hasSandbox && ran && !ran.confined) || undefined,
    failure: isFailed ? failureLines(output, workspace, KEPT_LINES).join("\n") : undefined,
    sandboxHint: ran?.hitSandbox ? sandboxHint(task) : undefined,
    savedAs: isFailed ? (output === printed && savedAs) || outputs.save(output) : undefined,
    workspace: ran && facts.outcome !== "unfinished" ? await checkpoint.fingerprint() : undefined,
  });
  return chat.events.at(-1) as CheckEvent;
}

/** The result of the call that a run came from. */
export function resultOfRun({ chat }: Pick<CheckContext, "chat">, run: CheckEvent): ResultEvent | undefined {
  const events: readonly unknown[] = chat.events;
  return chat.events.slice(0, events.lastIndexOf(run)).findLast((event) => event.type === "result");
}

/** Tells the user, once in a task, why a check has no result. */
export function explainRun(task: CheckContext, run: CheckEvent): void {
  const result = resultOfRun(task, run);
  if (run.outcome !== "unavailable" || !result) return;
  const text = result.ran?.isWatcher
    ? t(
        "The check {0} watches for changes and gives no result. Set myagent.verifyCommand to one that runs once.",
        run.command,
      )
    : t("The check {0} could not start, so this task is not verified: {1}", run.command, oneLine(result.text, 300));
  if (!currentTask(task.chat.events).some((event) => event.type === "notice" && event.text === text))
    task.chat.add({ type: "notice", level: "warning", text });
}
