/** Tells apart, by content, what the task's edits changed and what changed in any other way. */
import { type Change, type ChangedFile, currentTask, ofType, type Report } from "../events";
import type { Task } from "../task";
import { unique } from "../util";

export interface Integrity {
  sideEffects: string[];
  unchecked: Report["unchecked"];
  /** What a revert takes back, oldest first. */
  changes: Change[];
  files: ChangedFile[];
}

const COUNTED_FILES = 200;
const NAMED_UNCHECKED = 100;

export async function integrityOf({ chat, checkpoint }: Pick<Task, "chat" | "checkpoint">): Promise<Integrity> {
  const results = ofType(currentTask(chat.events), "result");
  const edits = results.flatMap((result) => result.edit?.change ?? []);
  const survey = await checkpoint.survey(unique(edits.map((edit) => edit.path)));
  const surveyed = new Map(survey.changes.map((change) => [change.path, change]));
  const ranPrograms = results.some((result) => result.ran);
  const integrity: Integrity = {
    sideEffects: [],
    unchecked: {
      ...survey.unchecked,
      ignored: survey.unchecked.ignored.slice(0, NAMED_UNCHECKED),
      tooLarge: survey.unchecked.tooLarge.slice(0, NAMED_UNCHECKED),
    },
    changes: [],
    files: [],
  };

  for (const path of unique([...edits.map((edit) => edit.path), ...surveyed.keys()])) {
    const own = edits.filter((edit) => edit.path === path);
    const whole = surveyed.get(path);
    const steps = withGaps(own, whole);
    const isUsers = survey.typedIn.includes(path);
    const wasChecked = !survey.unchecked.tooLarge.includes(path) || !whole?.before;
    if (steps.length > own.length && wasChecked && !(isUsers && own.length)) integrity.sideEffects.push(path);

    // With no program run, or with the user typing in the file, the other changes are not the task's to take back.
    const ownsAll = ranPrograms && !isUsers;
    const modeOnly = whole?.mode === undefined ? [] : [whole];
    const [first, ...rest] = ownsAll ? (steps.length ? steps : modeOnly) : own;
    if (!first) continue;
    integrity.changes.push({ ...first, mode: ownsAll ? whole?.mode : undefined, newFolder: whole?.newFolder }, ...rest);
    const net = { path, before: first.before, after: (rest.at(-1) ?? first).after };
    const counts = integrity.files.length < COUNTED_FILES ? await checkpoint.countLines(net) : undefined;
    if (net.before !== net.after) integrity.files.push({ ...net, ...counts });
  }
  return integrity;
}

/** A file's edits, with a step added wherever its content changed before, between or after them. */
function withGaps(edits: Change[], whole: Change | undefined): Change[] {
  const steps: Change[] = [];
  let at = whole?.before;
  for (const edit of edits) {
    if (at !== undefined && at !== edit.before) steps.push({ path: edit.path, before: at, after: edit.before });
    steps.push(edit);
    at = edit.after;
  }
  if (whole && at !== undefined && at !== whole.after) steps.push({ ...whole, before: at });
  return steps;
}
