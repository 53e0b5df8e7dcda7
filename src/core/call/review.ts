/** Puts edits before the user hunk by hunk, and words the outcome for the model. */
import type { Proposal, Verdict } from "../ports";
import type { Task } from "../task";
import { formatHunks, hunksBetween, merge } from "../text/hunks";
import { followLineEnds, withLf } from "../text/line-ends";
import type { EditAction } from "../tools/tool";
import { ellipsis } from "../util";
import type { Approval } from "./effect";

const REJECTED_CHARACTERS = 600;
const CORRECTION_CHARACTERS = 4000;

/** One review of all the edits, each of which is to a file of its own. An edit that is accepted whole comes back itself. */
export async function review(task: Task, actions: EditAction[]): Promise<Approval[]> {
  const proposals = await Promise.all(actions.map((action) => proposalOf(task, action)));
  task.progress.show({ is: "reviewing" });
  const verdicts = await task.reviewer?.review(proposals, task.signal);
  task.progress.show({ is: "working" });
  return actions.map((action, index) => approvalOf(action, verdicts?.[index]));
}

async function proposalOf({ workspace }: Task, { place, before = "", after }: EditAction): Promise<Proposal> {
  const file = await workspace.read(place);
  return {
    path: place.path,
    before: withLf(before),
    after: withLf(after),
    checkWritable: (text) => file?.checkWritable(followLineEnds(before, text)),
  };
}

function approvalOf(action: EditAction, verdict: Verdict | undefined): Approval {
  if (!verdict) return { refusal: "the user closed the review, so nothing was written", isRejected: true };
  const { text, rejected } = verdict;
  const proposed = withLf(action.after);
  // Typing the old text back is a rejection too.
  const isAnyAccepted = verdict.isAnyAccepted && (text === proposed || text !== withLf(action.before ?? ""));
  if (isAnyAccepted && text === proposed) return { decision: "accepted by the user", action };

  const refusal = isAnyAccepted ? "the user rejected part of the edit" : "the user rejected the edit";
  const hunks = rejected.map(
    ({ hunk, reason }) =>
      ellipsis(formatHunks([hunk]), REJECTED_CHARACTERS) + (reason ? `\nThe user's reason: ${reason}` : ""),
  );
  const detail = hunks.length ? `Not written:\n${hunks.join("\n")}` : "";
  if (!isAnyAccepted) return { refusal, detail, isRejected: true };
  const difference = ellipsis(formatHunks(hunksBetween(proposed, text)), CORRECTION_CHARACTERS);
  const remarks = [
    detail && `However, ${refusal}. ${detail}`,
    verdict.isCorrected &&
      `The user corrected it by hand. Keep that. From your version (-) to the file now (+):\n${difference}`,
  ];
  return {
    decision: verdict.isCorrected ? "corrected by the user" : "partly accepted",
    refused: detail ? refusal : undefined,
    isCorrected: verdict.isCorrected || undefined,
    action: {
      ...action,
      after: followLineEnds(action.before ?? action.after, text),
      remark: remarks.filter(Boolean).join("\n"),
    },
  };
}

/** Carries an approved edit over what the user changed meanwhile. If the two collide, the write will refuse. */
export async function rebased(task: Task, action: EditAction): Promise<EditAction> {
  const file = action.deletes ? undefined : await task.workspace.read(action.place);
  if (!file || action.before === undefined || file.text === action.before) return action;
  const after = merge(action.before, action.after, file.text);
  const remark =
    `The file changed elsewhere while the edit waited; both changes were kept. ${action.remark ?? ""}`.trim();
  return after === undefined ? action : { ...action, before: file.text, after, whole: false, remark };
}
