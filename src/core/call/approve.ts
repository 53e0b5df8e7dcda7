/** Rules on an action and, where the ruling says so, asks the user. */
import type { Call } from "../events";
import type { Ruling } from "../harness/permission-manager";
import { skipKey } from "../harness/skips";
import type { Caution, Question } from "../ports";
import type { Task } from "../task";
import type { Action, CommandAction, EditAction, Tool } from "../tools/tool";
import type { Approval } from "./effect";
import { review } from "./review";

/** With a `caution`, the user is asked even where the rules would allow the call. */
export async function approve(
  task: Task,
  tool: Tool,
  call: Call,
  prepared: Action,
  caution?: Caution,
): Promise<Approval> {
  const ruling = await task.permissions.rule(tool, prepared);
  if (ruling.verdict === "deny") return { refusal: ruling.rule };
  const action = prepared.kind === "command" ? { ...prepared, ...ruling.runs } : prepared;
  if (action.kind === "edit" && needsReview(task, action, ruling)) {
    const [approval] = await review(task, [action]);
    if (approval) return approval;
  }
  const changesNothing =
    action.kind === "edit" && action.before === action.after && !action.deletes && !ruling.needsDialog;
  if ((ruling.verdict === "allow" && !caution) || changesNothing)
    return { decision: ruling.rule, action, isByRule: true };

  task.progress.show({ is: "asking", call, action });
  const cautions = [...(caution ? [caution] : []), ...(ruling.cautions ?? [])];
  const skip = ruling.skip ?? { kind: "tool", name: task.permissions.nameOf(tool) };
  return ask(task, tool, { call, action, cautions, grant: ruling.grant, skip });
}

/** Whether the edit is shown as a diff in the editor. A deletion is not, as it would look like an emptied file. */
export function needsReview({ reviewer, settings }: Task, action: EditAction, ruling: Ruling): boolean {
  const isInline = reviewer !== undefined && settings.editApproval === "inline";
  return (
    isInline && ruling.verdict === "ask" && !ruling.needsDialog && !action.deletes && action.before !== action.after
  );
}

async function ask(task: Task, tool: Tool, question: Question): Promise<Approval> {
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
    refusal: cautions.some(({ is }) => is === "protectedPath") ? `it names a protected path, and ${outcome}` : outcome,
    detail: reason && `The user's reason: ${reason}`,
    isRejected: answer !== "nobodyThere",
  };
}

/** The user's own words need no second question, but what is denied stays denied. It runs where the question said. */
async function edited(task: Task, tool: Tool, asked: CommandAction, command: string): Promise<Approval> {
  if (command === asked.command) return { decision: "allowed by the user", action: asked };
  const action = { ...asked, command, onlyReads: false };
  const { verdict, rule } = await task.permissions.rule(tool, action);
  return verdict === "deny"
    ? { refusal: rule, detail: `The user had changed the command to: ${command}`, isRejected: true }
    : { decision: "edited by the user", action, isCorrected: true };
}
