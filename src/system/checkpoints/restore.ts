/** The single operations of a revert. Each is whole or has not happened, and throws with the reason. */
import fs from "node:fs";
import path from "node:path";
import { t } from "../../core/l10n";
import type { Change } from "../../core/log/changes";
import { parentOf } from "../../core/paths/names";
import { isUnder, messageOf } from "../../core/util";
import { renamePatiently, sha256 } from "../files/disk";
import type { Folders } from "../files/folders";
import { linkWhole, writeWhole } from "../files/whole-write";
import type { Blobs } from "./blobs";
import { contentOf, isStored, lstat, MAX_FILE_BYTES, stateOf } from "./file-state";
import { ancestorsOf } from "./paths";
import { takenBack } from "./take-back";

const MAX_GROWN_BYTES = 1024 ** 3;

export interface RevertContext {
  blobs: Blobs;
  folders: Folders;
  /** Files with unsaved typing. */
  unsaved: readonly string[];
}

/** What one file holds, and is to hold. Both contents are stored, so that the revert can be undone in turn. */
export interface Restoration {
  path: string;
  found: string | null;
  wanted: string | null;
  isMerged: boolean;
  stat?: fs.Stats;
  mode?: number;
  becameHardLink?: boolean;
  /** The topmost folder that goes with the file, if it is then empty. */
  madeFolder?: string;
}

/** `changes` are one file's, oldest first. It changes nothing in the workspace. */
export function prepare(name: string, changes: Change[], context: RevertContext): Restoration {
  const { blobs, folders } = context;
  checkReachable(name, context);
  const file = folders.absolute(name);
  const stat = lstat(file);
  const [first] = changes;
  // Whatever stands where the task's file came and went is not that file.
  if (stat?.isDirectory() && first?.before === null) return { path: name, found: null, wanted: null, isMerged: false };
  if (stat && !stat.isFile() && !stat.isSymbolicLink()) throw new Error(t("It is no longer a file."));
  if (stat && changes.some(({ mayBeLastCopy }) => mayBeLastCopy))
    throw new Error(t("It may be the only copy of something that no snapshot holds."));
  const isLarge = stat !== undefined && stat.size > MAX_FILE_BYTES;
  // A file that the task grew past the limit is stored now, so that putting the small one back loses nothing.
  const hasGrown = isLarge && isStored(first?.before) && changes.at(-1)?.after === stateOf(stat).hash;
  if (isLarge && !(hasGrown && stat.size <= MAX_GROWN_BYTES)) throw notKept();

  const found = stat ? blobs.put(contentOf(file, stat)) : null;
  const result = takenBack(hasGrown ? stateOf(stat).hash : found, changes, blobs);
  const needed = result ? [result.hash] : changes.flatMap(({ before, after }) => [before, after]);
  if (needed.some((hash) => hash && blobs.touch(hash) === undefined)) throw notKept();
  if (!result) throw new Error(t("It was changed again later, in a way that cannot be merged."));
  const mode = changes.find((change) => change.mode !== undefined)?.mode ?? stat?.mode;
  return {
    path: name,
    found,
    wanted: result.hash,
    isMerged: result.isMerged,
    stat,
    mode,
    madeFolder: first?.newFolder,
    becameHardLink: changes.some((change) => change.becameHardLink),
  };
}

/** Returns the change that it made, if it made one. */
export function restore(restoration: Restoration, { blobs, folders }: RevertContext): Change | undefined {
  const { path: name, found, wanted, stat, mode, madeFolder } = restoration;
  if (wanted === found && (!wanted || mode === stat?.mode)) return undefined;
  const file = folders.absolute(name);
  const newFolder = missingFolder(name, folders);
  if (wanted) {
    const bytes = blobs.get(wanted);
    if (!bytes) throw notKept();
    if (((mode ?? 0) & fs.constants.S_IFMT) === fs.constants.S_IFLNK) linkWhole(file, bytes);
    else writeWhole(file, bytes, { mode, breaksLinks: restoration.becameHardLink });
  } else {
    fs.unlinkSync(file);
    removeEmptyFolders(name, madeFolder, folders);
  }
  const now = lstat(file);
  if ((now ? sha256(contentOf(file, now)) : null) !== wanted) throw new Error(t("Its hash is wrong after restoring."));
  return {
    path: name,
    before: found,
    after: wanted,
    mode: now?.mode === stat?.mode ? undefined : stat?.mode,
    newFolder,
  };
}

/** False if it is back already. */
export function canMoveBack(name: string, from: string, context: RevertContext): boolean {
  for (const each of [name, from]) checkReachable(each, context);
  const [isHere, isThere] = [name, from].map((each) => lstat(context.folders.absolute(each)) !== undefined);
  if (isHere && isThere) throw new Error(t("It was moved here from {0}, where something else now is.", from));
  if (!isHere && !isThere) throw new Error(t("It was moved here from {0}, and is no longer here.", from));
  return Boolean(isHere);
}

export function moveBack(
  { path: name, after, newFolder: madeFolder }: Change,
  from: string,
  context: RevertContext,
): Change | undefined {
  if (!canMoveBack(name, from, context)) return undefined;
  const { folders } = context;
  const newFolder = missingFolder(from, folders);
  try {
    fs.mkdirSync(path.dirname(folders.absolute(from)), { recursive: true });
    renamePatiently(folders.absolute(name), folders.absolute(from));
  } catch (error) {
    throw new Error(t("It was moved here from {0}, and could not be moved back: {1}", from, messageOf(error)));
  }
  removeEmptyFolders(name, madeFolder, folders);
  return { path: from, before: null, after, movedFrom: name, newFolder };
}

function checkReachable(name: string, { folders, unsaved }: RevertContext): void {
  if (unsaved.some((each) => isUnder(each, name))) throw new Error(t("It has unsaved changes."));
  if (folders.tryResolve(parentOf(name))?.path !== parentOf(name)) throw new Error(t("Its folder has become a link."));
}

const notKept = (): Error => new Error(t("It was too large to keep, or its snapshot is gone."));

function missingFolder(name: string, folders: Folders): string | undefined {
  return ancestorsOf(name).find((folder) => !lstat(folders.absolute(folder)));
}

function removeEmptyFolders(name: string, topmost: string | undefined, folders: Folders): void {
  try {
    for (const folder of ancestorsOf(name).toReversed())
      if (topmost && isUnder(folder, topmost)) fs.rmdirSync(folders.absolute(folder));
  } catch {
    // It is not empty. Asking first would list it again for each file.
  }
}
