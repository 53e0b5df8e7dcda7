/** Moves or deletes whole files. Every copy is made before any original goes, so a failure midway loses nothing. */
import type { Change } from "../log/changes";
import { lastSeen } from "../log/shown";
import type { MoveAction } from "../ports/action";
import type { Place } from "../ports/workspace";
import { messageOf } from "../util";
import type { CallContext } from "./context";
import { type Effect, recorded } from "./effect";

export async function applyMove(task: CallContext, action: MoveAction): Promise<Effect> {
  const { workspace, checkpoint, chat } = task;
  const changes: Change[] = [];
  const copied: { from: Place; to: Place }[] = [];
  const removed = new Set<Place>();
  const remove = async (place: Place): Promise<Change> =>
    (await checkpoint.edit(place, undefined, () => workspace.remove(place))).change;
  const edits = (): Partial<Effect> =>
    recorded(changes.map((change) => ({ path: change.path, diff: "", added: 0, removed: 0, change })));
  try {
    for (const { from, to } of action.files) {
      if (!to) continue;
      changes.push((await checkpoint.edit(to, { copyOf: from }, () => workspace.copy(from, to))).change);
      copied.push({ from, to });
    }
    for (const { from } of action.files) {
      changes.push(await remove(from));
      removed.add(from);
    }
  } catch (error) {
    for (const { to } of copied.filter(({ from }) => !removed.has(from))) {
      const index = changes.findIndex(({ path }) => path === to.path);
      if (await remove(to).catch(() => undefined)) changes.splice(index, 1);
    }
    if (action.to) workspace.removeIfEmpty(action.to);
    const outcome = changes.length
      ? `Only these changed: ${changes.map(({ path }) => path).join(", ")}.`
      : "Nothing was changed.";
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
  return { output: { text: `${summary} ${remark}`.trim(), seen }, ...edits() };
}
