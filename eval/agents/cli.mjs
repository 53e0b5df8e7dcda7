import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { text } from "node:stream/consumers";
import { atExit } from "../../scripts/lib/exit.mjs";
import { writeFiles } from "../workspace.mjs";

/** MyAgent's command line. It has no language servers, so an edit's new errors are not reported to the model. */
export function openCli({ task, folder, home, url, model, options }) {
  const { actions, maxTurns, contextWindow } = options;
  const settings = { actions, maxTurns, contextWindow, verifyCommand: task.verify };
  writeFiles(home, { ".myagent/config.json": JSON.stringify({ llm: { base_url: url, model }, settings }) });
  const env = {
    ...(task.env ?? { PATH: process.env.PATH, HOME: home }),
    MYAGENT_HOME: path.join(home, ".myagent"),
    // A task that brings the user's HOME would bring their global packages too.
    ...(task.env && { npm_config_prefix: path.join(home, "npm") }),
  };
  let child;

  async function run() {
    const args = [path.join(options.root, "dist/cli/main.js"), "--yes", "--json", "--", task.prompt];
    child = spawn(process.execPath, args, { cwd: folder, env, stdio: ["ignore", "pipe", "pipe"] });
    const [result, transcript] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    if (!result) throw new Error(`myagent gave no result:\n${transcript.slice(-2000)}`);
    return JSON.parse(result);
  }
  return { run, stop: () => child?.kill("SIGINT"), close: atExit(() => child?.kill()) };
}
