import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { atExit } from "../../scripts/lib/exit.mjs";

/** Another agent's program, which works on one task, prints its answer and exits. */
export function openPeer(program, args, { cwd, env }) {
  let child;
  const stop = atExit(() => {
    try {
      process.kill(-child.pid, "SIGKILL");
    } catch {
      // It had already ended.
    }
  });

  async function run() {
    child = spawn(program, args, { cwd, env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
    const [output, errors, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
    return code === 0 ? { status: "done", answer: output.trim() } : { status: "error", answer: errors.trim() };
  }
  return { run, stop, close: stop };
}
