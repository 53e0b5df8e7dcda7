/** Moves or deletes whole files. Every copy is made before any original goes, so a failure midway loses nothing. */
import type { Change } from "../log/changes";
import { editsOf } from "../log/queries";
import { lastSeen } from "../log/shown";
import { editOf, type MoveAction } from "../ports/action";
import type { Place } from "../ports/workspace";
import { messageOf, unique } from "../util";
import type { CallContext } from "./context";
import { applyEdit } from "./edit";
import { type Effect, recorded } from "./effect";
import { rebased } from "./review";

export async function applyMove(task: CallContext, action: MoveAction): Promise<Effect> {
  const { workspace, checkpoint, chat } = task;
  const changes: Change[] = [];
  const copied: { from: Place; to: Place }[] = [];
  const removed = new Set<Place>();
  const remove = async (place: Place): Promise<Change> =>
    (await checkpoint.edit(place, undefined, () => workspace.remove(place))).change;
  let imports: Effect | undefined;
  // In the order in which they were made: a moved file's own imports are changed in its copy.
  const edits = (): Partial<Effect> => {
    const whole = changes.map((change) => ({ path: change.path, diff: "", added: 0, removed: 0, change }));
    return recorded([...whole, ...editsOf(imports?.product ?? {})]);
  };
  try {
    for (const { from, to } of action.files) {
      if (!to) continue;
      changes.push((await checkpoint.edit(to, { copyOf: from }, () => workspace.copy(from, to))).change);
      copied.push({ from, to });
    }
    if (action.edits?.length) imports = await applyEdit(task, await rebased(task, editOf(...action.edits)));
    if (imports?.outcome) throw new Error(imports.output.text);
    for (const { from } of action.files) {
      changes.push(await remove(from));
      removed.add(from);
    }
  } catch (error) {
    // Once imports lead to the copies, those have to stay.
    const areCopiesUsed = editsOf(imports?.product ?? {}).length > 0;
    for (const { to } of copied.filter(({ from }) => !removed.has(from) && !areCopiesUsed)) {
      const index = changes.findIndex(({ path }) => path === to.path);
      if (await remove(to).catch(() => undefined)) changes.splice(index, 1);
    }
    if (action.to) workspace.removeIfEmpty(action.to);
    const changed = unique([...changes, ...editsOf(imports?.product ?? {})].map(({ path }) => path));
    const outcome = changed.length ? `Only these changed: ${changed.join(", ")}.` : "Nothing was changed.";
    return { outcome: "error", output: { text: `${messageOf(error)}\n${outcome}` }, ...edits() };
  }
  workspace.removeIfEmpty(action.from);

  const { from, to, files, remark = "" } = action;
  const count = files[0]?.from.path === from.path ? "" : ` (${files.length} files)`;
  const summary = to ? `Moved ${from.path} to ${to.path}${count}.` : `Deleted ${from.path}.`;
  const seen = copied.flatMap((file) => {
    const hash = lastSeen(chat.events, file.from.path);
    return hash ? { path: file.to.path, hash } : [];
  });
  const text = [`${summary} ${remark}`.trim(), imports?.output.text].filter(Boolean).join("\n");
  return { output: { text, seen: [...seen, ...(imports?.output.seen ?? [])] }, ...edits() };
}
