/** What the work at hand has changed: the latest task, and those that it takes up. */
import type { Change } from "../log/changes";
import type { ChatEvent, ResultEvent } from "../log/events";
import { currentTask, editsOf, ofType } from "../log/queries";
import { isDependency } from "../paths/dependencies";
import type { Checkpoint } from "../ports/workspace";

/** The results of the programs that the model ran. A run of the tests, which a `check` event follows, is not among them. */
export function programsIn(events: readonly ChatEvent[]): ResultEvent[] {
  return events.flatMap((event, index) =>
    event.type === "result" && event.ran && events[index + 1]?.type !== "check" ? event : [],
  );
}

/** One change for each file that differs from how the work found it. */
export async function changesOf(work: readonly ChatEvent[], checkpoint: Checkpoint): Promise<Change[]> {
  const steps: Change[] = [];
  for (let rest = work; rest.length; ) {
    const events = currentTask(rest);
    const end = events.find((event) => event.type === "end");
    // Only a scan shows what a program changed. It would also show the check's own litter, so it is made only then.
    const scanned = programsIn(events).length ? (end ?? (await checkpoint.survey()))?.files : undefined;
    const edits = ofType(events, "result").flatMap(editsOf);
    steps.unshift(...(scanned ?? edits.flatMap(({ change }) => change ?? [])));
    rest = rest.slice(0, -events.length || 0);
  }
  const net = new Map<string, Change>();
  for (const step of steps) net.set(step.path, { ...(net.get(step.path) ?? step), after: step.after });
  return [...net.values()].filter(({ path, before, after }) => before !== after && !isInstalled(path));
}

const isInstalled = (path: string): boolean =>
  (isDependency(path) && !/(^|\/)(vendor|target)\//.test(path)) || /(^|\/)\.\w+_cache\//.test(path);
