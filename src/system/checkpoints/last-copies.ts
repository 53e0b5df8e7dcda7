/** Finds the files that look new, and yet may be all that is left of something that no snapshot holds. */
import path from "node:path";
import type { Change } from "../../core/changes";
import type { Folders } from "../files/folders";
import { type FileState, hasSameContent, isFolder, isSameFile, isStored, lstat } from "./file-state";
import { Identities, type Move } from "./moves";
import { placeOf } from "./paths";
import type { Scene } from "./scene";
import type { Step } from "./steps";
import { byPath } from "./take-back";

const ARCHIVE = /\.(zip|tar|tgz|gz|bz2|xz|zst|7z|rar)$/i;

/** The ignored or unstored files and the crowded folders that are gone or overwritten, and were not found elsewhere. */
export function lostIn({ ignored, crowded, stateAt }: Scene, steps: Step[], moves: Move[]): Map<string, FileState> {
  const targets = new Map(moves.map((move) => [move.movedFrom, move.path]));
  const lost = new Map<string, FileState>();
  for (const [name, state] of ignored.before) {
    if (isFolder(state) ? !crowded.has(name) : hasSameContent(state, stateAt(name))) continue;
    const source = placeOf(targets, name);
    const place = source ? targets.get(source) + name.slice(source.length) : name;
    const found = stateAt(place);
    if (isFolder(state) ? !found : !hasSameContent(state, found)) lost.set(name, state);
  }
  for (const { path: name, before, after, was, by } of steps)
    if (by !== "user" && was && before && before !== after && !isStored(before)) lost.set(name, was);
  return lost;
}

/**
 * Marks the steps that a revert must not take back. A step that moved a stored file and then changed it becomes two,
 * so that the revert can tell where the content came from.
 */
export function withLastCopies(
  steps: Step[],
  lost: Map<string, FileState>,
  { baseline, authors, folders }: Scene,
): Step[] {
  const origins = new Identities(
    steps.flatMap(({ path, before, was }): [string, FileState][] => (was && isStored(before) ? [[path, was]] : [])),
  );
  const stored = new Set<string | null>([...baseline.files.values()].map(({ hash }) => hash));
  for (const { by, after } of steps) if (by === "edit" || by === "user") stored.add(after);
  for (const [first] of byPath(steps).values()) stored.add(first?.before ?? null);
  const mayHoldLost = resemblance(lost);
  const marked = steps.flatMap((step): Step | Step[] => {
    const { was, is, after, by } = step;
    if (by !== "program" || !is || !isStored(after) || after === step.before) return step;
    const origin = origins.find(is, step.path)?.[1];
    if (origin && origin.hash !== after)
      return [
        { ...step, after: origin.hash },
        { ...step, before: origin.hash, mode: undefined, newFolder: undefined },
      ];
    if (origin || stored.has(after)) return step;
    // Windows gives a file that replaces another the old one's birth time. Package managers link to files in their stores.
    const cameFromElsewhere =
      !isSameFile(is, was) &&
      is.born !== was?.born &&
      !authors.isMadeByTask(is) &&
      lstat(folders.absolute(step.path))?.nlink === 1;
    return cameFromElsewhere || mayHoldLost(step.path, is, !was) ? { ...step, mayBeLastCopy: true } : step;
  });
  return withDescendants(marked);
}

/** A last copy stays one when it is edited and then moved or copied on. */
function withDescendants(steps: Step[]): Step[] {
  const paths = new Set(steps.flatMap((step) => (step.mayBeLastCopy ? step.path : [])));
  const contents = new Set(steps.flatMap(({ path, after }) => (paths.has(path) && after) || []));
  const heirs = new Set(
    steps.filter(({ path, by, after }) => by === "program" && !paths.has(path) && contents.has(after ?? "")),
  );
  return heirs.size
    ? withDescendants(steps.map((step) => (heirs.has(step) ? { ...step, mayBeLastCopy: true } : step)))
    : steps;
}

/** A copy has the size of what it was made from, and an archive or a backup often has its name. */
function resemblance(lost: Map<string, FileState>): (name: string, state: FileState, isNew: boolean) => boolean {
  const files = [...lost].filter(([, state]) => state.size > 0);
  const sizes = new Set(files.flatMap(([name, { size }]) => [`${size}`, `${size}${path.extname(name)}`]));
  const names = new Set(files.map(([name]) => path.basename(name)));
  const isAnythingPossible = [...lost.values()].some(isFolder);
  return (name, { size }, isNew) => {
    if (!isNew) return sizes.has(`${size}${path.extname(name)}`);
    const isPacked = files.length > 0 && (ARCHIVE.test(name) || names.has(path.parse(name).name));
    return isAnythingPossible || isPacked || sizes.has(`${size}`);
  };
}

/**
 * For a task from before last copies were marked. A file that it seems to have made, and that is older than the task,
 * was moved there.
 */
export function withOlderFilesKept(changes: Change[], startedAt: number, folders: Folders): Change[] {
  const restored = new Set(changes.map(({ before }) => before));
  return changes.map((change) => {
    const born =
      change.before === null && !restored.has(change.after) && lstat(folders.absolute(change.path))?.birthtimeMs;
    return born && born < startedAt ? { ...change, mayBeLastCopy: true } : change;
  });
}
