import { t } from "../core/l10n";
import { type RevertPlan, revertNote } from "../core/views/reverts";
import { FolderLock } from "../system/checkpoints/folder-lock";
import { type Reverted, revert } from "../system/checkpoints/revert";
import { DiskWorkspace } from "../system/files/workspace";
import type { Agent } from "./agent";

/** Takes changes back, and records that in the agent's chat. Throws while a task is changing the folder. */
export function revertChanges({ services, chat }: Agent, { undid, changes }: RevertPlan): Reverted {
  const { host, snapshots } = services;
  const folders = host.folders();
  const lock = new FolderLock(host.paths.shared, folders);
  if (!lock.tryTake()) throw new Error(t("Another task is changing this folder. Wait for it to end, or stop it."));
  try {
    const unsaved = new DiskWorkspace(folders, undefined, host.buffers).unsavedPaths();
    const reverted = revert(changes, { blobs: snapshots.blobs, folders, unsaved });
    chat.add({ type: "revert", undid, ...reverted });
    chat.add({ type: "note", text: revertNote(reverted) });
    return reverted;
  } finally {
    lock.release();
  }
}
