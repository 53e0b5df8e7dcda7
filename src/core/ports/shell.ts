/** Commands and their output. */

import type { TestResults } from "../log/events";
import type { Place } from "./workspace";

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
