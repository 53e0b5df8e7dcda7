/** Takes changes back. Later work is merged or left alone, and the last copy of a content is never removed. */

import { t } from "../../core/l10n";
import type { Change } from "../../core/log/changes";
import type { RevertEvent } from "../../core/log/events";
import { messageOf, unique } from "../../core/util";
import { codeOf } from "../files/disk";
import { Pace } from "../pace";
import { lstat } from "./file-state";
import { canMoveBack, moveBack, prepare, type RevertContext, restore } from "./restore";
import { byPath } from "./take-back";

export type Reverted = Pick<RevertEvent, "changes" | "merged" | "left">;

/** `changes` are oldest first. */
export function revert(changes: readonly Change[], context: RevertContext): Promise<Reverted> {
  return new Revert(context).run(changes);
}

/** Whether a revert would now take back any of these, as far as can be told without writing. */
export function canRevertAny(changes: readonly Change[], context: RevertContext): boolean {
  const possible: Change[][] = [];
  const missing = new Set<string | null>();
  for (const [path, own] of byPath(changes)) {
    const from = own.at(-1)?.movedFrom;
    try {
      const restoration = from ? undefined : prepare(path, own, context);
      if (from ? canMoveBack(path, from, context) : restoration?.wanted !== restoration?.found) possible.push(own);
    } catch {
      for (const { before } of own) missing.add(before);
    }
  }
  return possible.some((own) => !own.some(({ after }) => after && missing.has(after)));
}

/** One file's share of a revert, or one move. */
interface Job {
  path: string;
  changes: Change[];
  /** Why it has failed. */
  reason?: string;
  made?: Change;
  isMerged?: boolean;
}

class Revert {
  private readonly pace = new Pace();
  private readonly made: Job[] = [];
  /** The contents that should have come back and have not, each with the file that held it. */
  private readonly missing = new Map<string, string>();

  constructor(private readonly context: RevertContext) {}

  async run(changes: readonly Change[]): Promise<Reverted> {
    const failed: Job[] = [];
    for (const stage of stagesOf(changes).toReversed()) {
      let waiting = this.inSafeOrder(stage);
      // One job may have been in another's way, as a file is that stands where a folder must come back.
      for (let count = Number.POSITIVE_INFINITY; waiting.length && waiting.length < count; ) {
        count = waiting.length;
        for (const job of waiting) {
          if (this.pace.isRestDue) await this.pace.rest();
          this.attempt(job);
        }
        waiting = waiting.filter(({ reason }) => reason);
      }
      for (const job of waiting) failed.push(job);
    }
    this.bringBackLastCopies(failed);
    const done = this.made.filter(({ reason }) => !reason);
    // A file's first failure is the cause of its others.
    const reasons = new Map<string, string>();
    for (const { path, reason = "" } of failed) if (!reasons.has(path)) reasons.set(path, reason);
    return {
      changes: done.flatMap(({ made }) => made ?? []),
      merged: unique(done.filter(({ isMerged }) => isMerged).map(({ path }) => path)),
      left: [...reasons].map(([path, reason]) => ({ path, reason })),
    };
  }

  /** What brings a file back goes first, and what removes one last, so that a crash leaves two copies and not none. */
  private inSafeOrder(jobs: Job[]): Job[] {
    const rank = ({ path, changes: [first] }: Job): number =>
      first?.before === null ? 2 : lstat(this.context.folders.absolute(path)) ? 1 : 0;
    return jobs
      .map((job) => ({ job, rank: rank(job) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ job }) => job);
  }

  private attempt(job: Job): void {
    const { path, changes } = job;
    const [first] = changes;
    try {
      if (first?.movedFrom) job.made = moveBack(first, first.movedFrom, this.context);
      else {
        const restoration = prepare(path, changes, this.context);
        const owner = restoration.found === restoration.wanted ? undefined : this.ownerOf(job);
        // Only by making way can this let its owner come back. If that fails, it is put back below.
        if (owner && !isInTheWay(path, owner)) throw new Error(onlyCopyOf(owner));
        job.made = restore(restoration, this.context);
        job.isMerged = restoration.isMerged;
      }
      job.reason = undefined;
      for (const { before } of changes) if (before && this.missing.get(before) === path) this.missing.delete(before);
      if (job.made) this.made.push(job);
    } catch (error) {
      job.reason = codeOf(error) === "ENOSPC" ? t("The disk is full.") : messageOf(error);
      for (const { before } of changes) if (before && before !== changes.at(-1)?.after) this.missing.set(before, path);
    }
  }

  /** The file that could not be restored, and whose content this one holds or grew from. */
  private ownerOf({ path, changes }: Job): string | undefined {
    return changes.map(({ after }) => this.missing.get(after ?? "")).find((owner) => owner && owner !== path);
  }

  /** For a copy that was removed before its owner turned out to fail. */
  private bringBackLastCopies(failed: Job[]): void {
    for (const job of this.made.toReversed()) {
      const owner = this.ownerOf(job);
      if (!owner || !job.made) continue;
      try {
        restore(prepare(job.path, [job.made], this.context), this.context);
        job.reason = onlyCopyOf(owner);
        failed.push(job);
        if (job.made.after) this.missing.set(job.made.after, job.path);
      } catch {
        // The content is still stored, the owner is named, and undoing the revert brings it back.
      }
    }
  }
}

/** Oldest first. A move parts the changes before it from those after it, which know the file by another name. */
function stagesOf(changes: readonly Change[]): Job[][] {
  const runs: Change[][] = [];
  for (const [index, change] of changes.entries()) {
    if (!index || !change.movedFrom !== !changes[index - 1]?.movedFrom) runs.push([]);
    runs.at(-1)?.push(change);
  }
  return runs.map((run) =>
    run[0]?.movedFrom
      ? run.toReversed().map((move) => ({ path: move.path, changes: [move] }))
      : [...byPath(run)].map(([path, own]) => ({ path, changes: own })),
  );
}

const isInTheWay = (a: string, b: string): boolean => a.startsWith(`${b}/`) || b.startsWith(`${a}/`);
const onlyCopyOf = (owner: string): string => t("It holds what was in {0}, which could not be restored.", owner);
