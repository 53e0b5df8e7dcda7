/** Finds the files that look new, and yet may be all that is left of something that no snapshot holds. */
import fs from "node:fs";
import type { Change } from "../../core/log/changes";
import { isDependency } from "../../core/paths/dependencies";
import { quietly } from "../files/disk";
import type { Folders } from "../files/folders";
import { type FileState, hasSameContent, isFolder, isSameFile, isStored, lstat } from "./file-state";
import { GENERATED } from "./ignored";
import { Identities, type Move } from "./moves";
import { placeOf } from "./paths";
import type { Scene } from "./scene";
import type { Step } from "./steps";
import { byPath } from "./take-back";

/** A file or a crowded folder that no snapshot held, and whose content was not found elsewhere. */
export interface Loss {
  path: string;
  was: FileState;
  /** It was deleted or replaced, and not just written to. */
  isGone: boolean;
}

export function lossesIn({ ignored, kept, crowded, stateAt, folders }: Scene, steps: Step[], moves: Move[]): Loss[] {
  const targets = new Map(moves.map((move) => [move.movedFrom, move.path]));
  const losses: Loss[] = [];
  for (const [name, was] of ignored.before) {
    const source = placeOf(targets, name);
    const place = source ? targets.get(source) + name.slice(source.length) : name;
    if (isFolder(was)) {
      const has = (): number => quietly(() => fs.readdirSync(folders.absolute(place)).length) ?? 0;
      if (crowded.has(name) && has() < (crowded.get(name) ?? 0)) losses.push({ path: name, was, isGone: true });
    } else if (!kept.has(name) && ![name, place].some((each) => hasSameContent(was, stateAt(each))))
      losses.push({ path: name, was, isGone: !isSameFile(was, stateAt(place)) });
  }
  for (const { path: name, before, after, was, is, by } of steps)
    if (by !== "user" && was && before && before !== after && !isStored(before))
      losses.push({ path: name, was, isGone: !isSameFile(was, is) });
  return losses;
}

/**
 * Marks the steps that a revert must not take back. A step that moved a stored file and then changed it becomes two,
 * so that the revert can tell where the content came from.
 */
export function withLastCopies(steps: Step[], losses: Loss[], { baseline, authors, folders }: Scene): Step[] {
  const origins = new Identities(
    steps.flatMap(({ path, before, was }): [string, FileState][] => (was && isStored(before) ? [[path, was]] : [])),
  );
  const stored = new Set<string | null>([...baseline.files.values()].map(({ hash }) => hash));
  for (const { by, after } of steps) if (by === "edit" || by === "user") stored.add(after);
  for (const [first] of byPath(steps).values()) stored.add(first?.before ?? null);
  const valued = losses.filter(
    ({ path, was }) => (isFolder(was) || was.size > 0) && !GENERATED.test(path) && !isDependency(`${path}/`),
  );
  const gone = valued.filter(({ isGone }) => isGone);
  const lostSizes = new Set(valued.map(({ was }) => was.size));
  const goneSizes = new Set(gone.map(({ was }) => was.size));
  // What was deleted may live on in any new file: converted, packed or split. Elsewhere, only an exact copy is suspected.
  const mayHoldLost = ({ size }: FileState, isNew: boolean): boolean =>
    isNew ? (gone.length > 0 && size > 0) || lostSizes.has(size) : goneSizes.has(size);
  // Someone else has put a new file where one stood. A revert leaves theirs, so the old content has no way back there.
  const displaced = new Set(
    steps.flatMap(({ by, before, was, is }) =>
      by === "other" && was?.size && is && !isSameFile(was, is) ? before : [],
    ),
  );
  const marked = steps.flatMap((step): Step | Step[] => {
    const { was, is, after, by } = step;
    // A model that copies a file writes it out again.
    if (by === "edit" && step.before === null && lostSizes.has(lstat(folders.absolute(step.path))?.size ?? 0))
      return { ...step, mayBeLastCopy: true };
    if (by !== "program" || !is || !isStored(after) || after === step.before) return step;
    const origin = origins.find(is, step.path)?.[1];
    if (displaced.has(origin?.hash ?? after)) return { ...step, mayBeLastCopy: true };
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
    return cameFromElsewhere || mayHoldLost(is, !was) ? { ...step, mayBeLastCopy: true } : step;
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

/** A file that a task seems to have made, and that is older than the task, was moved there. */
export function withOlderFilesKept(changes: Change[], folders: Folders): Change[] {
  const restored = new Set(changes.map(({ before }) => before));
  return changes.map((change) => {
    const { path, after, newUnlessBefore } = change;
    if (!newUnlessBefore || restored.has(after)) return change;
    const born = lstat(folders.absolute(path))?.birthtimeMs;
    return born && born < newUnlessBefore ? { ...change, mayBeLastCopy: true } : change;
  });
}
