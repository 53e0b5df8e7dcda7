import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { atExit } from "../../scripts/lib/exit.mjs";
import { writeFiles } from "../workspace.mjs";

/** pi as it comes, in print mode and offline. It has no turn limit, so the proxy supplies one. */
export function openPi({ task, folder, home, url, model, options }) {
  const models = [{ id: model, contextWindow: options.contextWindow }];
  const provider = { baseUrl: url, api: "openai-completions", apiKey: "unused", models };
  writeFiles(home, {
    ".pi/agent/models.json": JSON.stringify({ providers: { eval: provider } }),
    ".pi/agent/settings.json": JSON.stringify({ enableAnalytics: false }),
  });
  const env = { PATH: process.env.PATH, HOME: home, PI_OFFLINE: "1", PI_SKIP_VERSION_CHECK: "1" };
  let child;
  const stop = atExit(() => {
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {
      // It had already ended.
    }
  });

  async function run() {
    const args = ["--provider", "eval", "--model", model, "-p", task.prompt];
    child = spawn(options.pi, args, { cwd: folder, env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
    const [answer, errors, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return code === 0 ? { status: "done", answer: answer.trim() } : { status: "error", answer: errors.trim() };
  }
  return { run, stop, close: stop };
}
