/** How much the model's window holds, and how it is shared out. */
import type { Room } from "../context/bound";
import { type Measure, sizeOfTools } from "../context/request";
import { calibration, estimateTokens, usable } from "../context/tokens";
import type { ChatEvent, Cuts } from "../log/events";
import { lastOfType } from "../log/queries";
import { unique } from "../util";
import type { WindowContext } from "./context";
import type { Trial } from "./trial";

/** Assumed until the server says otherwise. */
const UNKNOWN_WINDOW = 128_000;
/** The results of one reply may fill this share of the room that the prompt leaves. */
const STEP_SHARE = 0.55;
const MAX_RESULT_TOKENS = 10_000;
/** A file that comes in pieces costs a request for each. This holds an ordinary one of 800 lines and more. */
const MAX_READ_TOKENS = 25_000;

export interface Window extends Measure {
  tokens: number;
  /** The most that a request may hold, in estimated tokens. */
  limit: number;
  /** How to make it larger. */
  advice?: string;
}

/** With a `trial`, the window is as its cures would have it. */
export async function windowOf({ model, settings, chat, tokenCounts }: WindowContext, trial?: Trial): Promise<Window> {
  const traits = await model.traits();
  const { origin } = model;
  const cuts = { ...confirmedCuts(chat.events, origin), ...trial?.cuts };
  const known = trial?.window ?? traits.window ?? (settings.contextWindow || UNKNOWN_WINDOW);
  const tokens = Math.min(known, cuts.window ?? known);
  const limit = Math.floor(usable(tokens) / calibration(chat.events, origin));
  const omit = unique([...traits.refused, ...(trial?.refused ?? [])]);
  const recipient = { origin, omit, cuts: Object.keys(cuts).length ? cuts : undefined };
  return { tokens, limit, tokenCounts, recipient, advice: traits.windowAdvice };
}

/** Those of the latest request that `origin` answered. */
function confirmedCuts(events: readonly ChatEvent[], origin: string): Cuts | undefined {
  const index = events.findLastIndex((event) => event.type === "reply" && event.origin === origin);
  return lastOfType(events.slice(0, Math.max(0, index)), "request")?.cuts;
}

/** An equal share, for the next of `callsLeft` calls, of what this reply's earlier results have left. */
export async function roomForResult(task: WindowContext, callsLeft: number, readsFiles = false): Promise<Room> {
  const { events } = task.chat;
  const setup = lastOfType(events, "setup");
  const prompt = estimateTokens(setup?.system ?? "") + sizeOfTools(setup?.tools ?? []);
  let left = ((await windowOf(task)).limit - prompt) * STEP_SHARE;
  for (const event of events.slice(events.findLastIndex(({ type }) => type === "reply"))) {
    if (event.type === "result" && !event.nested) left -= estimateTokens(event.text);
  }
  return {
    tokens: Math.min(MAX_RESULT_TOKENS, left / callsLeft),
    ifWhole: readsFiles ? Math.min(MAX_READ_TOKENS, left / callsLeft) : undefined,
    characters: Number.POSITIVE_INFINITY,
  };
}
