/** Hands a message to core's loop. */
import { makeRoom } from "../core/ask/ask";
import { windowOf } from "../core/ask/window";
import { t } from "../core/l10n";
import type { Ending } from "../core/log/ending";
import type { TaskResult, UserMessage } from "../core/log/events";
import { beginTask } from "../core/loop/begin";
import { type Click, carryOut } from "../core/loop/clicks";
import { runTask } from "../core/loop/loop";
import { recover } from "../core/loop/recovery";
import { endTask } from "../core/loop/report";
import type { Task } from "../core/loop/task";
import { messageOf } from "../core/util";
import { resultOf } from "../core/views/usage";
import type { Agent } from "./agent";
import { buildTask, type Controls } from "./task-builder";

export async function runMessage(
  agent: Agent,
  controls: Controls,
  message: UserMessage,
  click?: Click,
): Promise<TaskResult> {
  const { chat } = agent;
  chat.save();
  const task = await begin(agent, controls, message, click !== undefined).catch(
    (error): Ending => ({ status: "error", answer: messageOf(error), remedy: "openSettings" }),
  );
  if (!("status" in task)) return resultOf(chat, await runTask(task, click && (() => carryOut(task, click))));
  // A task that could not start is recorded too, so that Retry can send its message again.
  recover(chat);
  chat.add({ type: "task", mode: controls.mode, ...message, attachments: [], heldBack: message.attachments });
  return resultOf(chat, endTask(chat, task));
}

export async function compactChat(agent: Agent, controls: Controls): Promise<undefined> {
  const built = await buildTask(agent, controls);
  if ("status" in built) agent.warn(built.answer);
  else if (agent.chat.events.some(({ type }) => type === "reply")) {
    const ending = await makeRoom(built.task, await windowOf(built.task), true);
    if (ending && ending.status !== "cancelled") agent.warn(ending.answer);
  } else agent.warn(t("There is nothing to compact yet."));
}

async function begin(agent: Agent, controls: Controls, message: UserMessage, isClick: boolean): Promise<Task | Ending> {
  const built = await buildTask(agent, controls);
  if ("status" in built) return built;
  const { task, warnings, warnOnce, prefixes, noSandbox } = built;
  await beginTask(task, message, { folders: prefixes, warn: (text) => warnings.push(text), warnOnce, isClick });
  for (const text of warnings) agent.warn(text);
  if (noSandbox) {
    const effect =
      task.settings.permissions.run_command === "auto"
        ? t("Auto has no sandbox here. myagent.permissions lets commands run unasked, so they run unconfined.")
        : t("Auto has no sandbox here, so commands ask first.");
    agent.warn(`${effect} ${noSandbox}`);
  }
  return task;
}
