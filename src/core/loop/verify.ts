/** Checks the model's "done" by running the user's command, down the same path as any other call. */
import { currentTask, ofType, type Report } from "../events";
import { t } from "../l10n";
import { integrityOf } from "./integrity";
import { perform } from "./perform";
import { newCallId } from "./reply";
import type { Task } from "./task";
import { roomForResult } from "./window";

const MOST_ROUNDS = 3;
const TIMEOUT_SECONDS = 600;

/** The verdict on the task, or undefined when a failure has gone back to the model. */
export async function verify(task: Task): Promise<Report["task"] | undefined> {
  const { chat, settings } = task;
  const command = settings.verifyCommand;
  const rounds = ofType(currentTask(chat.events), "call").filter(({ by }) => by === "verify").length;
  if (!command || task.mode === "readOnly" || !(rounds || (await integrityOf(task)).files.length)) return "unverified";

  const call = {
    id: newCallId(chat.events),
    name: "run_command",
    arguments: JSON.stringify({ command, timeout: TIMEOUT_SECONDS }),
  };
  chat.add({ type: "call", call, by: "verify" });
  const { ran, outcome, text } = await perform(task, call, { room: await roomForResult(task, 2), nested: true });
  if (!ran || outcome === "interrupted") return "unverified";
  if (ran.exitCode === 0) return "verified";
  if (rounds >= MOST_ROUNDS) return "failed";
  chat.add({
    type: "notice",
    level: "info",
    text: t("The check failed, so the task goes back to the model ({0} of {1}).", rounds + 1, MOST_ROUNDS),
  });
  chat.add({ type: "note", text: `The task is not done: \`${command}\` fails. Fix the cause.\n${text}\n` });
  return undefined;
}

/** For a task that ends some other way: a check that failed stays failed, and one that passed may be out of date. */
export function verdictSoFar({ chat }: Task): Report["task"] {
  const events = currentTask(chat.events);
  const last = ofType(events, "call").findLast(({ by }) => by === "verify");
  const result = ofType(events, "result").find(({ callId }) => callId === last?.call.id);
  return result?.ran && result.outcome !== "interrupted" && result.ran.exitCode !== 0 ? "failed" : "unverified";
}
