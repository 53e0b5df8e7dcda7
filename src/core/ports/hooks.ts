import type { HookPoint } from "../log/events";
import type { Place } from "./workspace";

export interface Hook {
  point: HookPoint;
  matcher: string;
  command: string;
  seconds: number;
  shell?: "bash" | "powershell";
  /** If it cannot run, fails or times out, that counts as a refusal. */
  blocksOnFailure?: boolean;
  /** Why it cannot be run as it is written. */
  problem?: string;
  cwd?: string;
  env?: Record<string, string>;
  /** For a repository's hook, the workspace folder that it came with. */
  root?: string;
}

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
