/** Carries out an action that has been approved. */

import type { Task } from "../task";
import type { Action, CommandAction } from "../tools/tool";
import { messageOf } from "../util";
import { describeState } from "../views/command-state";
import { type PerformNested, runCode } from "./code-action";
import { applyEdit } from "./edit";
import type { Effect } from "./effect";

const COMMAND_CHARACTERS = 10_000;

export async function execute(task: Task, action: Action, performNested: PerformNested): Promise<Effect> {
  switch (action.kind) {
    case "read":
      return { output: await action.run(task.signal) };
    case "external":
      return {
        output: await action.run(task.signal).catch((error) => ({ text: messageOf(error), failed: true })),
        ran: {},
      };
    case "code":
      return runCode(task, action.source, performNested);
    case "command":
      return runCommand(task, action);
    case "edit":
      return applyEdit(task, action);
  }
}

async function runCommand(task: Task, action: CommandAction): Promise<Effect> {
  const { output, state } = await task.shell.run(action, task.signal);
  return {
    outcome: state.is === "stopped" ? "interrupted" : state.is === "timedOut" ? "error" : "ok",
    output: { ...output, footer: describeState(state, output.savedAs) },
    characters: COMMAND_CHARACTERS,
    ran: { exitCode: state.is === "exited" ? state.code : undefined },
  };
}
