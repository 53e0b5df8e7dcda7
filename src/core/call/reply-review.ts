/** One review for all the edits of a reply. They are worked out together, and then written call by call. */
import type { Call } from "../log/events";
import { changesFile, type EditAction, type FileEdit, placesIn } from "../ports/action";
import type { Workspace } from "../ports/workspace";
import { needsReview } from "./approve";
import { claimWorkspace } from "./claim";
import type { CallContext } from "./context";
import type { Approval } from "./effect";
import { prepare, toolFor, toolNamed } from "./prepare";
import { approvalOfAll, type FileApproval, review } from "./review";

interface Proposed {
  call: Call;
  action: EditAction;
  /** A command comes before it, which may change its file. */
  followsProgram: boolean;
}

export class ReplyReview {
  /** The user has rejected something in the review. */
  hasRejection = false;
  private readonly decided = new Map<Call, Proposed & { approval: Approval }>();

  constructor(private readonly task: CallContext) {}

  /** Reviews the edits among `calls`, which are those of the reply that have yet to run, if the first of them is one. */
  async hold(calls: Call[]): Promise<void> {
    const { task } = this;
    const [first] = calls;
    const tool = first && toolNamed(task, first.name);
    if (!first || tool?.kind !== "edit" || this.decided.has(first) || calls.length < 2 || !task.reviewer) return;
    if (task.permissions.refusalOf(tool) || task.permissions.runsUnasked(tool)) return;
    await claimWorkspace(task);
    const proposed = await this.gather(calls);
    if (task.signal.aborted || proposed[0]?.call !== first) return;
    const byFile = new Map<string, FileEdit[]>();
    for (const file of proposed.flatMap(({ action }) => action.files))
      byFile.set(file.place.path, [...(byFile.get(file.place.path) ?? []), file]);
    const groups = [...byFile.values()];
    const wholes = groups.flatMap(combined);
    const shares = new Map<FileEdit, FileApproval>();
    for (const [index, approval] of (await review(task, wholes)).entries()) {
      const isWhole = "file" in approval && approval.file === wholes[index];
      this.hasRejection ||= "refusal" in approval || approval.refused !== undefined;
      for (const [position, file] of (groups[index] ?? []).entries())
        shares.set(file, shareOf(approval, file, isWhole, position));
    }
    for (const each of proposed) {
      const own = each.action.files.flatMap((file) => shares.get(file) ?? []);
      this.decided.set(each.call, { ...each, approval: approvalOfAll(each.action, own) });
    }
  }

  /**
   * Undefined for a call that was not reviewed. An edit that follows a command was accepted on the terms that the
   * command runs and leaves its file alone, so otherwise it has no approval either.
   */
  async approvalOf(call: Call, followsRejection: boolean): Promise<Approval | undefined> {
    const { task } = this;
    const { action, followsProgram, approval } = this.decided.get(call) ?? {};
    if (!action || !approval || "refusal" in approval) return approval;
    if (followsProgram && followsRejection) return undefined;
    if (approval.action.kind !== "edit" || !approval.action.files.length) return approval;
    for (const { place, before } of followsProgram ? action.files : []) {
      const file = await task.workspace.read(place).catch(() => undefined);
      if (file?.text !== before) return undefined;
    }
    const { files } = approval.action;
    if (!action.files.every((file) => files.includes(file)) || !files.some(({ remark }) => remark)) return approval;
    // A remark may be about other files, which have been edited since.
    const now = await prepare(task, toolFor(task, call), call).catch(() => undefined);
    if (now?.kind !== "edit") return approval;
    const remarked = files.map((file, index) => ({ ...file, remark: now.files[index]?.remark }));
    return { ...approval, action: { ...approval.action, files: remarked } };
  }

  /** The edits that need a review. Each sees the files as those before it would leave them. */
  private async gather(calls: Call[]): Promise<Proposed[]> {
    const { task } = this;
    const proposed: Proposed[] = [];
    const pending = new Map<string, string>();
    /** Files whose present state something later in the reply depends on. Further edits to them wait for their turn. */
    const closed = new Set<string>();
    const workspace = withPending(task.workspace, (path) => pending.get(path));
    let followsProgram = false;
    for (const call of calls) {
      const tool = toolNamed(task, call.name);
      // What follows a question may not be wanted once it is answered.
      if (tool?.kind === "inquiry" || task.signal.aborted) break;
      if (!tool || task.permissions.refusalOf(tool)) continue;
      if (tool.kind !== "edit" || this.decided.has(call) || (tool.asksLanguageServer && pending.size)) {
        if (!tool.hidden || tool.kind === "edit") for (const path of pending.keys()) closed.add(path);
        followsProgram ||= tool.kind !== "read";
        continue;
      }
      const action = await prepare({ ...task, workspace }, tool, call).catch(() => undefined);
      if (!action) continue;
      const paths = placesIn(action).map(({ path }) => path);
      const isOpen = action.kind === "edit" && !paths.some((path) => closed.has(path));
      if (isOpen && needsReview(task, action, await task.permissions.rule(tool, action))) {
        proposed.push({ call, action, followsProgram });
        for (const { place, after } of action.files) pending.set(place.path, after);
      } else if (action.kind !== "edit" || action.files.some(changesFile)) for (const path of paths) closed.add(path);
    }
    return proposed;
  }
}

/** The edits of one file as one. */
function combined(edits: FileEdit[]): FileEdit[] {
  const [first, last] = [edits[0], edits.at(-1)];
  return first && last ? [{ ...last, before: first.before, whole: edits.some(({ whole }) => whole) }] : [];
}

/** Once the user has changed a file's outcome it cannot be split among the calls again, so the first carries all of it. */
function shareOf(approval: FileApproval, file: FileEdit, isWhole: boolean, position: number): FileApproval {
  if ("refusal" in approval) return position ? { ...approval, detail: undefined } : approval;
  if (isWhole) return { ...approval, file };
  if (!position) return approval;
  const remark = `Reviewed together with the earlier edit of ${file.place.path}, whose result says what was written.`;
  return { decision: approval.decision, remark };
}

function withPending(workspace: Workspace, pendingText: (path: string) => string | undefined): Workspace {
  const read: Workspace["read"] = async (place) => {
    const [file, text] = [await workspace.read(place), pendingText(place.path)];
    return text === undefined ? file : { text, checkWritable: (after) => file?.checkWritable(after) };
  };
  return Object.assign(Object.create(workspace), { read });
}
