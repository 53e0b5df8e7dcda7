/** The one path of a call: validate, prepare, rule, ask, execute, bound, record. */

import { actionsOf, toolsOf } from "../actions/index";
import { bound, type Room } from "../context/bound";
import { OutsideWorkspace } from "../errors";
import type { Call, Outcome, ResultEvent } from "../events";
import type { Activity, Caution } from "../ports";
import type { Task } from "../task";
import { signatureOf, type Tool } from "../tools/tool";
import { messageOf, oneLine, unlessAborted } from "../util";
import { targetOf } from "../views/calls";
import { approve } from "./approve";
import { claimWorkspace } from "./claim";
import { type Effect, notRun } from "./effect";
import { execute } from "./execute";

export interface CallOptions {
  room: Room;
  nested?: boolean;
  /** Language servers are waited for once, after the last of a run of edits. */
  editFollows?: boolean;
  /** Why the user is asked, even where the rules would allow the call. */
  caution?: Caution;
  /** A tool of the runtime's own, which no model can call. */
  tool?: Tool;
}

/** Code can sift far more text than the model could read. */
const ROOM_IN_CODE: Room = { tokens: 60_000, characters: Number.POSITIVE_INFINITY };

const PREFIXES: Record<Outcome, string> = {
  ok: "",
  error: "ERROR: ",
  interrupted: "ERROR: ",
  denied: "PERMISSION_DENIED: ",
};

/** Never throws, and always records exactly one result. */
export async function perform(task: Task, call: Call, options: CallOptions): Promise<ResultEvent> {
  const { room, nested, editFollows } = options;
  const effect = await attempt(task, call, options).catch(failure);
  const {
    output,
    outcome = output.failed ? "error" : "ok",
    refusal,
    statesOutcome,
    characters = room.characters,
    ms = 0,
    ...facts
  } = effect;
  const problems = editFollows ? [] : await task.problems.collect().catch(() => []);
  const text = [
    (statesOutcome ? "" : PREFIXES[outcome]) + output.text,
    ...(problems.length ? ["New errors after editing:", ...problems] : []),
  ].join("\n");
  const observation = bound({ ...output, text }, { ...room, characters }, task.outputs);
  const result: ResultEvent = {
    type: "result",
    callId: call.id,
    name: call.name,
    outcome,
    ms,
    nested,
    blocked: refusal && `${call.name} ${oneLine(targetOf(call), 120)}: ${oneLine(refusal, 200)}`,
    seen: output.seen,
    images: output.images,
    finalAnswer: output.finalAnswer,
    problems: problems.length || undefined,
    ...facts,
    ...observation,
  };
  task.chat.add(result);
  return result;
}

async function attempt(task: Task, call: Call, options: CallOptions): Promise<Effect> {
  if (task.signal.aborted) return notRun();
  const tool = options.tool ?? toolFor(task, call);
  const refusal = task.permissions.refusalOf(tool);
  if (refusal) return refused(refusal);

  const { workspace, navigator, shell, outputs, chat } = task;
  const context = {
    workspace,
    navigator,
    shell,
    outputs,
    events: chat.events,
    numbersLines: actionsOf(chat.events).numbersLines,
    isProtected: task.permissions.isProtected,
  };
  const args = argumentsOf(call, tool);
  // An edit is worked out only once no other task can change its file.
  if (tool.kind === "edit" || tool.kind === "external") await claimWorkspace(task);
  const action = await tool.prepare(args, context);
  if (action.kind === "command") await claimWorkspace(task, action);
  if (task.signal.aborted) return notRun();
  const approval = await approve(task, tool, call, action, options.caution);
  if (task.signal.aborted) return notRun();
  if ("refusal" in approval) return refused(approval.refusal, approval.detail);
  if (action.kind !== "read") await unlessAborted(task.checkpoint.ready(), task.signal);
  if (task.signal.aborted) return notRun();

  const running: Activity = { is: "running", call, action: approval.action };
  task.progress.show(running);
  const started = Date.now();
  const effect = await execute(task, approval.action, (inner) =>
    perform(task, inner, { room: ROOM_IN_CODE, nested: true }).finally(() => task.progress.show(running)),
  ).catch(failure);
  return { refusal: approval.refused, ...effect, decision: approval.decision, ms: Date.now() - started };
}

function toolFor(task: Task, { name }: Call): Tool {
  const tools = toolsOf(task);
  const tool = tools.find(({ spec }) => spec.name === name);
  if (tool) return tool;
  const offered = tools.filter(({ hidden }) => !hidden).map(({ spec }) => spec.name);
  throw new Error(`There is no tool named ${name}. The tools are: ${offered.join(", ")}.`);
}

function argumentsOf(call: Call, tool: Tool): Record<string, unknown> {
  if (!call.malformed) return JSON.parse(call.arguments);
  throw new Error(
    `The arguments were not a valid JSON object, so nothing ran. They were: ${oneLine(call.arguments, 200)}\nCall it as ${signatureOf(tool.spec)}.`,
  );
}

function failure(error: unknown): Effect {
  return {
    outcome: "error",
    output: { text: messageOf(error) },
    refusal: error instanceof OutsideWorkspace ? "outside the workspace" : undefined,
  };
}

function refused(refusal: string, detail = ""): Effect {
  return { outcome: "denied", output: { text: `Not done: ${refusal}. ${detail}`.trim() }, refusal, decision: refusal };
}
