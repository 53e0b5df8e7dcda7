/** Rules on an action and, where the ruling says so, asks the user. */
import type { Call } from "../log/events";
import type { Ruling } from "../permissions/permission-manager";
import { skipKey } from "../permissions/skips";
import { type Action, type CommandAction, changesFile, type EditAction } from "../ports/action";
import type { Caution, Question, Skip } from "../ports/user";
import type { Tool } from "../tools/tool";
import type { CallContext } from "./context";
import type { Approval } from "./effect";
import { approvalOfAll, review } from "./review";

/** With any `cautions`, the user is asked even where the rules would allow the call. */
export async function approve(
  task: CallContext,
  tool: Tool,
  call: Call,
  prepared: Action,
  cautions: Caution[] = [],
): Promise<Approval> {
  const ruling = await task.permissions.rule(tool, prepared);
  if (ruling.verdict === "deny") return { refusal: ruling.rule };
  const action = prepared.kind === "command" ? { ...prepared, ...ruling.runs } : prepared;
  if (action.kind === "edit" && !cautions.length && needsReview(task, action, ruling))
    return approvalOfAll(action, await review(task, action.files));
  const changesNothing = action.kind === "edit" && !action.files.some(changesFile) && !ruling.needsDialog;
  if ((ruling.verdict === "allow" && !cautions.length) || changesNothing)
    return { decision: ruling.rule, action, isByRule: true };

  task.progress.show({ is: "asking", call, action });
  // No "Always" answer would keep a hook from asking again.
  const grant = cautions.some(({ is }) => is === "hook") ? undefined : ruling.grant;
  const skip = ruling.skip ?? { kind: "tool", name: task.permissions.nameOf(tool) };
  const approval = await ask(task, tool, {
    call,
    action,
    cautions: [...cautions, ...(ruling.cautions ?? [])],
    grant,
    skip,
  });
  return "refusal" in approval && ruling.advice
    ? { ...approval, detail: approval.detail || `As given, ${ruling.advice}.` }
    : approval;
}

/** Whether the edit is shown as a diff in the editor. A deletion is not, as it would look like an emptied file. */
export function needsReview(
  { reviewer, settings }: Pick<CallContext, "reviewer" | "settings">,
  action: EditAction,
  ruling: Ruling,
): boolean {
  const isInline = reviewer !== undefined && settings.editApproval === "inline";
  const isShowable = action.files.every((file) => changesFile(file) && !file.deletes);
  return isInline && ruling.verdict === "ask" && !ruling.needsDialog && isShowable;
}

async function ask(
  task: CallContext,
  tool: Tool,
  question: Question & { action: Action; skip: Skip },
): Promise<Approval> {
  const { action, cautions, grant, skip } = question;
  const answer = await task.approver.ask(question, task.signal);
  if (answer === "alwaysAllow" && grant) task.grants.add(grant.kind, grant.values);
  if (answer === "alwaysSkip") task.grants.add("skipped", [skipKey(skip)]);
  if (answer === "allow" || answer === "alwaysAllow") return { decision: "allowed by the user", action };
  if (typeof answer === "object" && "command" in answer && action.kind === "command")
    return edited(task, tool, action, answer.command);
  const outcome = answer === "nobodyThere" ? "it needs approval, and nobody is there to ask" : "the user declined";
  const reason = typeof answer === "object" && "reason" in answer ? answer.reason.trim() : "";
  return {
    refusal: cautions.some(({ is }) => is === "protectedPath")
      ? `it touches a protected path, and ${outcome}`
      : outcome,
    detail: reason && `The user's reason: ${reason}`,
    isRejected: answer !== "nobodyThere",
    isUnasked: answer === "nobodyThere" || undefined,
  };
}

/** The user's own words need no second question, but what is denied stays denied. It runs where the question said. */
async function edited(task: CallContext, tool: Tool, asked: CommandAction, command: string): Promise<Approval> {
  if (command === asked.command) return { decision: "allowed by the user", action: asked };
  const unruled = { ...asked, command, onlyReads: false };
  const { verdict, rule, runs } = await task.permissions.rule(tool, unruled);
  const action = { ...unruled, showsSecrets: runs?.showsSecrets };
  return verdict === "deny"
    ? { refusal: rule, detail: `The user had changed the command to: ${command}`, isRejected: true }
    : { decision: "edited by the user", action, isCorrected: true };
}
