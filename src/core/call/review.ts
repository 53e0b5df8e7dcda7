/** Puts an edit before the user hunk by hunk, and words the outcome for the model. */
import type { Reviewer } from "../ports";
import type { Task } from "../task";
import { applyHunks, formatHunks, hunksBetween, merge } from "../text/hunks";
import type { EditAction } from "../tools/tool";
import { ellipsis } from "../util";
import type { Approval } from "./effect";

export async function review(reviewer: Reviewer, action: EditAction, signal: AbortSignal): Promise<Approval> {
  const before = action.before ?? "";
  const changed = hunksBetween(before, action.after);
  // An empty new file has no lines, and is still a change.
  const hunks = changed.length ? changed : [{ start: 0, removed: [], added: [] }];
  const verdicts = await reviewer.review({ path: action.place.path, before, hunks }, signal);
  if (!verdicts) return { refusal: "the user closed the review, so nothing was written" };

  const accepted = hunks.filter((_, index) => verdicts[index]?.accepted);
  if (accepted.length === hunks.length) return { decision: "accepted by the user", action };
  const rejected = hunks.flatMap((hunk, index) => {
    const { accepted: isAccepted, reason } = verdicts[index] ?? {};
    return isAccepted ? [] : `${ellipsis(formatHunks([hunk]), 600)}${reason ? `\nThe user's reason: ${reason}` : ""}`;
  });
  const refusal = `the user rejected ${rejected.length} of ${hunks.length} hunks`;
  const detail = `Not written:\n${rejected.join("\n")}`;
  if (!accepted.length) return { refusal, detail };
  const remark = `However, ${refusal}. ${detail}`;
  return {
    decision: "partly accepted",
    refused: refusal,
    action: { ...action, after: applyHunks(before, accepted), remark },
  };
}

/** Carries an approved edit over what the user changed meanwhile. If the two collide, the write will refuse. */
export async function rebased(task: Task, action: EditAction): Promise<EditAction> {
  const file = await task.workspace.read(action.place);
  if (!file || action.before === undefined || file.text === action.before) return action;
  const after = merge(action.before, action.after, file.text);
  const remark =
    `The file changed elsewhere while the edit waited; both changes were kept. ${action.remark ?? ""}`.trim();
  return after === undefined ? action : { ...action, before: file.text, after, whole: false, remark };
}
