/** Which recorded changes each kind of revert takes back. */
import type { Change, ChatEvent, RevertEvent } from "../events";

function changesAt(events: readonly ChatEvent[], index: number): Change[] {
  const event = events[index];
  return event?.type === "end" || event?.type === "revert" ? event.changes : [];
}

/** The positions of the events whose changes stand: those that no standing revert has wholly taken back. */
function standing(events: readonly ChatEvent[]): number[] {
  const undone = new Set<number>();
  const positions: number[] = [];
  for (let index = events.length - 1; index >= 0; index--) {
    const event = events[index];
    if (undone.has(index)) continue;
    if (event?.type === "revert" && !event.left.length) for (const target of event.undid) undone.add(target);
    if (changesAt(events, index).length) positions.unshift(index);
  }
  return positions;
}

export interface RevertPlan {
  undid: number[];
  changes: Change[];
}

export function planFor(events: readonly ChatEvent[], undid: number[]): RevertPlan {
  return { undid, changes: undid.flatMap((index) => changesAt(events, index)) };
}

/** The latest task that changed anything and has not been reverted. */
export function lastTaskPlan(events: readonly ChatEvent[]): RevertPlan {
  return planFor(
    events,
    standing(events)
      .filter((index) => events[index]?.type === "end")
      .slice(-1),
  );
}

/** Everything since `position`, earlier reverts included, so that each step finds the file as it left it. */
export function planBackTo(events: readonly ChatEvent[], position: number): RevertPlan {
  return planFor(
    events,
    [...events.keys()].filter((index) => index > position && changesAt(events, index).length),
  );
}

export function revertNote({ changes, merged, left }: Pick<RevertEvent, "changes" | "merged" | "left">): string {
  const list = (paths: string[]): string =>
    paths.slice(0, 30).join(", ") + (paths.length > 30 ? ` and ${paths.length - 30} more` : "");
  return [
    `The user reverted earlier changes. Restored: ${list(changes.map(({ path }) => path)) || "nothing"}.`,
    merged.length && `Merged with later work: ${list(merged)}.`,
    left.length && `Not restored: ${list(left.map(({ path }) => path))}.`,
    "Read a file again before you rely on it.",
  ]
    .filter(Boolean)
    .join(" ");
}
