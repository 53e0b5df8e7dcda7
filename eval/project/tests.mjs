// Finds and runs the tests of a project's copy, as MyAgent would.
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { stripVTControlCharacters } from "node:util";
import { atExit } from "../../scripts/lib/exit.mjs";
import { isWindows } from "../../scripts/lib/programs.mjs";
import { relocated } from "./copy.mjs";
import { DiskWorkspace, Folders, Projects, Virtualenvs } from "./runtime.mjs";

/** The model's address and key, and what tells a program of another folder than the one it runs in. */
const NOT_INHERITED = /^(MYAGENT_|OPENAI_|GIT_|npm_|(INIT_CWD|PWD|OLDPWD)$)/;
const OUTPUT_LIMIT = 200_000;

const foldersOf = (copy) => new Folders([{ name: path.basename(copy), path: copy }]);

/** The user's environment, HOME included, since that is where compilers and their caches are found. */
export function environmentOf({ folder, copy }) {
  const kept = Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name));
  return Object.fromEntries(kept.map(([name, value]) => [name, relocated(value, folder, copy)]));
}

export async function findTestCommand(copy) {
  const shell = { dialect: isWindows ? "powershell" : "posix", async virtualenv() {} };
  const [first] = await new Projects(new DiskWorkspace(foldersOf(copy), undefined), shell).atRoot();
  return first?.command;
}

/** With the project's virtualenv active, as MyAgent has it for each command. */
export function testEnvironmentOf(project) {
  // Python takes a file of the same size, written in the same second, for the one that it has compiled.
  const usual = { ...environmentOf(project), PYTHONDONTWRITEBYTECODE: "1" };
  return new Virtualenvs(foldersOf(project.copy)).activate(usual, { command: project.command, cwd: { path: "." } });
}

/** Resolves to { outcome, output, seconds }. The outcome is passed, failed or hung. */
export async function runTests(project, limitSeconds) {
  const { copy, command } = project;
  const env = await testEnvironmentOf(project);
  const start = performance.now();
  const shell = isWindows ? "powershell.exe" : true;
  const child = spawn(command, { cwd: copy, env, shell, detached: !isWindows, stdio: ["ignore", "pipe", "pipe"] });
  const stop = atExit(() => endTree(child));
  let output = "";
  let hasHung = false;
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => {
      output = (output + text).slice(-OUTPUT_LIMIT);
    });
  }
  const timer = setTimeout(() => {
    hasHung = true;
    stop();
    child.stdout.destroy();
    child.stderr.destroy();
  }, limitSeconds * 1000);
  // A server that the tests leave behind would hold their output open.
  child.on("exit", stop);
  const [code] = await once(child, "close").finally(() => clearTimeout(timer));
  const outcome = hasHung ? "hung" : code === 0 ? "passed" : "failed";
  return { outcome, output: stripVTControlCharacters(output), seconds: (performance.now() - start) / 1000 };
}

function endTree({ pid, exitCode }) {
  try {
    if (!isWindows) process.kill(-pid, "SIGKILL");
    else if (exitCode === null) spawn("taskkill", ["/pid", String(pid), "/t", "/f"], { stdio: "ignore" });
  } catch {
    // It had already ended.
  }
}
