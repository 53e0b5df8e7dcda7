/** Writes approved edits, each after what its revert needs. */
import type { Edit, Seen } from "../log/events";
import { lastSeen } from "../log/shown";
import { changesFile, type EditAction, type FileEdit } from "../ports/action";
import { countChanges, formatHunks, hunksBetween } from "../text/hunks";
import { checkNotebook } from "../text/notebook-check";
import { ellipsis, fingerprint, messageOf } from "../util";
import type { CallContext } from "./context";
import { type Effect, notRun, recorded } from "./effect";

const STORED_DIFF_CHARACTERS = 20_000;

interface Written {
  file: FileEdit;
  text: string;
  edit?: Edit;
  seen?: Seen;
}

export async function applyEdit(task: CallContext, { files, remark }: EditAction): Promise<Effect> {
  const changing = files.filter(changesFile);
  // A review may have accepted some of a notebook's hunks and not others.
  for (const file of changing) if (!file.deletes) checkNotebook(file.place.path, file.before, file.after);
  for (const file of changing) if (!file.deletes) await task.problems.beforeEdit(file.place);
  // A language server that is only now starting may have taken seconds.
  if (changing.length && task.signal.aborted) return notRun();

  const written: Written[] = [];
  try {
    for (const file of files) written.push(await write(task, file));
  } catch (error) {
    if (files.length === 1) throw error;
    return takeBack(task, written, messageOf(error));
  }
  return {
    output: {
      text: [...written.map(({ text }) => text), remark].filter(Boolean).join("\n"),
      seen: written.flatMap(({ seen }) => seen ?? []),
    },
    ...recorded(written.flatMap(({ edit }) => edit ?? [])),
  };
}

async function write(
  { workspace, checkpoint, chat }: Pick<CallContext, "workspace" | "checkpoint" | "chat">,
  file: FileEdit,
): Promise<Written> {
  const { place, before, after, deletes } = file;
  const { path } = place;
  if (!changesFile(file)) return { file, text: `${path} already holds this text.` };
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
  const knowsFile = file.whole || lastSeen(chat.events, path) === fingerprint(before ?? "");
  return {
    file,
    text: [summary, aboutSaving, file.remark].filter(Boolean).join(" "),
    seen: knowsFile ? { path, hash: fingerprint(after) } : undefined,
    edit: { path, diff: ellipsis(formatHunks(hunks), STORED_DIFF_CHARACTERS), ...counts, line, change },
  };
}

/** After one of a call's files could not be written. Those that cannot be put back either are reported as changed. */
async function takeBack(task: CallContext, written: Written[], cause: string): Promise<Effect> {
  const kept: Edit[] = [];
  for (const { file, edit } of written.toReversed()) {
    if (!edit) continue;
    const { place, before, after, deletes } = file;
    const undo = { place, before: deletes ? undefined : after, after: before ?? "", deletes: before === undefined };
    await write(task, { ...undo, whole: false }).catch(() => kept.push(edit));
  }
  const outcome = kept.length
    ? `These were changed and could not be put back: ${kept.map(({ path }) => path).join(", ")}.`
    : "None of the edits was made.";
  return { outcome: "error", output: { text: `${cause}\n${outcome}` }, ...recorded(kept) };
}
