/** Works out what a file would hold without some of its changes. Nothing here touches the workspace. */
import type { Change } from "../../core/log/changes";
import { merge } from "../../core/text/hunks";
import type { Blobs } from "./blobs";

export function byPath<Each extends Change>(changes: readonly Each[]): Map<string, Each[]> {
  const groups = new Map<string, Each[]>();
  for (const change of changes) {
    if (!groups.has(change.path)) groups.set(change.path, []);
    groups.get(change.path)?.push(change);
  }
  return groups;
}

/** `changes` are oldest first. Undefined where later work collides with them. */
export function takenBack(
  found: string | null,
  changes: readonly Change[],
  blobs: Blobs,
): { hash: string | null; isMerged: boolean } | undefined {
  // It may have been put back already: by hand, or by a revert that a crash cut short.
  if (found === changes[0]?.before && changes.every((each, n) => !n || each.before === changes[n - 1]?.after))
    return { hash: found, isMerged: false };
  let [hash, isMerged] = [found, false];
  for (const { before, after } of changes.toReversed()) {
    if (hash === after || hash === before) hash = before;
    else if (before !== after) {
      const bytes = mergeBytes([after, before, hash].map((each) => (each ? blobs.get(each) : undefined)));
      if (!bytes) return undefined;
      [hash, isMerged] = [blobs.put(bytes), true];
    }
  }
  return { hash, isMerged };
}

/** Line by line on the bytes themselves, so no encoding is involved. Binary and UTF-16 files are not merged. */
function mergeBytes([base, ours, theirs]: (Buffer | undefined)[]): Buffer | undefined {
  if (!base || !ours || !theirs || [base, ours, theirs].some((bytes) => bytes.includes(0))) return undefined;
  const text = merge(base.toString("latin1"), ours.toString("latin1"), theirs.toString("latin1"));
  return text === undefined ? undefined : Buffer.from(text, "latin1");
}
