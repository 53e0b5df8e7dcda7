import type { Task } from "../task";
import { countChanges, formatHunks, hunksBetween } from "../text/hunks";
import { lastSeen } from "../tools/files";
import type { EditAction } from "../tools/tool";
import { ellipsis, fingerprint } from "../util";
import { type Effect, notRun } from "./effect";

const STORED_DIFF_CHARACTERS = 20_000;

export async function applyEdit(task: Task, action: EditAction): Promise<Effect> {
  const { place, before, after, deletes } = action;
  const { path } = place;
  if (before === after && !deletes) return { output: { text: `${path} already holds this text.` } };
  if (!deletes) await task.problems.beforeEdit(place);
  // A language server that is only now starting may have taken seconds.
  if (task.signal.aborted) return notRun();
  const { workspace, checkpoint } = task;
  const { value: aboutSaving, change } = await checkpoint.edit(place, deletes ? undefined : after, () =>
    deletes ? workspace.remove(place, before ?? "").then(() => undefined) : workspace.write(place, before, after),
  );

  const hunks = hunksBetween(before ?? "", after);
  const counts = countChanges(hunks);
  const line = (hunks[0]?.start ?? 0) + 1;
  const summary = deletes
    ? `Deleted ${path}.`
    : before === undefined
      ? `Created ${path} (${counts.added} lines).`
      : `Changed ${path} at line ${line} (+${counts.added} -${counts.removed}).`;
  // An edit to a file that changed behind the model's back does not bring the model up to date.
  const knowsFile = action.whole || lastSeen(task.chat.events, path) === fingerprint(before ?? "");
  return {
    output: {
      text: [summary, aboutSaving, action.remark].filter(Boolean).join(" "),
      seen: knowsFile ? { path, hash: fingerprint(after) } : undefined,
    },
    edit: { path, diff: ellipsis(formatHunks(hunks), STORED_DIFF_CHARACTERS), ...counts, line, change },
  };
}
