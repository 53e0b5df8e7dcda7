import { type ChildProcess, spawn } from "node:child_process";

export interface Launch {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

/** In a process group of its own, with no input. `extraPipe` is its descriptor 3. */
export function start({ argv: [program = "", ...args], cwd, env }: Launch, extraPipe = false): ChildProcess {
  return spawn(program, args, {
    cwd,
    env,
    stdio: ["ignore", "pipe", "pipe", extraPipe ? "pipe" : "ignore"],
    detached: process.platform !== "win32",
    windowsHide: true,
  });
}
