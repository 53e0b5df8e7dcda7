/** Everything that core needs from the outside. model/, system/ and the hosts implement these; tests use fakes. */

import type { Change, Survey } from "./changes";
import type { Prompt } from "./context/request";
import type { Call, ChatEvent, Inquiry, LineRange, NewEvent, Remedy, TestResults, Usage } from "./events";
import type { Hook } from "./hooks/config";
import type { Hunk } from "./text/hunks";
import type { Action } from "./tools/tool";

export interface Log {
  readonly events: readonly ChatEvent[];
  add(event: NewEvent): void;
}

// The model

export interface Delta {
  /** How much of the request the server has read, from 0 to 1, where it says so. */
  read?: number;
  text?: string;
  reasoning?: string;
  /** A piece of a call's arguments. */
  arguments?: string;
  /** Calls whose arguments are whole, and which another has begun to follow. */
  finished?: Call[];
  /** Comes with `finished`: the reasoning so far, as the server wants it back beside those calls. */
  echo?: Completion["echo"];
}

export interface Completion {
  text: string;
  reasoning: string;
  /** Ids are the server's own, and may be empty or repeated. */
  calls: Call[];
  hitLimit: boolean;
  echo?: Record<string, unknown>;
  usage?: Usage;
}

export interface Failure {
  /** What may help: waiting, a smaller request, doing without `parameter`, or this chat's images or reasoning so far. */
  cure: "wait" | "shrink" | "omit" | "dropImages" | "dropReasoning" | "stop";
  /** How many more requests the cure is worth. */
  retries: number;
  /** The server's own words. */
  message: string;
  advice: string;
  remedy: Remedy;
  waitMs?: number;
  window?: number;
  parameter?: string;
  /** Tells the user what doing without `parameter` means. */
  lesson?: string;
  /** No server got the request. */
  isUnsent?: boolean;
  /** The model or its server cannot do tool calls. */
  lacksTools?: boolean;
  /** The request was never made: the monthly limit has been reached. */
  overBudget?: boolean;
}

/** What is known about an endpoint and model. */
export interface Traits {
  window?: number;
  /** How to give the model a larger window, where its server is known. */
  windowAdvice?: string;
  /** The model's size, where its name or its server tells. */
  parameters?: number;
  /** Its server goes on from a reply that a request has begun, and charges nothing for a request. */
  continuesReplies?: boolean;
  refused: string[];
}

export interface Model {
  readonly origin: string;
  /** Recorded with each request, and handed back in its prompt. */
  readonly wire?: unknown;
  traits(): Promise<Traits>;
  learn(traits: Partial<Traits>): void;
  /** Makes exactly one request. */
  complete(prompt: Prompt, onDelta: (delta: Delta) => void, signal: AbortSignal): Promise<Completion | Failure>;
}

export interface Budget {
  /** Counts one request, and returns the month's count. Undefined when the limit has been reached. */
  take(): number | undefined;
  /** Takes back the count of a request that reached no server. */
  giveBack(): void;
  record(usage: Usage): void;
}

// The workspace

/** A path that is known to lie inside the workspace. Both forms are workspace-relative, with `/`. */
export interface Place {
  /** Links resolved. */
  path: string;
  /** As it was named. */
  named: string;
}

export interface TextFile {
  /** Line ends as they are on disk, without the BOM. For a file with unsaved typing, the buffer's text. */
  text: string;
  /** Throws, with the reason, when the file could not become `text` without damage. */
  checkWritable(text: string): void;
}

export interface FileStamp {
  size: number;
  /** Differs once the file has changed, on disk or by unsaved typing. */
  version: string;
}

export interface Entry {
  path: string;
  kind: "file" | "folder" | "link";
}

export interface SearchQuery {
  pattern: string;
  regex: boolean;
  ignoreCase?: boolean;
  place: Place;
  accepts(path: string): boolean;
}

export interface SearchHit {
  path: string;
  line: number;
  text: string;
}

export interface Listing<Item> {
  items: Item[];
  /** False when a size limit ended the work early. */
  complete: boolean;
}

export interface FolderListing extends Listing<Entry> {
  /** The folders that hold a .git, which is never listed. Each is empty, or ends in "/". */
  repositories?: string[];
}

export interface SearchResult extends Listing<SearchHit> {
  /** Files that were not searched because of their size. */
  tooLarge?: string[];
  unreadable?: string[];
}

export interface Workspace {
  /** Throws OutsideWorkspace for a path that leaves the workspace folders. */
  resolve(path: string): Place;
  kindOf(place: Place): "file" | "folder" | undefined;
  /** Of a path from a listing, without reading the file. Undefined when it is gone. */
  stampOf(path: string): FileStamp | undefined;
  /** Undefined when there is no such file. */
  read(place: Place): Promise<TextFile | undefined>;
  /** Fails, writing nothing, unless the file still holds `before`. Returns what the model should know about the save. */
  write(place: Place, before: string | undefined, after: string): Promise<string | undefined>;
  /** Given `before`, it fails, removing nothing, unless the file still holds that. */
  remove(place: Place, before?: string): Promise<void>;
  /** Makes a new file with the bytes and permissions of `from`, unsaved typing included. */
  copy(from: Place, to: Place): Promise<void>;
  /** Removes a folder that holds nothing but folders. */
  removeIfEmpty(folder: Place): void;
  list(place: Place, depth: number, options?: { ignored: boolean }): Promise<FolderListing>;
  search(query: SearchQuery, signal: AbortSignal): Promise<SearchResult>;
}

export interface Checkpoint {
  /** Makes this the one task that may change the workspace, until it ends. False while another task is. */
  tryClaim(): boolean;
  readonly isClaimed: boolean;
  /** Starts the snapshot of how the task found the workspace, and resolves when it is safe to change anything. */
  ready(): Promise<void>;
  /** Of a file as the user sees it. */
  hashOf(place: Place): Promise<string | null>;
  /** Calls `write`, which makes the file hold `content` or deletes it, once what its revert needs is on disk. */
  edit<Value>(
    place: Place,
    content: string | { copyOf: Place } | undefined,
    write: () => Promise<Value>,
  ): Promise<{ value: Value; change: Change }>;
  /** Throws unless what a revert needs is on disk. Returns what to call once none of the program runs any more. */
  beforeProgram(): Promise<() => void>;
  /** One hash of all the workspace's files. Undefined once the task is stopped. */
  fingerprint(): Promise<string | undefined>;
  /** Undefined when it would keep Stop waiting. */
  survey(): Promise<Survey | undefined>;
}

export interface Problems {
  /** These files may be edited soon. Their language server can start while the model thinks. */
  warmUp?(paths: string[]): void;
  beforeEdit(place: Place): Promise<void>;
  /** The errors that the edits since the last call have caused, one a line. */
  collect(): Promise<string[]>;
}

export interface NavigationQuery {
  find: "outline" | "definition" | "references" | "symbols" | "problems";
  symbol: string;
  place: Place;
}

/** A symbol where it is defined. */
export interface SymbolPosition {
  path: string;
  /** From 1. */
  line: number;
  /** From 0. */
  column: number;
}

/** Each answer is "timeout" when the language server took too long, and empty when none knew. */
export interface Navigator {
  /** One line for each finding. */
  find(query: NavigationQuery, signal: AbortSignal): Promise<string[] | "timeout">;
  /** The definitions that the uses of a name in one file lead to. Throws if all lie outside the workspace. */
  locate(name: string, file: Place, signal: AbortSignal, line?: number): Promise<SymbolPosition[] | "timeout">;
  /** What each file would become, with LF line ends. Changes nothing, and throws the server's reason for refusing. */
  rename(
    symbol: SymbolPosition & { name: string },
    newName: string,
    signal: AbortSignal,
  ): Promise<{ path: string; before: string; after: string }[] | "timeout">;
}

/** The skills under the user's home folder: the only files outside the workspace that a tool may read. */
export interface HomeSkills {
  /** The path of each SKILL.md, starting with `~/`. */
  list(): string[];
  /** Undefined unless the path lies in one skill's folder. */
  resolve(path: string): Place | undefined;
  read(place: Place): Promise<TextFile | undefined>;
}

export interface ChangedLines {
  path: string;
  /** In the file as it is on disk. */
  ranges: LineRange[];
}

/** A git command without the flags that only shape its output. `files`: all that it tracks. `everything`: all that it ever did. */
export interface GitQuery {
  command: "diff" | "log" | "show" | "files" | "everything";
  args: string[];
}

export interface Git {
  /** One outside the workspace has an empty `path`. Throws, with the reason, where git cannot tell. */
  filesShownBy(query: GitQuery, cwd: Place): Promise<Place[]>;
  /** Whether the repository's own config has `git diff` start a program. */
  namesDiffProgram(cwd: Place): Promise<boolean>;
  /** What differs from the last commit. Empty where there is none, git is slow, or too many files differ to tell anything. */
  changedLines(): Promise<ChangedLines[]>;
  /** Undefined where there is no repository, or git is slow. `changed` are workspace paths. */
  status(folder: Place): Promise<{ branch: string; changed: string[] } | undefined>;
  /** What is not committed, as a diff without the protected files. Throws, with the reason, where there is no repository. */
  uncommitted(isProtected: (place: Place) => boolean): Promise<string>;
}

// Syntax

/** What core reads of a node in a syntax tree. Offsets count as a string's do. */
export interface SyntaxNode {
  readonly type: string;
  readonly text: string;
  readonly startIndex: number;
  readonly endIndex: number;
  readonly startPosition: { row: number };
  readonly endPosition: { row: number };
  readonly hasError: boolean;
  readonly children: SyntaxNode[];
  readonly namedChildren: SyntaxNode[];
  readonly firstNamedChild: SyntaxNode | null;
  readonly previousNamedSibling: SyntaxNode | null;
  childForFieldName(name: string): SyntaxNode | null;
  childrenForFieldName(name: string): SyntaxNode[];
  descendantsOfType(types: string[]): SyntaxNode[];
}

/** The tree lasts only while `read` runs. Undefined for a text that is too large to parse. */
export type Parse = <Value>(text: string, read: (root: SyntaxNode) => Value) => Value | undefined;

export interface Parser {
  load(grammar: string): Promise<Parse>;
}

// Code actions

export interface Evaluation {
  printed: string;
  /** The last expression's value. */
  value?: string;
  error?: string;
  finalAnswer?: string;
}

export interface Interpreter {
  readonly hasVariables: boolean;
  run(
    source: string,
    functions: string[],
    callTool: (name: string, json: string) => Promise<string>,
    signal: AbortSignal,
  ): Promise<Evaluation>;
}

// Commands and their output

export interface CommandRequest {
  command: string;
  cwd: Place;
  timeoutMs: number;
  background: boolean;
  /** After `timeoutMs` it moves to the background, and is not ended. */
  outlivesTimeout?: boolean;
  /** It runs in the sandbox. */
  confined?: boolean;
  /** It was let through as a command that only reads, so git must run no helper for it. */
  onlyReads?: boolean;
  /** Every part of it is known only to read, which holds only for the system's own programs. */
  isTrusted?: boolean;
  /** The user has allowed it to read a protected file, so its output is not masked. */
  showsSecrets?: boolean;
  /** It runs once, with `CI` set, and its results are read by test. */
  runsTests?: "forCheck" | "forModel";
}

/** Output that may be too long to hold: its start, and its end after `skipped` lines. */
export interface Captured {
  text: string;
  gap?: { skipped: number; tail: string };
  savedAs?: string;
}

export type CommandState =
  | { is: "exited"; code: number }
  | { is: "killed"; signal: string }
  | { is: "timedOut" | "stopped" | "watching" | "running" };

export interface CommandResult {
  output: Captured;
  state: CommandState;
  /** The command, or something that it started, is still running. */
  lingers?: boolean;
  tests?: TestResults;
}

export interface Shell {
  readonly dialect: "posix" | "powershell";
  /** The folder of the Python environment that commands run in there. */
  virtualenv(cwd: Place): Promise<string | undefined>;
  run(request: CommandRequest, signal: AbortSignal): Promise<CommandResult>;
  /** Of the background command whose output is saved as `id`. One that outlived its time is waited for a while. */
  stateOf(id: string, signal: AbortSignal): Promise<CommandState | undefined>;
  stop(id: string): Promise<void>;
}

export interface Outputs {
  /** Returns the id, or undefined if it could not be stored. */
  save(text: string): string | undefined;
  /** Lines from `first` (from 1; negative counts from the end). Undefined for an unknown id. */
  page(
    id: string,
    first: number,
    count: number,
  ): Promise<{ lines: string[]; first: number; total: number } | undefined>;
}

// The proof

/** A file's content: one that a snapshot holds, where `null` is no file, or a text. */
export type FileVersion = { hash: string | null } | { text: string };

export interface Copy {
  /** Throws when that content is not stored. */
  put(path: string, version: FileVersion): void;
  run: Shell["run"];
  remove(): Promise<void>;
}

export interface Copies {
  /** Of a content that a snapshot holds. Empty for no file, and undefined for a binary one. */
  textOf(hash: string | null): Promise<string | undefined>;
  /** Copies the workspace folder that holds `place`. Throws past the size limits, and when the signal aborts. */
  open(place: Place, isLeftOut: (path: string) => boolean, signal: AbortSignal): Promise<Copy>;
}

// Hooks

export interface HookRun {
  stdout: string;
  stderr: string;
  /** Undefined unless it ended by itself. */
  exitCode?: number;
  isTimedOut?: boolean;
}

export interface Hooks {
  readonly all: readonly Hook[];
  run(hook: Hook, event: Record<string, unknown>, signal: AbortSignal): Promise<HookRun>;
  absolute(place: Place): string;
}

// The user

/** Why a call needs more thought than usual. */
export type Caution =
  | { is: "protectedPath"; path: string }
  | { is: "hook"; reason: string }
  | {
      is:
        | "complexSyntax"
        | "unknownFiles"
        | "repositorySettings"
        | "repositoryCheck"
        | "repositoryPrograms"
        | "outsideSandbox"
        | "noSandbox";
    };

/** What an Always Allow records. */
export interface Grant {
  kind: "commands" | "tools";
  values: string[];
}

/** What an Always Skip refuses for the rest of the chat. */
export type Skip = { kind: "tool"; name: string } | { kind: "path"; path: string } | { kind: "outsideSandbox" };

/** The hooks or MCP servers that a file in the repository would start, or the settings that it would make. */
export interface Programs {
  kind: "hooks" | "servers" | "settings";
  file: string;
  /** All that decides what runs, one a line. */
  content: string;
}

/** A call, or a repository's programs, waiting for the user. Each host words it in its own way. */
export interface Question {
  call: Call;
  action: Action | Programs;
  cautions: Caution[];
  /** Without it, Always Allow is not offered. */
  grant?: Grant;
  /** Without it, Always Skip refuses the programs until they change. */
  skip?: Skip;
}

/** `nobodyThere` is for a host that has no way to ask. */
export type Answer =
  | "allow"
  | "alwaysAllow"
  | "alwaysSkip"
  | "cancel"
  | "nobodyThere"
  /** Run this in place of the command that was asked about. */
  | { command: string }
  /** Refused, with words for the model. */
  | { reason: string };

export interface Approver {
  /** The host has no card on which to offer a check that needs approval, and has a user to ask. */
  readonly asksAboutChecks?: boolean;
  ask(question: Question, signal: AbortSignal): Promise<Answer>;
  /** The answer to the model's own question. Undefined when nobody is there, or the task was stopped. */
  inquire(inquiry: Inquiry, signal: AbortSignal): Promise<string | undefined>;
}

/** One file's part of a review. Its texts have LF line ends. */
export interface Proposal {
  path: string;
  before: string;
  after: string;
  /** Throws, with the reason, for a correction that the file could not hold. */
  checkWritable(text: string): void;
}

export interface Verdict {
  /** The file with what was accepted, and with the user's corrections. */
  text: string;
  isAnyAccepted: boolean;
  rejected: { hunk: Hunk; reason?: string }[];
  isCorrected: boolean;
}

export interface Reviewer {
  /** One verdict for each proposal; undefined where the review was closed or stopped first. */
  review(proposals: Proposal[], signal: AbortSignal): Promise<(Verdict | undefined)[]>;
}

/** The "Always" answers. */
export interface Grants {
  /** `skipped` holds for this chat, the others for this workspace. `checks` are a repository's own verify commands. */
  read(): { commands: string[]; tools: string[]; checks: string[]; skipped: string[] };
  add(kind: "commands" | "tools" | "checks" | "skipped", values: string[]): void;
}

/** The copy is being made, or the check runs on it: on the old source, with the old tests, or with the whole change. */
export type ProofStep = "copying" | "oldSource" | "oldTests" | "control";

/** What a task is doing right now. */
export type Activity =
  | {
      is:
        | "starting"
        | "gathering"
        | "summarising"
        | "working"
        | "waitingForFolder"
        | "runningHook"
        | "askingAboutPrograms";
    }
  /** `read` is how much of the request the server has read, from 0 to 1. */
  | { is: "waitingForModel"; read?: number }
  | { is: "retrying"; seconds: number; reason: string }
  | { is: "proving"; command: string; step: ProofStep }
  | { is: "reviewing" }
  | { is: "inquiring"; inquiry: Inquiry }
  | { is: "asking" | "running"; call: Call; action: Action };

/** What is shown while it happens, and never stored. */
export interface Progress {
  show(activity: Activity): void;
  delta(delta: Delta): void;
}
