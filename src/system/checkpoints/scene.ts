/** All that is known of the workspace before and after a task's programs, ignored files included. */
import { unique } from "../../core/util";
import type { Folders } from "../files/folders";
import type { Authors } from "./authors";
import { type FileState, isStored, lstat, stateOf } from "./file-state";
import { listIgnored } from "./ignored";
import type { TaskRecord } from "./journal";
import type { Snapshot } from "./snapshots";
import { type Step, unseenIn } from "./steps";

interface Known {
  folders: Folders;
  authors: Authors;
  baseline: Snapshot;
  now: Snapshot;
  steps: Map<string, Step[]>;
}

export interface Scene extends Known {
  /** The ignored files and folders, before the first program and now. */
  ignored: Record<"before" | "now", Map<string, FileState>>;
  /** The ignored folders whose files were not listed, each with the number of entries that it had. */
  crowded: Map<string, number>;
  /** The ignored files whose content is stored. */
  kept: Set<string>;
  /** Whether a file's steps tell all that happened to it. */
  isTracked(path: string): boolean;
  stateAt(path: string): FileState | null;
}

/** An ignored file has steps of its own from its first edit or save on. So "now", for such a file, is the moment before that. */
export async function sceneOf({ entries }: TaskRecord, known: Known, signal?: AbortSignal): Promise<Scene> {
  const { folders, baseline, now, steps } = known;
  const listedAt = entries.findIndex(({ type }) => type === "ignored");
  const listing = entries.find((entry) => entry.type === "ignored");
  const present = await listIgnored(unique([...baseline.ignored, ...now.ignored]), folders, signal);
  const ignored = { before: new Map(listing?.states), now: new Map(present.states) };
  const wasUnseen = unseenIn(baseline);
  const firstSeen = new Map<string, FileState | null>();
  const tracked = new Set<string>();
  const kept = new Set(
    entries.flatMap((entry) => (entry.type === "kept" && isStored(entry.found?.hash) ? entry.path : [])),
  );
  for (const [index, entry] of entries.entries()) {
    // A kept file stays in the listing, by which a move to another ignored name is followed.
    if (entry.type === "kept") continue;
    if (!("found" in entry) || !wasUnseen(entry.path) || firstSeen.has(entry.path) || tracked.has(entry.path)) continue;
    const { path, found } = entry;
    if (index < listedAt) {
      tracked.add(path);
      ignored.before.delete(path);
    } else firstSeen.set(path, found);
    if (index > listedAt && found) ignored.now.set(path, found);
    else ignored.now.delete(path);
  }
  return {
    ...known,
    ignored,
    kept,
    crowded: new Map(listing?.crowded),
    isTracked: (path) => baseline.files.has(path) || (steps.has(path) && !firstSeen.has(path)),
    stateAt(path) {
      if (firstSeen.has(path)) return firstSeen.get(path) ?? null;
      const stat = lstat(folders.absolute(path));
      return stat ? stateOf(stat) : null;
    },
  };
}
