/** One review for all the edits of a reply. They are worked out together, and then written call by call. */
import type { Call } from "../events";
import type { Workspace } from "../ports";
import type { Task } from "../task";
import type { EditAction } from "../tools/tool";
import { needsReview } from "./approve";
import { claimWorkspace } from "./claim";
import type { Approval } from "./effect";
import { prepare, toolFor, toolNamed } from "./prepare";
import { review } from "./review";

interface Edit {
  call: Call;
  action: EditAction;
  /** A command comes before it, which may change its file. */
  followsProgram: boolean;
}

export class ReplyReview {
  /** The user has rejected something in the review. */
  hasRejection = false;
  private readonly decided = new Map<Call, { edit: Edit; approval: Approval }>();

  constructor(private readonly task: Task) {}

  /** Reviews the edits among `calls`, which are those of the reply that have yet to run, if the first of them is one. */
  async hold(calls: Call[]): Promise<void> {
    const { task } = this;
    const [first] = calls;
    const tool = first && toolNamed(task, first.name);
    if (!first || tool?.kind !== "edit" || this.decided.has(first) || calls.length < 2 || !task.reviewer) return;
    if (task.permissions.refusalOf(tool) || task.permissions.runsUnasked(tool)) return;
    await claimWorkspace(task);
    const files = await this.gather(calls);
    if (task.signal.aborted || files[0]?.[0]?.call !== first) return;
    const wholes = files.flatMap(combined);
    const approvals = await review(task, wholes);
    for (const [index, approval] of approvals.entries()) {
      const isWhole = "action" in approval && approval.action === wholes[index];
      this.hasRejection ||= "refusal" in approval || approval.refused !== undefined;
      for (const [position, edit] of (files[index] ?? []).entries())
        this.decided.set(edit.call, { edit, approval: shareOf(approval, edit, isWhole, position) });
    }
  }

  /**
   * Undefined for a call that was not reviewed. An edit that follows a command was accepted on the terms that the
   * command runs and leaves its file alone, so otherwise it has no approval either.
   */
  async approvalOf(call: Call, followsRejection: boolean): Promise<Approval | undefined> {
    const { task } = this;
    const { edit, approval } = this.decided.get(call) ?? {};
    if (!edit || !approval || "refusal" in approval) return approval;
    if (edit.followsProgram && followsRejection) return undefined;
    if (approval.action.kind !== "edit") return approval;
    if (edit.followsProgram) {
      const file = await task.workspace.read(edit.action.place).catch(() => undefined);
      if (file?.text !== edit.action.before) return undefined;
    }
    if (approval.action !== edit.action || !edit.action.remark) return approval;
    // A remark may be about other files, which have been edited since.
    const now = await prepare(task, toolFor(task, call), call).catch(() => undefined);
    return now?.kind === "edit" ? { ...approval, action: { ...edit.action, remark: now.remark } } : approval;
  }

  /** The edits that need a review, by file. Each sees the files as those before it would leave them. */
  private async gather(calls: Call[]): Promise<Edit[][]> {
    const { task } = this;
    const files = new Map<string, Edit[]>();
    /** Files whose present state something later in the reply depends on. Further edits to them wait for their turn. */
    const closed = new Set<string>();
    const workspace = withPending(task.workspace, (path) => files.get(path)?.at(-1)?.action.after);
    let followsProgram = false;
    for (const call of calls) {
      const tool = toolNamed(task, call.name);
      // What follows a question may not be wanted once it is answered.
      if (tool?.kind === "inquiry" || task.signal.aborted) break;
      if (!tool || task.permissions.refusalOf(tool)) continue;
      if (tool.kind !== "edit" || this.decided.has(call)) {
        if (!tool.hidden || tool.kind === "edit") for (const path of files.keys()) closed.add(path);
        followsProgram ||= tool.kind !== "read";
        continue;
      }
      const action = await prepare({ ...task, workspace }, tool, call).catch(() => undefined);
      if (action?.kind !== "edit" || closed.has(action.place.path)) continue;
      const { path } = action.place;
      if (needsReview(task, action, await task.permissions.rule(tool, action)))
        files.set(path, [...(files.get(path) ?? []), { call, action, followsProgram }]);
      else if (action.before !== action.after) closed.add(path);
    }
    return [...files.values()];
  }
}

/** The edits of one file as one. */
function combined(edits: Edit[]): EditAction[] {
  const [first, last] = [edits[0]?.action, edits.at(-1)?.action];
  return first && last ? [{ ...last, before: first.before, whole: edits.some(({ action }) => action.whole) }] : [];
}

/** Once the user has changed a file's outcome it cannot be split among the calls again, so the first carries all of it. */
function shareOf(approval: Approval, { action }: Edit, isWhole: boolean, position: number): Approval {
  if ("refusal" in approval) return position ? { ...approval, detail: undefined } : approval;
  if (isWhole) return { ...approval, action };
  if (!position) return approval;
  const text = `Reviewed together with the earlier edit of ${action.place.path}, whose result says what was written.`;
  return { decision: approval.decision, action: { kind: "read", run: async () => ({ text }) } };
}

function withPending(workspace: Workspace, pendingText: (path: string) => string | undefined): Workspace {
  const read: Workspace["read"] = async (place) => {
    const [file, text] = [await workspace.read(place), pendingText(place.path)];
    return text === undefined ? file : { text, checkWritable: (after) => file?.checkWritable(after) };
  };
  return Object.assign(Object.create(workspace), { read });
}
