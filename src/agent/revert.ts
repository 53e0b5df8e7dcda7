import path from "node:path";
import { t } from "../core/l10n";
import type { ChatEvent, RevertEvent } from "../core/log/events";
import { endAt } from "../core/log/queries";
import { unique } from "../core/util";
import { lastTaskPlan, pathsOf, type RevertPlan, revertNote } from "../core/views/reverts";
import { FolderLock } from "../system/checkpoints/folder-lock";
import { stillStaged } from "../system/checkpoints/git-index";
import { revertKeepingCopies } from "../system/checkpoints/kept-copies";
import { withOlderFilesKept } from "../system/checkpoints/last-copies";
import type { RevertContext } from "../system/checkpoints/restore";
import { canRevertAny } from "../system/checkpoints/revert";
import { DiskWorkspace } from "../system/files/workspace";
import type { Agent } from "./agent";
import type { Services } from "./services";

function contextOf({ host, snapshots }: Services): RevertContext {
  const folders = host.folders();
  return {
    blobs: snapshots.blobs,
    folders,
    unsaved: new DiskWorkspace(folders, undefined, host.buffers).unsavedPaths(),
  };
}

/** What Revert Last Task would take back now. */
export function nextRevert(services: Services, events: readonly ChatEvent[]): RevertPlan {
  const context = contextOf(services);
  return lastTaskPlan(events, (changes) => canRevertAny(changes, context));
}

/** Takes changes back, and records that in the agent's chat. Throws while a task is changing the folder. */
export function revertChanges(agent: Agent, { changes, ...aim }: RevertPlan): Promise<RevertEvent> {
  const { services, chat } = agent;
  return agent.keepUp(async () => {
    const context = contextOf(services);
    const lock = new FolderLock(services.host.paths.shared, context.folders);
    if (!lock.tryTake()) throw new Error(t("Another task is changing this folder. Wait for it to end, or stop it."));
    try {
      const reverted = await revertKeepingCopies(
        withOlderFilesKept(changes, context.folders),
        context,
        path.join(services.snapshots.folder, "replaced"),
      );
      const staged = await stillStaged(pathsOf(reverted.changes), context.folders);
      const ends = aim.paths ? [] : aim.undid.flatMap((index) => endAt(chat.events, index) ?? []);
      const changedIgnored = unique(ends.flatMap(({ report }) => report.unchecked.changedIgnored ?? []));
      const event: RevertEvent = { type: "revert", ...aim, ...reverted, staged, changedIgnored };
      chat.add(event);
      chat.add({ type: "note", text: revertNote(event) });
      return event;
    } finally {
      lock.release();
    }
  });
}
