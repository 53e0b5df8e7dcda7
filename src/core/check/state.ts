/** What the log says of the checks' runs. */
import type { ChatEvent, CheckEvent, NewEvent } from "../log/events";
import { editsOf, ofType } from "../log/queries";
import { type Command, isSameCommand } from "./commands";

export const isConclusive = ({ outcome }: CheckEvent): boolean => outcome === "passed" || outcome === "failed";

/** The latest run that passed or failed. */
export function latestRun(events: readonly ChatEvent[]): CheckEvent | undefined {
  return ofType(events, "check").findLast(isConclusive);
}

export function runsOf(events: readonly ChatEvent[], command: Command): CheckEvent[] {
  return ofType(events, "check").filter((run) => isSameCommand(run, command));
}

/** How this check stood before the work changed anything. */
export function baselineOf(work: readonly ChatEvent[], command: Command): CheckEvent | undefined {
  return runsOf(work, command).findLast((run) => run.isBaseline && isConclusive(run));
}

export function eventsAfter(events: readonly ChatEvent[], event: NewEvent | undefined): ChatEvent[] {
  return events.slice((events as readonly unknown[]).lastIndexOf(event) + 1);
}

export function editedIn(events: readonly ChatEvent[]): string[] {
  return ofType(events, "result")
    .flatMap(editsOf)
    .map(({ path }) => path);
}
