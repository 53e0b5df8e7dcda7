/** What a chat can record. */
import type { OneOf } from "../util";
import type { Change, Survey } from "./changes";

/** A chat is a list of these. Requests, the sidebar, the inspector and the report are pure functions of it. */
export type ChatEvent = NewEvent & { at: number };

export type NewEvent =
  | SetupEvent
  | TaskEvent
  | SteerEvent
  | BriefingEvent
  | RulesEvent
  | HookEvent
  | RequestEvent
  | ReplyEvent
  | CallEvent
  | ResultEvent
  | CheckEvent
  | RestartEvent
  | NoteEvent
  | NoticeEvent
  | CompactionEvent
  | EndEvent
  | SurveyEvent
  | RevertEvent;

export type EventOf<Type extends ChatEvent["type"]> = Extract<ChatEvent, { type: Type }>;

/** From the mode that may do least to the one that may do most. */
export const MODES = ["readOnly", "agent", "auto"] as const;
export type Mode = (typeof MODES)[number];

export interface ToolSpec {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

export type ActionsKind = "tools" | "text" | "code";

/** The system prompt and the offered tools, recorded whenever they change. */
export interface SetupEvent {
  type: "setup";
  actions: ActionsKind;
  system: string;
  tools: ToolSpec[];
}

/** A file's text as the model last knew it. */
export interface Seen {
  path: string;
  hash: string;
}

/** From 1, and both ends included. */
export interface LineRange {
  first: number;
  last: number;
}

export interface ShownLines extends LineRange {
  /** Lower for a better suspect, across a briefing's files. Absent for imports and other context. */
  rank?: number;
}

export interface Attachment {
  label: string;
  text: string;
  /** Holds for the whole chat, like AGENTS.md, and so outlives compaction. */
  standing?: boolean;
  /** The text says what it is, so it is sent with no label around it. */
  bare?: boolean;
  seen?: Seen;
  /** In a briefing: which of the file's lines it holds, in the file's order. */
  shown?: ShownLines[];
}

export interface UserMessage {
  text: string;
  attachments: Attachment[];
  /** The attachments of a task that ended before they could be cut to the window. No request carries them. */
  heldBack?: Attachment[];
  /** Data URLs. */
  images: string[];
  /** Written by a command such as /commit, whose mode says nothing of where the chat's switch stands. */
  isAside?: boolean;
  /** It comes from a button on the last task's card, so that task's change is part of its work. */
  takesUp?: boolean;
  /** Its text came through a pipe, so an address in it may not be the user's own. */
  isUntyped?: boolean;
}

export interface WaitingMessage {
  message: UserMessage;
  mode: Mode;
}

export interface TaskEvent extends UserMessage {
  type: "task";
  mode: Mode;
}

/** A message that the user sent while the task ran. */
export interface SteerEvent extends UserMessage {
  type: "steer";
}

/** What the runtime gathered for the task before it. The model reads a task's latest one, ahead of that task's text. */
export interface BriefingEvent {
  type: "briefing";
  attachments: Attachment[];
  /** It holds a few suspects, and the requests that start afresh from it ask for these guesses in turn. */
  guesses?: PlannedGuess[];
}

export interface PlannedGuess {
  /** The line to change. Without one, the model says what to change. */
  code?: string;
  /** It asks for the model's likeliest answer. */
  isCold?: boolean;
}

/** The AGENTS.md files of folders that the model has begun to work beneath. */
export interface RulesEvent {
  type: "rules";
  attachments: Attachment[];
}

export const HOOK_POINTS = ["PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop"] as const;
export type HookPoint = (typeof HOOK_POINTS)[number];

/** One run of a hook. What the model hears of it is in a result or a note. */
export interface HookEvent {
  type: "hook";
  point: HookPoint;
  command: string;
  outcome: "passed" | "asked" | "blocked" | "failed";
  /** What it printed, and for a failure the cause. */
  output: string;
  ms: number;
  /** Why the task must end here. */
  endsTask?: string;
}

/** What one chat does without, because a server refused a request of it. Positions are indexes into the chat. */
export interface Cuts {
  /** Images before this position are left out. */
  imagesFrom?: number;
  /** Replies before this position go back without their reasoning. */
  echoFrom?: number;
  /** A guess, where a server called a request too long and gave no size that explains it. */
  window?: number;
}

/** Among the things that a model refuses, core itself knows these. Its adapter names the others. */
export const REFUSED = { images: "images", tools: "tools", opening: "begun reply" };

/** Recorded before each request leaves. With the events before it, it fixes the request's exact body. */
export interface RequestEvent {
  type: "request";
  model: string;
  /** The endpoint and the model together. */
  origin: string;
  /** What this origin has refused. */
  omit: string[];
  cuts?: Cuts;
  /** What the adapter needs to encode the request again, if anything. */
  wire?: unknown;
  /** Our token estimate, before calibration. */
  estimate: number;
  window: number;
  /** Set on a request that asks for a summary instead of a turn. */
  summaryPrompt?: string;
  /** Set when the same request is sent again, in the hope of another reply. */
  temperature?: number;
  /** The start of the reply, which the model is to go on from. */
  opening?: string;
  dryRun?: boolean;
}

export interface Call {
  id: string;
  name: string;
  /** As the model wrote them. */
  arguments: string;
  /** The arguments are not a JSON object, so later requests carry `{}` instead. */
  malformed?: boolean;
  /** Provider data that must return with the call, such as a signature. */
  extra?: unknown;
}

export interface Usage {
  prompt: number;
  completion: number;
  /** The part of `prompt` that the server had in its cache. */
  cached?: number;
  /** In US dollars. */
  cost?: number;
}

export interface PlanStep {
  text: string;
  isDone: boolean;
}

/** The model's question to the user. */
export interface Inquiry {
  question: string;
  options: string[];
}

export interface ReplyEvent {
  type: "reply";
  text: string;
  reasoning: string;
  calls: Call[];
  /** The calls were read from `text`, and are not tool calls on the wire. */
  inText?: boolean;
  /** The files for which it has code that was not applied, because that is only an offer. */
  offered?: string[];
  /** The runtime began it, and it names one small change at most. */
  isGuess?: boolean;
  cutOff?: "length" | "repetition" | "repeatedCalls" | "copying" | "endless" | "stopped";
  origin: string;
  /** Reasoning fields as they arrived, for `origin` alone. */
  echo?: Record<string, unknown>;
  usage?: Usage;
  /** The checklist in `text`. */
  plan?: PlanStep[];
  ms: number;
}

/** A call made by a code action, the runtime or a click, rather than by a reply. */
export interface CallEvent {
  type: "call";
  call: Call;
  by: "code" | "verify" | "restart" | "user";
}

export type Outcome = "ok" | "error" | "denied" | "interrupted";

/** What a test runner reported. Each list has 200 names at most. */
export interface TestResults {
  passed: number;
  skipped: number;
  failed: string[];
  /** Where none failed, the runner names them, and they all fit. */
  passedNames?: string[];
  /** Something failed that is no single test, such as a file that does not load. */
  isBroken?: boolean;
}

/** A program that a call ran. */
export interface Run {
  exitCode?: number;
  /** It ran in the sandbox, and not with the user's full rights. */
  confined?: boolean;
  /** It failed with words that point at the sandbox. */
  hitSandbox?: boolean;
  /** It outlived its time, and went on in the background. */
  isOverdue?: boolean;
  /** It stayed to watch for changes, and was ended. */
  isWatcher?: boolean;
  tests?: TestResults;
  /** The user's version, where that ran in place of the call's. */
  command?: string;
}

/** What a call did to one file. */
export interface Edit {
  path: string;
  diff: string;
  added: number;
  removed: number;
  /** Where the first change is. */
  line?: number;
  change?: Change;
}

/** How the rules, the hooks and the user took a call. */
export interface Consent {
  /** Why the call ran, or was refused. */
  decision?: string;
  /** Set when a rule or the user refused the call, or part of it: one line for the report. */
  blocked?: string;
  /** The user said no to the call or to part of it, which ends its reply. */
  isRejected?: boolean;
  /** It needed approval, and the host had no way to ask. */
  isUnasked?: boolean;
  /** The user changed the edit or the command before allowing it. */
  isCorrected?: boolean;
  /** A hook found fault with it afterwards. */
  isObjectedTo?: boolean;
}

/** What the model is shown of a call. */
interface Observation {
  text: string;
  /** The id under which the whole output is saved, when `text` is only part of it. */
  savedAs?: string;
  /** The first file that it shows, and any others. `filesShownIn` gives them all. */
  seen?: Seen;
  alsoSeen?: Seen[];
  images?: string[];
  /** How many errors the language servers found that were not there before the edits. */
  problems?: number;
}

/** What a call brought about. A read, or a call that did not run, has none of these. */
export type Product = OneOf<
  /** The first file that it changed, and any others. `editsOf` gives them all. */
  | { edit?: Edit; otherEdits?: Edit[] }
  | { ran: Run }
  | { inquiry: Inquiry & { answer: string } }
  | { plan?: PlanStep[] }
  | { finalAnswer?: string }
>;

interface ResultHead {
  type: "result";
  callId: string;
  name: string;
  outcome: Outcome;
  ms: number;
  /** Answers a `call` event, so the model sees it only through what made the call. */
  nested?: boolean;
}

export type ResultEvent = ResultHead & Consent & Observation & Product;

/** One run of the project's check. The command and its output are in the `call` and `result` before it. */
export interface CheckEvent {
  type: "check";
  command: string;
  cwd?: string;
  /** `unavailable`: it could not start, or gave no result. `unfinished`: it was stopped, or given only a short time. */
  outcome: "passed" | "failed" | "noTests" | "unavailable" | "refused" | "unfinished";
  ms: number;
  tests?: TestResults;
  /** The model ran it, as a command of its own. */
  isAdopted?: boolean;
  /** It ran in the sandbox. */
  confined?: boolean;
  /** In Auto mode, the user let it run outside the sandbox. */
  isOutside?: boolean;
  /** It ran before the task changed anything. */
  isBaseline?: boolean;
  /** The lines of its output that tell of the failure, and the id under which all of it is saved. */
  failure?: string;
  savedAs?: string;
  /** For the model, when the sandbox may be why it failed. */
  sandboxHint?: string;
  /** One hash of the workspace's files after the run. */
  workspace?: string;
}

/** A failed attempt was taken back. The model no longer sees the events from position `from` up to this one. */
export interface RestartEvent {
  type: "restart";
  from: number;
  /** Guesses have limits of their own, so this does not count as a round of the check. */
  isGuess?: boolean;
}

/** From the runtime to the model. */
export interface NoteEvent {
  type: "note";
  text: string;
  /** It refuses the model's answer: the check fails or was bent, work is left undone, or rules or a hook have more to say. */
  sendsBack?: "check" | "bent" | "unfinished" | "rules" | "hook";
}

/** From the runtime to the user. */
export interface NoticeEvent {
  type: "notice";
  level: "info" | "warning";
  /** Names a notice that the runtime must recognise later, in any language. */
  code?: "promptCut" | "branch";
  text: string;
  /** A message that never reached the model, and can be sent again. */
  unsent?: WaitingMessage;
}

/** Says how to read the events before it. Only the last one counts. Positions are indexes into the chat. */
export interface CompactionEvent {
  type: "compaction";
  /** Events before this are replaced by `recap`. */
  dropBefore: number;
  recap: string;
  summary: string;
  /** Long results, arguments and attachments before this are replaced by stubs. */
  shortenBefore: number;
  /** The newest results, cut again for a window that proved smaller, by call id. */
  recut: Record<string, string>;
  tokens: { before: number; after: number };
}

export type Status = "done" | "cancelled" | "max_turns" | "stalled" | "over_budget" | "error";

/** What the user can do about an ending, in one click. */
export type Remedy = "retry" | "continue" | "setApiKey" | "setUp" | "openFolder" | "useTextActions" | "openSettings";

/** Why a task has its verdict. */
export type Grounds =
  /** `tests` fail without the change. Empty where the runner names none. */
  | { is: "proven"; tests: string[] }
  /** `noProof`: the check passes, and could not be tried without the change. */
  | { is: "passedBefore" | "noProof" | "notRun" | "noTests" }
  /** The projects that no check covers, or the tests and set-up without whose change the check fails. */
  | { is: "uncovered" | "bent"; paths: string[] }
  /** `failedBefore` is there if the check failed before the task too, and has those of `tests` that did. */
  | { is: "failed"; tests: string[]; failedBefore?: string[] };

export interface TaskVerdict {
  task: "verified" | "passing" | "unverified" | "failed";
  grounds: Grounds;
  checks: { command: string; folder: string; passed: boolean }[];
}

export interface Report extends TaskVerdict, Pick<Survey, "sideEffects" | "leftAlone" | "unchecked"> {
  blocked: string[];
  edited: string[];
  /** The edited files that look like tests: a check that passes proves less when they changed. */
  editedTests: string[];
  /** Commands and MCP calls that ran with the user's full rights. */
  unconfined: number;
  /** Commands that ran in the sandbox. */
  confined: number;
}

/** What a command or a script is told of a task. */
export interface TaskResult extends Pick<EndEvent, "status" | "answer" | "turns" | "requests" | "report"> {
  /** The chat's id. */
  chat: string;
  /** Of this task, as the server reported it. `cost` is in US dollars. */
  usage: { promptTokens: number; completionTokens: number; cost?: number };
}

export interface EndEvent extends Pick<Survey, "files" | "moreFiles" | "changes"> {
  type: "end";
  status: Status;
  answer: string;
  turns: number;
  requests: number;
  report: Report;
  remedy?: Remedy;
  /** The checks of what changed, where they did not run, for the card to offer. */
  offeredChecks?: { command: string; cwd?: string }[];
  /** The task asked for words and changed nothing, so there was nothing to verify. */
  isAnswer?: boolean;
  /** A read-only task whose answer could be carried out. */
  isPlan?: boolean;
  /** Only the edits are known. A `survey` event may follow. */
  isUnsurveyed?: boolean;
}

/** Completes the `end` event at position `end`. */
export interface SurveyEvent extends Survey {
  type: "survey";
  end: number;
}

export interface RevertEvent {
  type: "revert";
  /** The positions of the `end` and `revert` events whose changes were taken back. */
  undid: number[];
  /** Set when only these files were meant. */
  paths?: string[];
  changes: Change[];
  merged: string[];
  left: { path: string; reason: string }[];
  /** Where the replaced files are kept whose author is not known. */
  copies?: { folder: string; paths: string[] };
  /** Files whose reverted change is still in git's index. */
  staged?: string[];
  /** Ignored places that the tasks changed, and that stay so. */
  changedIgnored?: string[];
}

export interface Log {
  readonly events: readonly ChatEvent[];
  add(event: NewEvent): void;
}
