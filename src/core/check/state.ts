/** What the log says of the check: its runs, and the verdict that follows from them. */
import { currentWork, intentOf } from "../context/intent";
import { type ChatEvent, type CheckEvent, editsOf, type NewEvent, ofType, type Report } from "../events";

export const isConclusive = ({ outcome }: CheckEvent): boolean => outcome === "passed" || outcome === "failed";

/** The latest run that passed or failed. */
export function latestRun(events: readonly ChatEvent[]): CheckEvent | undefined {
  return ofType(events, "check").findLast(isConclusive);
}

export function eventsAfter(events: readonly ChatEvent[], event: NewEvent | undefined): ChatEvent[] {
  return events.slice((events as readonly unknown[]).lastIndexOf(event) + 1);
}

export function editedIn(events: readonly ChatEvent[]): string[] {
  return ofType(events, "result")
    .flatMap(editsOf)
    .map(({ path }) => path);
}

/**
 * A check that failed stays failed until it passes. One that passed counts only if `confirmed` says that it still
 * describes the files.
 */
export function verdictOf(events: readonly ChatEvent[], confirmed = false): Report["task"] {
  const run = latestRun(currentWork(events));
  if (run?.outcome === "failed") return "failed";
  const provesNothing = run?.isBaseline && !intentOf(events).aboutFailingTests;
  return run && confirmed && !provesNothing ? "verified" : "unverified";
}
