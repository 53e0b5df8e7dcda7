/** Which recorded changes each kind of revert takes back. */

import { t } from "../l10n";
import type { Change } from "../log/changes";
import type { ChatEvent, RevertEvent } from "../log/events";
import { endAt } from "../log/queries";
import { isUnder, unique } from "../util";
import { movePartners } from "./move-partners";

/** A file that has failed this often waits until the earlier tasks have been reverted. */
const MAX_TRIES = 2;
const MAX_NAMED = 30;

export interface RevertPlan extends Pick<RevertEvent, "undid" | "paths"> {
  changes: Change[];
}

function changesAt(events: readonly ChatEvent[], index: number): Change[] {
  const event = events[index];
  return event?.type === "revert" ? event.changes : (endAt(events, index)?.changes ?? []);
}

export function pathsOf(changes: readonly Change[]): string[] {
  return unique(changes.flatMap(({ path, movedFrom }) => (movedFrom ? [path, movedFrom] : path)));
}

/** What the reverts so far have made of one event's change to a file. */
export interface Fate {
  isReverted(index: number, path: string): boolean;
  /** The reverts that have been tried on it, and have not been undone. */
  tries(index: number, path: string): number;
}

/** `first` is the position of `events[0]`. */
export function fateOf(events: readonly ChatEvent[], first = 0): Fate {
  type Attempt = { index: number; left: Set<string>; only?: Set<string>; others: Map<string, string> };
  const attempts = new Map<number, Attempt[]>();
  for (const [offset, event] of events.entries()) {
    if (event.type !== "revert") continue;
    const attempt: Attempt = {
      index: first + offset,
      left: new Set(event.left.map(({ path }) => path)),
      only: event.paths && new Set(event.paths),
      // A revert records a move under the name that it moved the file back to.
      others: new Map(event.changes.flatMap(({ path, movedFrom }) => (movedFrom ? [[movedFrom, path]] : []))),
    };
    for (const target of event.undid) attempts.set(target, [...(attempts.get(target) ?? []), attempt]);
  }
  const standing = (index: number, path: string): Attempt[] =>
    (attempts.get(index) ?? []).filter(
      (each) => (each.only?.has(path) ?? true) && !isReverted(each.index, each.others.get(path) ?? path),
    );
  const isReverted = (index: number, path: string): boolean =>
    standing(index, path).some(({ left }) => !left.has(path));
  return { isReverted, tries: (index, path) => standing(index, path).length };
}

/** What is still to be taken back of the task that ended at `index`. */
export function taskPlan(events: readonly ChatEvent[], index: number, fate = fateOf(events)): RevertPlan {
  return { undid: [index], changes: changesAt(events, index).filter(({ path }) => !fate.isReverted(index, path)) };
}

/**
 * One file of a task, with the other end of its move: alone, it would take the only copy with it, or leave two.
 * A moved folder comes with what was done inside it.
 */
export function filePlan(events: readonly ChatEvent[], index: number, path: string): RevertPlan {
  const { undid, changes } = taskPlan(events, index);
  const partners = movePartners(changes);
  const isMoved = changes.some((change) => change.path === path && change.movedFrom);
  const paths = new Set([
    path,
    ...changes.flatMap((change) => (isMoved && isUnder(change.path, path) ? change.path : [])),
  ]);
  for (const each of paths) for (const partner of partners.get(each) ?? []) paths.add(partner);
  return { undid, paths: [...paths], changes: changes.filter((change) => paths.has(change.path)) };
}

/**
 * The latest task with anything left to take back. What a revert has failed at counts only if `canRetry` says that it
 * would work now, so that it never bars the way to earlier tasks.
 */
export function lastTaskPlan(events: readonly ChatEvent[], canRetry: (changes: Change[]) => boolean): RevertPlan {
  const fate = fateOf(events);
  for (const mostTries of [MAX_TRIES, Number.POSITIVE_INFINITY]) {
    for (let index = events.length - 1; index >= 0; index--) {
      if (events[index]?.type !== "end") continue;
      const plan = taskPlan(events, index, fate);
      const tried = (most: number): Change[] => plan.changes.filter(({ path }) => fate.tries(index, path) < most);
      if (tried(1).length || canRetry(tried(mostTries))) return plan;
    }
  }
  return { undid: [], changes: [] };
}

/** Everything since `position`, earlier reverts included, so that each step finds the file as it left it. */
export function planBackTo(events: readonly ChatEvent[], position: number): RevertPlan {
  const undid = [...events.keys()].filter((index) => index > position && changesAt(events, index).length);
  return { undid, changes: undid.flatMap((index) => changesAt(events, index)) };
}

/**
 * The last revert that changed anything and has not been undone, with the earlier tries at the same thing. When all
 * have been undone, it is the last undo that is taken back.
 */
export function undoPlan(events: readonly ChatEvent[]): RevertPlan {
  const fate = fateOf(events);
  const all = [...events.entries()].flatMap(([index, event]) =>
    event.type === "revert" && event.changes.length ? { index, ...event } : [],
  );
  const standing = all.filter(
    ({ index, undid, changes }) =>
      undid.some((target) => events[target]?.type === "end") && changes.some(({ path }) => !fate.tries(index, path)),
  );
  const reverts = standing.length ? standing : all.slice(-1);
  const aimOf = (revert?: RevertEvent): string => String([revert?.undid, revert?.paths]);
  const aim = aimOf(reverts.at(-1));
  const undid = reverts.slice(reverts.findLastIndex((each) => aimOf(each) !== aim) + 1).map(({ index }) => index);
  return { undid, changes: undid.flatMap((index) => changesAt(events, index)) };
}

type Outcome = Pick<RevertEvent, "changes" | "merged" | "left" | "copies" | "staged" | "changedIgnored">;

/** For the model. */
export function revertNote({ changes, merged, left, staged, changedIgnored }: Outcome): string {
  const list = (paths: string[]): string =>
    paths.slice(0, MAX_NAMED).join(", ") + (paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : "");
  return [
    `The user reverted earlier changes. Restored: ${list(pathsOf(changes)) || "nothing"}.`,
    merged.length && `Merged with later work: ${list(merged)}.`,
    left.length && `Not restored: ${list(left.map(({ path }) => path))}.`,
    changedIgnored?.length && `Ignored, so still as the task left them: ${list(changedIgnored)}.`,
    staged?.length && `git's index still has changes staged for ${list(staged)}.`,
    "Read a file again before you rely on it.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** For the user: all that a revert did other than restore a file. */
export function revertRemarks({ merged, left, copies, staged = [], changedIgnored = [] }: Outcome): string[] {
  const some = (lines: string[]): string[] =>
    lines.length > MAX_NAMED ? [...lines.slice(0, MAX_NAMED), t("… and {0} more", lines.length - MAX_NAMED)] : lines;
  return [
    ...some(merged.map((path) => t("{0} was merged with later work.", path))),
    ...some(left.map(({ path, reason }) => t("{0} was left alone. {1}", path, reason))),
    ...(copies
      ? [
          t(
            "These changed while a command ran, perhaps by your own save: {0}. What they held is kept in {1}",
            some(copies.paths).join(", "),
            copies.folder,
          ),
        ]
      : []),
    ...(changedIgnored.length
      ? [`${t("Changed, but ignored, so Revert cannot restore:")} ${some(changedIgnored).join(", ")}`]
      : []),
    ...(staged.length
      ? [
          t(
            "git's index still holds what was reverted: {0}. Run git restore --staged on them.",
            some(staged).join(", "),
          ),
        ]
      : []),
  ];
}
