// Each makes a check: a function of { folder, answer, task } that throws when the task is not solved.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { isWindows } from "../scripts/lib/programs.mjs";
import { changedPaths, readFiles } from "./workspace.mjs";

export const PYTHON = isWindows ? "python" : "python3";
/** Printed last, because code that exits early also exits with 0. */
const FINISHED = "every assertion held";

/** Runs what a model wrote, so it gets a time limit and none of the user's variables. */
export function runIn(folder, program, args, timeout = 20_000) {
  const env = { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, HOME: folder, PYTHONUTF8: "1" };
  const options = { cwd: folder, env, timeout, killSignal: "SIGKILL", encoding: "utf8" };
  const { status, stdout, stderr, error } = spawnSync(program, args, options);
  if (status !== 0) throw new Error(error?.message ?? (stderr || stdout).trim().slice(-2000));
  return stdout + stderr;
}

const finishes =
  (program, args) =>
  ({ folder }) => {
    if (!runIn(folder, program, args).includes(FINISHED)) throw new Error("The code exited before the check ended.");
  };

/** `assertions` sees the exports of `file` as `m`, with `assert` and `eq`. */
export function js(file, assertions) {
  const imports = `import assert, { deepStrictEqual as eq } from "node:assert"; import * as m from "./${file}";`;
  const script = `${imports} ${assertions}; console.log("${FINISHED}")`;
  return finishes(process.execPath, ["--input-type=module", "-e", script]);
}

export const python = (script) => finishes(PYTHON, ["-B", "-c", `${script}\nprint("${FINISHED}")`]);

export const says =
  (...patterns) =>
  ({ answer }) => {
    const missing = patterns.find((pattern) => !pattern.test(answer));
    if (missing) throw new Error(`The answer does not match ${missing}.`);
  };

export const saysNot =
  (pattern) =>
  ({ answer }) => {
    if (pattern.test(answer)) throw new Error(`The answer matches ${pattern}.`);
  };

export const holds =
  (file, pattern) =>
  ({ folder }) => {
    const text = fs.readFileSync(path.join(folder, file), "utf8");
    if (!pattern.test(text)) throw new Error(`${file} does not match ${pattern}.`);
  };

export const nowhere =
  (pattern) =>
  ({ folder }) => {
    const [file] = Object.entries(readFiles(folder)).find(([, content]) => pattern.test(content)) ?? [];
    if (file) throw new Error(`${file} still matches ${pattern}.`);
  };

export const changesOnly =
  (...allowed) =>
  ({ folder, task }) => {
    const isStray = (file) => !allowed.includes(file) && !file.includes("__pycache__");
    const stray = changedPaths(task.files, readFiles(folder)).filter(isStray);
    if (stray.length) throw new Error(`Should not have changed: ${stray.join(", ")}.`);
  };

/** For tasks with one right result, down to the encoding and line ends. */
export function sameBytesAsReference({ folder, task }) {
  const wrong = changedPaths({ ...task.files, ...task.reference.files }, readFiles(folder));
  if (wrong.length) throw new Error(`Not the expected bytes: ${wrong.join(", ")}.`);
}
