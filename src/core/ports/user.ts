/** The user: questions, reviews, and what is shown while a task runs. */

import type { Call, Inquiry } from "../log/events";
import type { Hunk } from "../text/hunks";
import type { Action } from "./action";
import type { Delta } from "./model";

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
  /** `read` is how much of the request the server has read, from 0 to 1. A local server has no queue: it is reading. */
  | { is: "waitingForModel"; read?: number; isLocal?: boolean }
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
