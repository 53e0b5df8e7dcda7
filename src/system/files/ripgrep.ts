import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";

/** The ripgrep in the first of these folders that has one, else one on PATH. */
export function findRipgrep(bundled: string[]): string | undefined {
  const onPath = (process.env.PATH ?? "").split(path.delimiter).filter(path.isAbsolute);
  return [...bundled, ...onPath]
    .map((folder) => path.join(folder, process.platform === "win32" ? "rg.exe" : "rg"))
    .find(fs.existsSync);
}

/** Where VS Code keeps its own, which has moved between versions. */
export function editorRipgrepFolders(appRoot: string): string[] {
  const packages = ["@vscode/ripgrep/bin", `@vscode/ripgrep-universal/bin/${process.platform}-${process.arch}`];
  return ["node_modules", "node_modules.asar.unpacked"].flatMap((modules) =>
    packages.map((name) => path.join(appRoot, modules, name)),
  );
}

export interface RipgrepRun {
  args: string[];
  cwd?: string;
  input?: string;
  signal: AbortSignal;
  /** Returns false to end the search. */
  onLine(line: string): boolean;
  /** Called for each file that `--max-filesize` leaves out. */
  onTooLarge?(file: string): void;
  onUnreadable?(file: string): void;
}

const TIME_LIMIT_MS = 30_000;

/** Ripgrep did not start, or crashed. */
export class RipgrepFailure extends Error {}

/** True if the search ran to its end. Throws for a pattern that ripgrep cannot read, and when it fails. */
export async function ripgrep(program: string, run: RipgrepRun): Promise<boolean> {
  return runOnce(program, run).catch((error) => {
    // Node throws some failures to start at once, and reports others as an event.
    throw String(error.syscall).startsWith("spawn") ? new RipgrepFailure(error.message) : error;
  });
}

async function runOnce(program: string, run: RipgrepRun): Promise<boolean> {
  const { args, cwd, input, signal, onLine, onTooLarge, onUnreadable } = run;
  // Only its debugging lines say which files it skipped.
  const child = spawn(program, ["--no-config", "--no-ignore-messages", ...(onTooLarge ? ["--debug"] : []), ...args], {
    cwd,
    env: {},
    windowsHide: true,
    timeout: TIME_LIMIT_MS,
    signal,
  });
  let complaint = "";
  readline.createInterface({ input: child.stderr }).on("line", (line) => {
    const large = /DEBUG\|.*?: ignoring (.*): \d+ bytes$/.exec(line)?.[1];
    const unreadable = /^(?:rg: )?(.+?): .*\(os error \d+\)$/.exec(line)?.[1];
    if (large) onTooLarge?.(large);
    else if (unreadable) onUnreadable?.(unreadable);
    else if (!/^(rg: )?DEBUG\|/.test(line)) complaint += `${line}\n`;
  });
  child.stdin.on("error", () => {}).end(input);
  readline.createInterface({ input: child.stdout }).on("line", (line) => child.killed || onLine(line) || child.kill());
  const [code, killedBy] = await once(child, "close");
  if (code === 2 && /regex|PCRE2|pattern|literal/.test(complaint))
    throw new Error(`The pattern is not valid: ${complaint.trim().slice(0, 500)}`);
  // Code 1 is for no match, and 2 also for a file that could not be read. With either, ripgrep says nothing else.
  if (!child.killed && code !== 0 && (complaint.trim() || (code !== 1 && code !== 2)))
    throw new RipgrepFailure(`ripgrep ended with ${code ?? killedBy}. ${complaint.trim().slice(0, 500)}`.trim());
  return !child.killed;
}
