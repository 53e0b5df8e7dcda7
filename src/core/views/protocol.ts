/** The messages between the extension host and a chat view. */

import type { ChatEvent, Inquiry, Mode, PlanStep, Remedy, Usage } from "../log/events";
import type { Answer } from "../ports/user";
import type { ServerState } from "./servers";
import type { MonthlyUsage } from "./usage";

export interface LiveState {
  waiting: string;
  /** When that began, and how many tokens a second the model is writing. */
  since: number;
  speed?: number;
  text: string;
  reasoning: string;
  output: string;
}

export interface ReviewCard {
  id: number;
  /** `isAccepted` is undefined while the file is undecided. */
  files: { path: string; added: number; removed: number; isAccepted?: boolean }[];
  shown: number;
}

/** A call that waits for the user, in the words that they see. */
export interface ApprovalCard {
  id: number;
  kind: "command" | "edit" | "programs" | "other";
  title: string;
  /** The command exactly, the diff, or the arguments. */
  subject: string;
  folder?: string;
  cautions: string[];
  /** What each "Always" button covers. Without `alwaysAllow`, that button is not offered. */
  alwaysAllow?: string;
  alwaysSkip: string;
  /** `commandApproval` applies to it. */
  mayAskInChatOnly: boolean;
  offersChatOnly?: boolean;
  otherChat?: string;
}

/** A commit that waits for the user. */
export interface CommitCard {
  id: number;
  message: string;
  files: { path: string; isTicked: boolean }[];
  /** The commit is of the staged changes as they are, so its files cannot be chosen. */
  isStaged: boolean;
  isRunning?: boolean;
  error?: string;
}

/** All that a view shows besides the transcript. */
export interface ViewState {
  running: boolean;
  live: LiveState;
  mode: Mode;
  /** Empty until one is set up. */
  model: string;
  /** The reasoning effort, in words. Empty while none is set. */
  effort: string;
  /** The empty name stands for the plain settings. */
  profile: string;
  profiles: string[];
  /** In this chat. */
  spent: Required<Usage>;
  turn: number;
  maxTurns: number;
  context?: { used: number; window: number };
  usage?: MonthlyUsage;
  review?: ReviewCard;
  approvals: ApprovalCard[];
  /** `id` keeps a late click from answering the next question. */
  inquiry?: Inquiry & { id: number };
  commit?: CommitCard;
  plan: PlanStep[];
  servers: ServerState[];
  /** Messages sent during the task, which it has not yet taken. */
  queued: string[];
  /** The active file and selection, which the next message will carry. */
  chip?: string;
  /** The project's likely test command, while no verify command is set. */
  hasVerifyCommand?: boolean;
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
  /** What fills the model's window, a line for each part. */
  | { type: "fill"; lines: string[] }
  | { type: "insert"; text: string }
  | { type: "focus" }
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
  "switchReasoning",
  "getStarted",
  "inspect",
  "acceptAll",
  "rejectAll",
  "acceptFile",
  "rejectFile",
  "acceptFurther",
  "rejectWithReason",
  "showReview",
  "showChanges",
  "revertChanges",
  "restoreTo",
  "undoRevert",
] as const;

export type ViewMessage =
  | { type: "ready" | "showEarlier" | "removeChip" | "useOfferedCheck" | "addProvingTest" | "carryOutPlan" }
  | { type: "runOfferedChecks"; label: string }
  /** `replaces` is the earlier message that this one is an edit of. */
  | { type: "send"; text: string; images: string[]; replaces?: Replaced }
  /** The message of the notice at `index`. */
  | { type: "sendUnsent"; index: number }
  | { type: "typing" | "askInChatOnly" | "cancelCommit" | "describeFill" }
  | { type: "approve"; id: number; answer: Answer }
  | { type: "leaveToCard"; id: number }
  | { type: "answer"; id: number; text: string }
  | { type: "commit" | "reviseCommit"; id: number; message: string; paths: string[] }
  | { type: "draftText"; text: string }
  | { type: "draftImages"; images: string[] }
  | { type: "command"; name: (typeof VIEW_COMMANDS)[number]; args?: (string | number)[] }
  /** `index` is the position of the answer that holds the block. */
  | { type: "apply"; index: number; code: string }
  | { type: "remedy"; remedy: Remedy }
  /** With `goesOn`, the task that has ended goes on with it. */
  | { type: "setProfile"; profile: string; goesOn?: boolean }
  | { type: "setMode"; mode: Mode }
  | { type: "detail"; index: number }
  | { type: "complete"; query: string }
  | { type: "open"; path: string; line?: number }
  | { type: "copy"; text: string };
