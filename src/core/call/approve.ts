/** Rules on an action and, where the ruling says so, asks the user. */

import type { Ruling } from "../harness/permission-manager";
import { t } from "../l10n";
import type { Question } from "../ports";
import type { Task } from "../task";
import { formatHunks, hunksBetween } from "../text/hunks";
import type { Action, Tool } from "../tools/tool";
import type { Approval } from "./effect";
import { rebased, review } from "./review";

/** A modal cannot scroll on every system, so a longer diff is cut, and says so. */
const DIFF_LINES = 40;

export async function approve(
  task: Task,
  tool: Tool,
  action: Action,
  args: object,
  caution?: string,
): Promise<Approval> {
  const ruled = await task.permissions.rule(tool, action);
  const ruling: Ruling =
    caution && ruled.verdict !== "deny"
      ? { ...ruled, verdict: "ask", caution: [caution, ruled.caution].join("\n").trim() }
      : ruled;
  if (ruling.verdict === "deny") return { refusal: ruling.rule };
  const changesNothing =
    action.kind === "edit" && action.before === action.after && !action.deletes && !ruling.needsDialog;
  if (ruling.verdict === "allow" || changesNothing) return { decision: ruling.rule, action };

  // A diff would show a deleted file as an emptied one.
  const isInline =
    action.kind === "edit" && !action.deletes && task.settings.editApproval === "inline" && !ruling.needsDialog;
  const approval = await (isInline ? review(task, action) : askInDialog(task, ruling, tool, action, args));
  if ("refusal" in approval || approval.action.kind !== "edit" || approval.action.deletes) return approval;
  return { ...approval, action: await rebased(task, approval.action) };
}

async function askInDialog(task: Task, ruling: Ruling, tool: Tool, action: Action, args: object): Promise<Approval> {
  task.progress.waiting(t("Waiting for your approval"), true);
  const { title, detail } = questionOf(tool, action, args);
  const answer = await task.approver.ask(
    { title, detail: [detail, ruling.caution].filter(Boolean).join("\n\n"), always: describeGrant(ruling) },
    task.signal,
  );
  if (answer === "alwaysAllow" && ruling.grant) task.grants.add(ruling.grant.kind, ruling.grant.values);
  if (answer === "alwaysSkip") task.grants.add("skipped", [task.permissions.nameOf(tool)]);
  return answer === "allow" || answer === "alwaysAllow"
    ? { decision: "allowed by the user", action }
    : { refusal: ruling.needsDialog ? "it names a protected path, and the user declined" : "the user declined" };
}

function questionOf(tool: Tool, action: Action, args: object): Question {
  switch (action.kind) {
    case "command": {
      const title = action.background ? t("Run this command in the background?") : t("Run this command?");
      const folder = action.cwd.path === "." ? t("the workspace root") : action.cwd.path;
      return { title, detail: `${action.command}\n\n${t("Folder: {0}", folder)}` };
    }
    case "edit": {
      const lines = formatHunks(hunksBetween(action.before ?? "", action.after)).split("\n");
      const more = lines.length > DIFF_LINES ? [t("… and {0} more lines", lines.length - DIFF_LINES)] : [];
      const title = action.deletes
        ? t("Delete {0}?", action.place.path)
        : action.before === undefined
          ? t("Create {0}?", action.place.path)
          : t("Change {0}?", action.place.path);
      return { title, detail: [...lines.slice(0, DIFF_LINES), ...more].join("\n") };
    }
    default:
      return { title: t("Allow {0}?", tool.spec.name), detail: JSON.stringify(args, null, 2) };
  }
}

function describeGrant({ grant }: Ruling): string | undefined {
  if (!grant) return undefined;
  return grant.kind === "commands"
    ? t(
        "Always Allow covers commands that start with {0}, in this workspace.",
        grant.values.map((value) => `“${value}”`).join(", "),
      )
    : t("Always Allow covers {0} in this workspace.", grant.values.join(", "));
}
