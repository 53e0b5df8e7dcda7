/** Puts edits before the user hunk by hunk, and words the outcome for the model. */

import { type EditAction, editOf, type FileEdit } from "../ports/action";
import type { Proposal, Verdict } from "../ports/user";
import { formatHunks, hunksBetween, merge } from "../text/hunks";
import { followLineEnds, withLf } from "../text/line-ends";
import { checkNotebook } from "../text/notebook-check";
import { ellipsis } from "../util";
import type { CallContext } from "./context";
import type { Allowed, Approval, Refused } from "./effect";

const REJECTED_CHARACTERS = 600;
const CORRECTION_CHARACTERS = 4000;
const PARTLY_REJECTED = "the user rejected part of the edit";

/** The user's decision on one file. An accepted one may bring no edit, but only words for the model. */
export type FileApproval = Refused | (Omit<Allowed, "action"> & { file?: FileEdit; remark?: string });

/** One review of all the edits, each of which is to a file of its own. An edit that is accepted whole comes back itself. */
export async function review(task: CallContext, files: FileEdit[]): Promise<FileApproval[]> {
  const proposals = await Promise.all(files.map((file) => proposalOf(task, file)));
  task.progress.show({ is: "reviewing" });
  const verdicts = await task.reviewer?.review(proposals, task.signal);
  task.progress.show({ is: "working" });
  return files.map((file, index) => approvalOf(file, verdicts?.[index]));
}

/** The decision on a call, from those on each of its files. */
export function approvalOfAll(action: EditAction, approvals: FileApproval[]): Approval {
  const refusals = approvals.flatMap((each, index) =>
    "refusal" in each ? { ...each, path: action.files[index]?.place.path } : [],
  );
  const allowed = approvals.flatMap((each) => ("refusal" in each ? [] : each));
  const details = refusals.map(({ path, refusal, detail = "" }) => `${path}: ${refusal}. ${detail}`.trim());
  const [first] = refusals;
  if (first && !allowed.length) return approvals.length > 1 ? { ...first, detail: `\n${details.join("\n")}` } : first;
  const changed = allowed.find(({ refused, isCorrected }) => refused || isCorrected);
  const remarks = [...allowed.map(({ remark }) => remark), ...details, !first && !changed && action.remark];
  return {
    decision: first ? "partly accepted" : ((changed ?? allowed[0])?.decision ?? ""),
    refused: first ? PARTLY_REJECTED : allowed.find(({ refused }) => refused)?.refused,
    isCorrected: allowed.some(({ isCorrected }) => isCorrected) || undefined,
    action: { ...editOf(...allowed.flatMap(({ file }) => file ?? [])), remark: remarks.filter(Boolean).join("\n") },
  };
}

async function proposalOf(
  { workspace }: Pick<CallContext, "workspace">,
  { place, before = "", after }: FileEdit,
): Promise<Proposal> {
  const file = await workspace.read(place);
  return {
    path: place.path,
    before: withLf(before),
    after: withLf(after),
    checkWritable(text) {
      checkNotebook(place.path, file?.text, text);
      file?.checkWritable(followLineEnds(before, text));
    },
  };
}

function approvalOf(file: FileEdit, verdict: Verdict | undefined): FileApproval {
  if (!verdict) return { refusal: "the user closed the review, so nothing was written", isRejected: true };
  const { text, rejected } = verdict;
  const proposed = withLf(file.after);
  // Typing the old text back is a rejection too.
  const isAnyAccepted = verdict.isAnyAccepted && (text === proposed || text !== withLf(file.before ?? ""));
  if (isAnyAccepted && text === proposed) return { decision: "accepted by the user", file };

  const refusal = isAnyAccepted ? PARTLY_REJECTED : "the user rejected the edit";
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
    file: {
      ...file,
      after: followLineEnds(file.before ?? file.after, text),
      remark: remarks.filter(Boolean).join("\n"),
    },
  };
}

/** Carries an approved edit over what the user changed meanwhile. If the two collide, the write will refuse. */
export async function rebased(task: CallContext, action: EditAction): Promise<EditAction> {
  const rebase = async (edit: FileEdit): Promise<FileEdit> => {
    const now = edit.deletes ? undefined : await task.workspace.read(edit.place);
    if (!now || edit.before === undefined || now.text === edit.before) return edit;
    const after = merge(edit.before, edit.after, now.text);
    const remark =
      `The file changed elsewhere while the edit waited; both changes were kept. ${edit.remark ?? ""}`.trim();
    return after === undefined ? edit : { ...edit, before: now.text, after, whole: false, remark };
  };
  return { ...action, files: await Promise.all(action.files.map(rebase)) };
}
