/** Rules on an action and, where the ruling says so, asks the user. */
import type { Call } from "../events";
import type { Caution, Question } from "../ports";
import type { Task } from "../task";
import type { Action, Tool } from "../tools/tool";
import type { Approval } from "./effect";
import { rebased, review } from "./review";

/** With a `caution`, the user is asked even where the rules would allow the call. */
export async function approve(
  task: Task,
  tool: Tool,
  call: Call,
  action: Action,
  caution?: Caution,
): Promise<Approval> {
  const ruling = await task.permissions.rule(tool, action);
  if (ruling.verdict === "deny") return { refusal: ruling.rule };
  const changesNothing =
    action.kind === "edit" && action.before === action.after && !action.deletes && !ruling.needsDialog;
  if ((ruling.verdict === "allow" && !caution) || changesNothing) return { decision: ruling.rule, action };

  // A diff would show a deleted file as an emptied one.
  const isInline =
    action.kind === "edit" && !action.deletes && task.settings.editApproval === "inline" && !ruling.needsDialog;
  const reviewer = isInline && task.reviewer;
  task.progress.show({ is: reviewer ? "reviewing" : "asking", call, action });
  const cautions = [caution, ruling.caution].filter((each) => each !== undefined);
  const approval = reviewer
    ? await review(reviewer, action, task.signal)
    : await ask(task, tool, { call, action, cautions, grant: ruling.grant });
  if ("refusal" in approval || approval.action.kind !== "edit" || approval.action.deletes) return approval;
  return { ...approval, action: await rebased(task, approval.action) };
}

async function ask(task: Task, tool: Tool, question: Question): Promise<Approval> {
  const { action, cautions, grant } = question;
  const answer = await task.approver.ask(question, task.signal);
  if (answer === "alwaysAllow" && grant) task.grants.add(grant.kind, grant.values);
  if (answer === "alwaysSkip") task.grants.add("skipped", [task.permissions.nameOf(tool)]);
  if (answer === "allow" || answer === "alwaysAllow") return { decision: "allowed by the user", action };
  const outcome = answer === "nobodyThere" ? "it needs approval, and nobody is there to ask" : "the user declined";
  return {
    refusal: cautions.some(({ is }) => is === "protectedPath") ? `it names a protected path, and ${outcome}` : outcome,
  };
}
