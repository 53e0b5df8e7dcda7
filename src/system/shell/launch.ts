import { type ChildProcess, spawn } from "node:child_process";
import type { Shell } from "../../core/ports/shell";

export interface UserShell {
  name: string;
  program: string;
  dialect: Shell["dialect"];
  argsFor(command: string): string[];
  /** A hook reads stdin, and its stdout and stderr mean different things. */
  argsForHook(command: string): string[];
}

export interface Launch {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  /** Without it, stdin is closed. */
  input?: string;
  /** Folders of our own that it may write to, also in the sandbox. */
  writable?: string[];
}

/** In a process group of its own. `extraPipe` is its descriptor 3. */
export function start({ argv: [program = "", ...args], cwd, env, input }: Launch, extraPipe = false): ChildProcess {
  const child = spawn(program, args, {
    cwd,
    env,
    stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe", extraPipe ? "pipe" : "ignore"],
    detached: process.platform !== "win32",
    windowsHide: true,
  });
  child.stdin?.on("error", () => {}).end(input);
  return child;
}
