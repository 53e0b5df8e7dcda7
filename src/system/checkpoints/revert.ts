/** Takes changes back. Whatever happened to a file since is merged or left alone, never overwritten. */
import fs from "node:fs";
import path from "node:path";
import type { Change, RevertEvent } from "../../core/events";
import { t } from "../../core/l10n";
import { merge } from "../../core/text/hunks";
import { parentOf } from "../../core/tools/files";
import { messageOf, unique } from "../../core/util";
import { sha256 } from "../files/disk";
import type { Folders } from "../files/folders";
import type { Blobs } from "./blobs";
import { ancestorsOf } from "./checkpoint";
import { contentOf, lstat, MOST_FILE_BYTES } from "./snapshots";

export type Reverted = Pick<RevertEvent, "changes" | "merged" | "left">;

interface RevertContext {
  blobs: Blobs;
  folders: Folders;
  /** Files with unsaved typing. */
  unsaved: readonly string[];
}

/** `changes` are oldest first. What the files held before the revert is stored, so that it can be undone in turn. */
export function revert(changes: readonly Change[], context: RevertContext): Reverted {
  const result: Reverted = { changes: [], merged: [], left: [] };
  const byPath = new Map<string, Change[]>();
  for (const change of changes) byPath.set(change.path, [change, ...(byPath.get(change.path) ?? [])]);
  // Created files go first: one may stand where a deleted folder has to come back.
  const paths = unique([
    ...changes.filter((change) => change.before === null).map((change) => change.path),
    ...byPath.keys(),
  ]);
  for (const name of paths) {
    try {
      const { change, merged } = revertFile(name, byPath.get(name) ?? [], context);
      if (change.before !== change.after || change.mode !== undefined) result.changes.push(change);
      if (merged) result.merged.push(name);
    } catch (error) {
      result.left.push({ path: name, reason: messageOf(error) });
    }
  }
  return result;
}

function revertFile(
  name: string,
  newestFirst: Change[],
  { blobs, folders, unsaved }: RevertContext,
): { change: Change; merged: boolean } {
  if (unsaved.includes(name)) throw new Error(t("It has unsaved changes."));
  if (folders.resolve(parentOf(name)).path !== parentOf(name)) throw new Error(t("Its folder has become a link."));
  const file = folders.absolute(name);
  const stat = lstat(file);
  if (stat && !stat.isFile() && !stat.isSymbolicLink()) throw new Error(t("It is no longer a file."));
  if (stat && stat.size > MOST_FILE_BYTES) throw new Error(t("It was too large to keep, or its snapshot is gone."));
  const stored = (hash: string): Buffer => {
    const bytes = blobs.get(hash);
    if (!bytes) throw new Error(t("It was too large to keep, or its snapshot is gone."));
    return bytes;
  };

  const found = stat ? blobs.put(contentOf(file, stat)) : null;
  let [wanted, merged] = [found, false];
  for (const { before, after } of newestFirst) {
    if (wanted === after || wanted === before) wanted = before;
    else {
      const bytes = before && after && wanted ? mergeBytes(stored(after), stored(before), stored(wanted)) : undefined;
      if (!bytes) throw new Error(t("It was changed again later, in a way that cannot be merged."));
      [wanted, merged] = [blobs.put(bytes), true];
    }
  }

  const mode = newestFirst.findLast((change) => change.mode !== undefined)?.mode ?? stat?.mode;
  const madeFolder = newestFirst.at(-1)?.newFolder;
  const newFolder = ancestorsOf(name).find((folder) => !lstat(folders.absolute(folder)));
  if (wanted && (wanted !== found || mode !== stat?.mode)) restore(file, stored(wanted), mode, stat);
  else if (found && !wanted) remove(file, madeFolder && folders.absolute(madeFolder));
  const now = lstat(file);
  if ((now ? sha256(contentOf(file, now)) : null) !== wanted) throw new Error(t("Its hash is wrong after restoring."));
  const formerMode = now?.mode === stat?.mode ? undefined : stat?.mode;
  return { change: { path: name, before: found, after: wanted, mode: formerMode, newFolder }, merged };
}

/** Line by line on the bytes themselves, so no encoding is involved. Binary and UTF-16 files are not merged. */
function mergeBytes(base: Buffer, ours: Buffer, theirs: Buffer): Buffer | undefined {
  if ([base, ours, theirs].some((bytes) => bytes.includes(0))) return undefined;
  const text = merge(base.toString("latin1"), ours.toString("latin1"), theirs.toString("latin1"));
  return text === undefined ? undefined : Buffer.from(text, "latin1");
}

function restore(file: string, bytes: Buffer, mode: number | undefined, present: fs.Stats | undefined): void {
  const isLink = ((mode ?? 0) & fs.constants.S_IFMT) === fs.constants.S_IFLNK;
  if (present && (isLink || present.isSymbolicLink())) fs.unlinkSync(file);
  else if (present && !(present.mode & 0o200)) fs.chmodSync(file, present.mode | 0o200);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  if (isLink) fs.symlinkSync(bytes, file);
  else fs.writeFileSync(file, bytes);
  if (!isLink && mode !== undefined) fs.chmodSync(file, mode & 0o7777);
}

/** With the folders that were made for it, if they are now empty. */
function remove(file: string, newFolder: string | undefined): void {
  fs.unlinkSync(file);
  for (let folder = path.dirname(file); newFolder && folder.startsWith(newFolder); folder = path.dirname(folder)) {
    if (fs.readdirSync(folder).length) return;
    fs.rmdirSync(folder);
  }
}
