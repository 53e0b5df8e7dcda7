/** Makes room in the window, by the cheapest means that is enough, and in steps large enough to be rare. */
import type { ChatEvent, CompactionEvent } from "../log/events";
import { lastOfType, ofType } from "../log/queries";
import type { Outputs } from "../ports/shell";
import { bound } from "./bound";
import { type Layout, UNCOMPACTED } from "./messages";
import { recapOf, summaryPrompt } from "./recap";
import { type Measure, newestStep, sizeOf } from "./request";

export interface Compactor extends Measure {
  events: readonly ChatEvent[];
  /** The most that a request may hold, in estimated tokens. */
  limit: number;
  outputs: Outputs;
  /** Costs a request. Empty when it failed. */
  summarise(prompt: string): Promise<string>;
}

type Plan = Layout & { summary: string };

/** Shares of the limit: where a compaction aims, and how full it may leave the window without paying for a summary. */
const TARGET = 0.55;
const GOOD_ENOUGH = 0.8;
/** A summary is requested only if dropping the old steps frees this share. */
const WORTH_A_REQUEST = 0.15;

/** Undefined when the task alone is more than the window holds. `force` summarises even where there is room. */
export async function compact(compactor: Compactor, force = false): Promise<CompactionEvent | undefined> {
  const { events, limit } = compactor;
  const size = (plan: Plan): number => sizeOf(events, compactor, plan);
  const current: Plan = lastOfType(events, "compaction") ?? { ...UNCOMPACTED, summary: "" };
  const newest = Math.max(newestStep(events), current.dropBefore);
  const dropped = (dropBefore: number, summary: string): Plan => ({
    dropBefore,
    recap: recapOf(events, dropBefore, summary, limit),
    summary,
    shortenBefore: dropBefore,
    recut: {},
  });

  let plan = shortened(events, current, newest, (each) => size(each) <= limit * TARGET);
  if (force || size(plan) > limit * GOOD_ENOUGH) {
    const frees = size(plan) - size(dropped(newest, current.summary));
    if (force || frees > limit * WORTH_A_REQUEST) {
      const prompt = summaryPrompt(events.slice(current.dropBefore, newest), current.summary, limit * GOOD_ENOUGH);
      plan = dropped(newest, (await compactor.summarise(prompt)) || current.summary);
    }
  }
  if (size(plan) > limit) plan = squeezed(compactor, plan, newest);
  if (size(plan) > limit) plan = squeezed(compactor, dropped(newest, plan.summary), newest);
  // Before the task's first results, all may go: its attachments, and whatever an earlier task could not fit.
  const taskStart = events.findLastIndex(({ type }) => type === "task");
  const hasResults = events.slice(Math.max(newest, taskStart)).some(({ type }) => type === "result");
  if (size(plan) > limit && !hasResults) plan = dropped(events.length, plan.summary);
  if (size(plan) > limit) return undefined;
  const { dropBefore, recap, summary, shortenBefore, recut } = plan;
  return {
    type: "compaction",
    dropBefore,
    recap,
    summary,
    shortenBefore,
    recut,
    tokens: { before: size(current), after: size(plan) },
  };
}

/** Shortens the fewest old steps that make the plan `fit`; all of them if none does. */
function shortened(events: readonly ChatEvent[], current: Plan, newest: number, fits: (plan: Plan) => boolean): Plan {
  const upTo = (shortenBefore: number): Plan => ({ ...current, shortenBefore, recut: {} });
  const steps = events.flatMap((event, index) =>
    event.type === "reply" && index > current.shortenBefore && index < newest ? index : [],
  );
  let [low, high] = [0, steps.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (fits(upTo(steps[middle] ?? newest))) high = middle;
    else low = middle + 1;
  }
  return upTo(steps[low] ?? newest);
}

/**
 * The last resort: shortens the newest reply too. If that is not enough, as when its results were sized before the real
 * window was known, shares what is left among them.
 */
function squeezed(compactor: Compactor, plan: Plan, newest: number): Plan {
  const { events, limit, outputs } = compactor;
  const results = ofType(events.slice(newest), "result").filter((result) => !result.nested);
  const whole = {
    ...plan,
    shortenBefore: events.length,
    recut: Object.fromEntries(results.map(({ callId, text }) => [callId, text])),
  };
  if (sizeOf(events, compactor, whole) <= limit) return whole;
  const empty = { ...whole, recut: Object.fromEntries(results.map(({ callId }) => [callId, ""])) };
  const tokens = (limit * 0.95 - sizeOf(events, compactor, empty)) / results.length;
  const cut = results.map(({ callId, text }) => [
    callId,
    bound({ text }, { tokens, characters: text.length }, outputs).text,
  ]);
  return { ...empty, recut: Object.fromEntries(cut) };
}
