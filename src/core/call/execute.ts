/** Carries out an action that has been approved. */

import type { Task } from "../task";
import type { Action, CommandAction } from "../tools/tool";
import { messageOf } from "../util";
import { describeState } from "../views/command-state";
import { type PerformNested, runCode } from "./code-action";
import { applyEdit } from "./edit";
import { type Effect, notRun } from "./effect";

const COMMAND_CHARACTERS = 10_000;

export async function execute(task: Task, action: Action, performNested: PerformNested): Promise<Effect> {
  switch (action.kind) {
    case "read":
      return { output: await action.run(task.signal) };
    case "external":
      return callExternal(task, action);
    case "code":
      return runCode(task, action.source, performNested);
    case "command":
      return runCommand(task, action);
    case "edit":
      return applyEdit(task, action);
  }
}

async function callExternal(task: Task, action: Extract<Action, { kind: "external" }>): Promise<Effect> {
  const ended = await task.checkpoint.beforeProgram();
  const output = await action.run(task.signal).catch((error) => ({ text: messageOf(error), failed: true }));
  ended();
  return { output, ran: {} };
}

async function runCommand(task: Task, action: CommandAction): Promise<Effect> {
  const ended = await task.checkpoint.beforeProgram();
  if (task.signal.aborted) return notRun();
  const { output, state, lingers } = await task.shell.run(action, task.signal).catch((error) => {
    ended();
    throw error;
  });
  if (!lingers) ended();
  return {
    outcome: state.is === "stopped" ? "interrupted" : state.is === "timedOut" ? "error" : "ok",
    output: { ...output, footer: describeState(state, output.savedAs) },
    characters: COMMAND_CHARACTERS,
    ran: { exitCode: state.is === "exited" ? state.code : undefined },
  };
}
