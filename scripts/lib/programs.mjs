import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { atExit } from "./exit.mjs";
import { projectRoot } from "./paths.mjs";
import { waitFor } from "./wait.mjs";

export const isWindows = process.platform === "win32";

/** The first of these programs that exists. Each is a name on PATH or an absolute path. */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter(Boolean);
  const endings = isWindows ? ["", ".exe"] : [""];
  return names
    .flatMap((name) => (path.isAbsolute(name) ? name : folders.map((folder) => path.join(folder, name))))
    .flatMap((file) => endings.map((ending) => file + ending))
    .find((file) => fs.existsSync(file) && fs.statSync(file).isFile());
}

/** Runs a program to its end, and throws if it fails. With `quiet`, its output is shown only then. */
export function run(program, args, { quiet = false, ...options } = {}) {
  const stdio = quiet ? "pipe" : "inherit";
  const result = spawnSync(program, args, { cwd: projectRoot, stdio, encoding: "utf8", ...options });
  if (result.status === 0) return result.stdout;
  const cause = result.error?.message ?? result.signal ?? `exit code ${result.status}`;
  const output = quiet ? `\n${result.stdout ?? ""}${result.stderr ?? ""}` : "";
  throw new Error(`"${path.basename(program)} ${args.join(" ")}" failed (${cause})${output}`);
}

export function npm(args, options) {
  // On Windows npm is a batch file, which only a shell can start.
  return run("npm", args, { shell: isWindows, ...options });
}

/** Starts a server that ends, with its children, on `stop()` or when this process does. */
export function startServer(program, args, { name = path.basename(program), ...options } = {}) {
  const child = spawn(program, args, { ...options, detached: !isWindows, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  let ended = false;
  const remember = (data) => {
    output = (output + data).slice(-8000);
  };
  child.stdout.on("data", remember);
  child.stderr.on("data", remember);
  child.on("error", remember).on("close", () => {
    ended = true;
  });

  const stop = atExit(() => {
    try {
      process.kill(isWindows ? child.pid : -child.pid, "SIGKILL");
    } catch {
      // It had already ended.
    }
  });

  /** Waits until `isReady(output)` is truthy. A server that fails to start is stopped, and its last words told. */
  async function ready(isReady, timeout) {
    const check = () => {
      if (ended) throw new Error(`${name} ended while starting`);
      return isReady(output);
    };
    try {
      return await waitFor(name, check, { timeout, interval: 100 });
    } catch (error) {
      stop();
      throw new Error(`${error.message}:\n${output.split("\n").slice(-15).join("\n")}`);
    }
  }

  return { ready, stop, stdout: child.stdout };
}
