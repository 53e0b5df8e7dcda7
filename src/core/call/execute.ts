/** Carries out an action that has been approved. */

import type { Inquiry } from "../log/events";
import { isTestCommand } from "../permissions/test-commands";
import type { Action, CommandAction } from "../ports/action";
import { ellipsis, messageOf } from "../util";
import { describeState } from "../views/command-state";
import { type PerformNested, runCode } from "./code-action";
import type { CallContext } from "./context";
import { applyEdit } from "./edit";
import { type Allowed, type Effect, notRun } from "./effect";
import { applyMove } from "./move";
import { pointsAtSandbox, sandboxHint } from "./sandbox-hint";

const COMMAND_CHARACTERS = 10_000;

export async function execute(
  task: CallContext,
  { action, isCorrected }: Allowed,
  performNested: PerformNested,
): Promise<Effect> {
  switch (action.kind) {
    case "read":
      return { output: await action.run(task.signal) };
    case "external":
      return callExternal(task, action);
    case "code":
      return runCode(task, action.source, performNested);
    case "command":
      return runCommand(task, action, isCorrected);
    case "inquiry":
      return inquire(task, action);
    case "edit":
      return applyEdit(task, action);
    case "move":
      return applyMove(task, action);
  }
}

async function callExternal(task: CallContext, action: Extract<Action, { kind: "external" }>): Promise<Effect> {
  const ended = await task.checkpoint.beforeProgram();
  const output = await action.run(task.signal).catch((error) => ({ text: messageOf(error), failed: true }));
  ended();
  return { output, product: { ran: {} } };
}

async function runCommand(task: CallContext, action: CommandAction, isCorrected = false): Promise<Effect> {
  const isTrusted = await task.permissions.onlyReads(action.command, action.cwd);
  // What is saved while a command only reads is somebody else's work.
  const ended = isTrusted ? () => {} : await task.checkpoint.beforeProgram();
  if (task.signal.aborted) return notRun();
  const runsTests = action.runsTests ?? (!action.background && isTestCommand(action.command) ? "forModel" : undefined);
  const request = { ...action, isTrusted, runsTests };
  const { output, state, lingers, tests } = await task.shell.run(request, task.signal).catch((error) => {
    ended();
    throw error;
  });
  if (!lingers) ended();
  const exitCode = state.is === "exited" ? state.code : undefined;
  const isOverdue = state.is === "running" && !action.background;
  const hitSandbox = Boolean(action.confined && exitCode && pointsAtSandbox(output));
  const footer = [
    isCorrected && `The user changed the command. This ran instead: ${ellipsis(action.command, 2000)}`,
    hitSandbox && sandboxHint(task),
    isOverdue && `It has run for ${action.timeoutMs / 1000} s, so it was moved to the background.`,
    describeState(state, output.savedAs),
  ];
  return {
    outcome: state.is === "stopped" ? "interrupted" : state.is === "timedOut" ? "error" : "ok",
    output: { ...output, footer: footer.filter(Boolean).join("\n") },
    characters: COMMAND_CHARACTERS,
    product: {
      ran: {
        exitCode,
        confined: action.confined,
        hitSandbox: hitSandbox || undefined,
        isOverdue: isOverdue || undefined,
        isWatcher: state.is === "watching" || undefined,
        tests,
        command: isCorrected ? action.command : undefined,
      },
    },
  };
}

/** Its time is all the user's, so none is recorded. */
async function inquire(
  { approver, progress, signal }: Pick<CallContext, "approver" | "progress" | "signal">,
  { question, options }: Inquiry,
): Promise<Effect> {
  const inquiry = { question, options };
  progress.show({ is: "inquiring", inquiry });
  const answer = await approver.inquire(inquiry, signal);
  if (answer !== undefined)
    return { output: { text: `The user answered: ${answer}` }, product: { inquiry: { ...inquiry, answer } }, ms: 0 };
  if (signal.aborted)
    return { outcome: "interrupted", output: { text: "The user stopped the task without answering." }, ms: 0 };
  return { output: { text: "There is no answer. Decide for yourself, and say what you assumed." }, ms: 0 };
}
