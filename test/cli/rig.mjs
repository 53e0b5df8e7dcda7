// Runs the built command line as a user would, in a scratch folder with a scratch home.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";
import { onTestFinished } from "vitest";
import { waitFor } from "../../scripts/lib/wait.mjs";
import { startScriptedModel } from "../rig/scripted-model.mjs";
import { scratch } from "../unit/scratch.mjs";

const BUILT = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

export async function project(contents, { program = BUILT } = {}) {
  const [files, home, model] = [scratch(contents), scratch(), await startScriptedModel()];
  onTestFinished(model.close);
  const base = { PATH: process.env.PATH, HOME: home.root, MYAGENT_BASE_URL: model.url, MYAGENT_MODEL: "scripted" };

  /** With `terminal`, under util-linux's `script`, which gives it one. Its input stays open. */
  function start(args, { env, terminal, cwd = "." } = {}) {
    const command = [process.execPath, program, ...args];
    const [file, ...rest] = terminal
      ? ["script", "-qefc", `exec ${command.map(quoted).join(" ")}`, "/dev/null"]
      : command;
    const child = spawn(file, rest, { cwd: files.path(cwd), env: { ...base, TERM: "xterm-256color", ...env } });
    onTestFinished(() => child.kill("SIGKILL"));
    const output = { stdout: "", stderr: "" };
    for (const name of Object.keys(output))
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
      });
    let seen = 0;
    return {
      child,
      type: (keys) => child.stdin.write(keys),
      /** Waits for text that comes after what was waited for before. */
      async shows(text) {
        const end = () => stripVTControlCharacters(output.stdout).indexOf(text, seen) + 1;
        seen = await waitFor(`"${text}"`, end);
      },
      ended: once(child, "close").then(([code]) => ({ code, ...output })),
    };
  }
  return { files, home, model, start, run: (args, options) => start(args, options).ended };
}
