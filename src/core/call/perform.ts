/** The one path of a call: validate, prepare, rule, ask, execute, bound, record. */

import { bound, type Room } from "../context/bound";
import type { Call, Outcome, ResultEvent } from "../log/events";
import { OutsideWorkspace } from "../paths/outside";
import type { Activity, Caution } from "../ports/user";
import type { Tool } from "../tools/tool";
import { messageOf, oneLine, unlessAborted } from "../util";
import { targetOf } from "../views/calls";
import { approve } from "./approve";
import { claimWorkspace } from "./claim";
import type { CallContext } from "./context";
import { type Approval, type Effect, notRun, type Refused } from "./effect";
import { execute } from "./execute";
import { CallHooks, type Objection } from "./hooks/calls";
import { hookAbortReason } from "./hooks/run";
import { prepare, toolFor } from "./prepare";
import { rebased } from "./review";

export interface CallOptions {
  room: Room;
  nested?: boolean;
  /** Language servers are waited for once, after the last of a run of edits. */
  editFollows?: boolean;
  /** Why the user is asked, even where the rules would allow the call. */
  caution?: Caution;
  /** It is a run of the check. */
  isCheck?: boolean;
  /** A tool of the runtime's own, which no model can call. */
  tool?: Tool;
  /** The user's decision, where the call was reviewed together with others of its reply. */
  approval?: Approval;
  /** What the user did earlier in its reply, after which it runs only with an `approval`. */
  follows?: keyof typeof NOT_RUN;
}

/** Code can sift far more text than the model could read. */
const ROOM_IN_CODE: Room = { tokens: 60_000, characters: Number.POSITIVE_INFINITY };

const NOT_RUN = {
  rejection: "Not run, because the user rejected another part of this reply.",
  answer: "Not run, because you wrote it before the user had answered. Call it again if the answer allows.",
};

const PREFIXES: Record<Outcome, string> = {
  ok: "",
  error: "ERROR: ",
  interrupted: "ERROR: ",
  denied: "PERMISSION_DENIED: ",
};

/** Never throws, and always records exactly one result. */
export async function perform(task: CallContext, call: Call, options: CallOptions): Promise<ResultEvent> {
  const { room, nested, editFollows } = options;
  const effect = await attempt(task, call, options).catch(failure);
  const {
    output,
    outcome = output.failed ? "error" : "ok",
    refusal,
    statesOutcome,
    characters = room.characters,
    ms = 0,
    product = output.plan ? { plan: output.plan } : { finalAnswer: output.finalAnswer },
    ...consent
  } = effect;
  const problems = editFollows ? [] : await task.problems.collect().catch(() => []);
  const text = [
    (statesOutcome ? "" : PREFIXES[outcome]) + output.text,
    ...(problems.length ? ["New errors after editing:", ...problems] : []),
  ].join("\n");
  const observation = bound({ ...output, text }, { ...room, characters }, task.outputs);
  const [seen, ...alsoSeen] = output.seen ?? [];
  const result: ResultEvent = {
    type: "result",
    callId: call.id,
    name: call.name,
    outcome,
    ms,
    nested,
    blocked: refusal && `${call.name} ${oneLine(targetOf(call), 120)}: ${oneLine(refusal, 200)}`,
    seen,
    alsoSeen: alsoSeen.length ? alsoSeen : undefined,
    images: output.images,
    problems: problems.length || undefined,
    ...consent,
    ...product,
    ...observation,
  };
  task.chat.add(result);
  return result;
}

async function attempt(task: CallContext, call: Call, options: CallOptions): Promise<Effect> {
  if (task.signal.aborted) return notRun();
  if (task.hooks.all.length && hookAbortReason(task.chat.events)) return refused({ refusal: "a hook ended the task" });
  if (options.follows && !options.approval) return { outcome: "denied", output: { text: NOT_RUN[options.follows] } };
  const tool = options.tool ?? toolFor(task, call);
  // Taking back its own attempt is the runtime's business alone.
  const hooks = options.tool ? undefined : new CallHooks(task, tool, call);
  const given = options.approval ?? (await seekApproval(task, tool, call, options.caution, hooks));
  const approval =
    given && hooks ? await afterLateHooks(task, tool, call, given, given === options.approval, hooks) : given;
  if (task.signal.aborted || !approval) return notRun();
  if ("refusal" in approval) return refused(approval);
  const { decision, isCorrected } = approval;
  if (approval.action.kind === "command" && isCorrected) await claimWorkspace(task, approval.action);
  if (approval.action.kind !== "read") await unlessAborted(task.checkpoint.ready(), task.signal);
  if (task.signal.aborted) return notRun();

  let { action } = approval;
  if (action.kind === "edit" && !approval.isByRule) action = await rebased(task, action);
  if (action.kind === "command" && options.isCheck) action = { ...action, runsTests: "forCheck" };
  const running: Activity = { is: "running", call, action };
  task.progress.show(running);
  const started = Date.now();
  const effect = await execute(task, { ...approval, action }, (inner, followsRejection) =>
    perform(task, inner, {
      room: ROOM_IN_CODE,
      nested: true,
      follows: followsRejection ? "rejection" : undefined,
    }).finally(() => task.progress.show(running)),
  ).catch(failure);
  const isRejected = approval.refused !== undefined || undefined;
  const whole = { refusal: approval.refused, isRejected, ms: Date.now() - started, ...effect, decision, isCorrected };
  return hooks?.after(action, whole) ?? whole;
}

/** Undefined when the task is stopped first. */
async function seekApproval(
  task: CallContext,
  tool: Tool,
  call: Call,
  caution: Caution | undefined,
  hooks: CallHooks | undefined,
): Promise<Approval | undefined> {
  const refusal = task.permissions.refusalOf(tool);
  if (refusal) return { refusal };
  // An edit is worked out only once no other task can change its file.
  if (tool.kind === "edit" || tool.kind === "external") await claimWorkspace(task);
  const action = await prepare(task, tool, call);
  if (action.kind === "command") await claimWorkspace(task, action);
  const objection = await hooks?.before(action);
  if (objection?.blocks) return refusalBy(objection);
  const cautions = [caution, objection && { is: "hook" as const, reason: objection.reason }].flatMap(
    (each) => each ?? [],
  );
  return task.signal.aborted ? undefined : approve(task, tool, call, action, cautions);
}

/** What the user has accepted together with other edits, or has rewritten, no hook has seen yet. */
async function afterLateHooks(
  task: CallContext,
  tool: Tool,
  call: Call,
  approval: Approval,
  isJoint: boolean,
  hooks: CallHooks,
): Promise<Approval> {
  if (task.signal.aborted || "refusal" in approval || !(isJoint || approval.isCorrected)) return approval;
  const objection = await hooks.before(approval.action);
  if (objection?.blocks) return refusalBy(objection);
  if (!objection || !isJoint || task.signal.aborted) return approval;
  const answer = await approve(task, tool, call, approval.action, [{ is: "hook", reason: objection.reason }]);
  return "refusal" in answer ? answer : approval;
}

function refusalBy({ reason }: Objection): Refused {
  return { refusal: "a hook refused it", detail: reason };
}

function failure(error: unknown): Effect {
  return {
    outcome: "error",
    output: { text: messageOf(error) },
    refusal: error instanceof OutsideWorkspace ? "outside the workspace" : undefined,
  };
}

function refused({ refusal, detail = "", isRejected, isUnasked }: Refused): Effect {
  const text = `Not done: ${refusal}. ${detail}`.trim();
  return { outcome: "denied", output: { text }, refusal, decision: refusal, isRejected, isUnasked };
}
