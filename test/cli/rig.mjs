// Runs the built command line as a user would, in a scratch folder with a scratch home.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { waitFor } from "../../scripts/lib/wait.mjs";
import { startInTerminal } from "../rig/pseudo-terminal.mjs";
import { startScriptedModel } from "../rig/scripted-model.mjs";
import { scratch } from "../unit/scratch.mjs";

const BUILT = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

export async function project(contents, { program = BUILT } = {}) {
  const [files, home, model] = [scratch(contents), scratch(), await startScriptedModel()];
  onTestFinished(model.close);
  const base = {
    PATH: process.env.PATH,
    HOME: home.root,
    TERM: "xterm-256color",
    MYAGENT_BASE_URL: model.url,
    MYAGENT_MODEL: "scripted",
    MYAGENT_LOCAL_SERVERS: "",
  };

  /** With no terminal. `input` is piped in; with `null`, the pipe stays open. */
  function start(args, { env, cwd = ".", input = "" } = {}) {
    const child = spawn(process.execPath, [program, ...args], { cwd: files.path(cwd), env: { ...base, ...env } });
    onTestFinished(() => child.kill("SIGKILL"));
    child.stdin.on("error", () => {});
    if (input !== null) child.stdin.end(input);
    const output = { stdout: "", stderr: "" };
    for (const name of Object.keys(output))
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
      });
    return {
      child,
      shows: (text) => waitFor(`"${text}"`, () => output.stdout.includes(text)),
      ended: once(child, "close").then(([code]) => ({ code, ...output })),
    };
  }

  /** In a real pseudo-terminal. `line` is a shell's line, in which `myagent` is the program. */
  function open(line = "myagent", { env, ...size } = {}) {
    const script = `myagent() { ${line.startsWith("myagent") && !/[|;]/.test(line) ? "exec" : ""} "$NODE" "$PROGRAM" "$@"; }; ${line}`;
    const all = { ...base, NODE: process.execPath, PROGRAM: program, ...env };
    const terminal = startInTerminal("sh", ["-c", script], { cwd: files.root, env: all, ...size });
    onTestFinished(async () => {
      terminal.kill();
      await terminal.ended;
    });
    return terminal;
  }
  return { files, home, model, start, open, run: (args, options) => start(args, options).ended };
}
