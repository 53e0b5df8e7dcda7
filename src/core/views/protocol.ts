/** The messages between the extension host and a chat view. */

import type { ChatEvent, Mode, Remedy } from "../events";
import type { ServerState } from "./servers";
import type { MonthlyUsage } from "./usage";

export interface LiveState {
  waiting: string;
  text: string;
  reasoning: string;
  output: string;
}

export interface ReviewCard {
  path: string;
  /** Still undecided. */
  hunks: number;
  added: number;
  removed: number;
}

/** All that a view shows besides the transcript. */
export interface ViewState {
  running: boolean;
  live: LiveState;
  mode: Mode;
  /** Empty until one is set up. */
  model: string;
  turn: number;
  maxTurns: number;
  context?: { used: number; window: number };
  usage?: MonthlyUsage;
  review?: ReviewCard;
  servers: ServerState[];
  /** Messages sent during the task, which it has not yet taken. */
  queued: string[];
  /** The active file and selection, which the next message will carry. */
  chip?: string;
  /** The project's likely test command, while no verify command is set. */
  suggestedCheck?: string;
}

export interface Completion {
  /** What follows the @ or /. */
  value: string;
  icon: string;
}

export type HostMessage =
  /** `events` start at position `from` of the chat. With `replace`, they are all that the view should hold. */
  | {
      type: "update";
      from: number;
      events: ChatEvent[];
      replace: boolean;
      chatId: string;
      state: ViewState;
      /** The reply in `state` is only what has been added to it since the last update. */
      continuesReply: boolean;
    }
  | { type: "detail"; index: number; text: string; diff?: string }
  | { type: "completions"; query: string; items: Completion[] }
  | { type: "insert"; text: string }
  /** What the input held before a reload. */
  | { type: "draft"; text?: string; images?: string[] };

export interface Replaced {
  index: number;
  mode: Mode;
  /** False once the user has removed what the editor had added to it. */
  keepsSelection: boolean;
}

/** The `myagent.*` commands that a view may run. */
export const VIEW_COMMANDS = [
  "stop",
  "setUpModel",
  "switchModel",
  "inspect",
  "acceptAll",
  "rejectAll",
  "acceptFurther",
  "rejectWithReason",
  "showReview",
  "showChanges",
  "revertChanges",
  "restoreTo",
  "undoRevert",
] as const;

export type ViewMessage =
  | { type: "ready" | "showEarlier" | "removeChip" | "useSuggestedCheck" | "runSuggestedCheck" | "carryOutPlan" }
  /** `replaces` is the earlier message that this one is an edit of. */
  | { type: "send"; text: string; images: string[]; replaces?: Replaced }
  /** The message of the notice at `index`. */
  | { type: "sendUnsent"; index: number }
  | { type: "draftText"; text: string }
  | { type: "draftImages"; images: string[] }
  | { type: "command"; name: (typeof VIEW_COMMANDS)[number]; args?: (string | number)[] }
  /** `index` is the position of the answer that holds the block. */
  | { type: "apply"; index: number; code: string }
  | { type: "remedy"; remedy: Remedy }
  | { type: "setMode"; mode: Mode }
  | { type: "detail"; index: number }
  | { type: "complete"; query: string }
  | { type: "open"; path: string; line?: number }
  | { type: "copy"; text: string };
