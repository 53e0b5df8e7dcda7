/** How much the model's window holds, and how it is shared out. */
import type { Room } from "../context/bound";
import { type Measure, sizeOfTools } from "../context/request";
import { calibration, estimateTokens, usable } from "../context/tokens";
import { lastOfType } from "../events";
import type { Task } from "../task";

/** Assumed until the server says otherwise. */
const UNKNOWN_WINDOW = 128_000;
/** The results of one reply may fill this share of the room that the prompt leaves. */
const STEP_SHARE = 0.55;
const MOST_RESULT_TOKENS = 10_000;
/** A file that comes in pieces costs a request for each. This holds an ordinary one of 800 lines and more. */
const MOST_READ_TOKENS = 25_000;

export interface Window extends Measure {
  tokens: number;
  /** The most that a request may hold, in estimated tokens. */
  limit: number;
}

export async function windowOf({ model, settings, chat, tokenCounts }: Task): Promise<Window> {
  const traits = await model.traits();
  const tokens = traits.window ?? (settings.contextWindow || UNKNOWN_WINDOW);
  const limit = Math.floor(usable(tokens) / calibration(chat.events, model.origin));
  return { tokens, limit, tokenCounts, recipient: { origin: model.origin, omit: traits.refused } };
}

/** An equal share, for the next of `callsLeft` calls, of what this reply's earlier results have left. */
export async function roomForResult(task: Task, callsLeft: number, readsFiles = false): Promise<Room> {
  const { events } = task.chat;
  const setup = lastOfType(events, "setup");
  const prompt = estimateTokens(setup?.system ?? "") + sizeOfTools(setup?.tools ?? []);
  let left = ((await windowOf(task)).limit - prompt) * STEP_SHARE;
  for (const event of events.slice(events.findLastIndex(({ type }) => type === "reply"))) {
    if (event.type === "result" && !event.nested) left -= estimateTokens(event.text);
  }
  return {
    tokens: Math.min(MOST_RESULT_TOKENS, left / callsLeft),
    ifWhole: readsFiles ? Math.min(MOST_READ_TOKENS, left / callsLeft) : undefined,
    characters: Number.POSITIVE_INFINITY,
  };
}
