/** Runs each command as a fresh process in a group of its own. */
import { spawn } from "node:child_process";
import type { CommandRequest, CommandState, Shell } from "../../core/ports";
import { unlessAborted, within } from "../../core/util";
import type { Folders } from "../files/folders";
import type { OutputFiles } from "../store/outputs";
import { Capture } from "./capture";
import { ProcessGroups } from "./process-groups";
import { childEnvironment, userShell } from "./user-shell";

/** Where a command shows while it runs. `interrupt` is the user's Ctrl+C. */
export type Display = (
  request: CommandRequest,
  interrupt: () => void,
) => { write(text: string): void; end(state: CommandState): void };

interface Job {
  pid: number;
  capture: Capture;
  state: CommandState;
  ended: Promise<void>;
  /** Resolves once the command has printed something and then paused. */
  paused: Promise<void>;
  end(as: "stopped" | "timedOut"): Promise<void>;
}

/** A child that outlives the shell may hold the pipe open for ever. */
const DRAIN_MS = 200;
const FIRST_OUTPUT_MS = 5000;
const PAUSE_MS = 700;

export class Commands {
  readonly shell = userShell();
  private readonly groups = new ProcessGroups();
  private readonly background = new Map<string | undefined, Job>();

  /** The Shell port for one task. Background commands outlive it. */
  portFor(folders: Folders, outputs: OutputFiles, display: Display): Shell {
    let env: Record<string, string> | undefined;
    const jobOf = (id: string): Job | undefined => this.background.get(outputs.fileOf(id));
    return {
      dialect: this.shell.dialect,
      run: async (request, signal) => {
        env ??= childEnvironment(outputs.redact);
        const job = await this.start(request, folders.absolute(request.cwd.path), env, new Capture(outputs), display);
        if (request.background)
          await within(FIRST_OUTPUT_MS, unlessAborted(Promise.race([job.ended, job.paused]), signal));
        else await within(request.timeoutMs, unlessAborted(job.ended, signal));
        if (job.state.is === "running") {
          if (signal.aborted) await job.end("stopped");
          else if (!request.background) await job.end("timedOut");
          else this.background.set(outputs.fileOf(job.capture.save() ?? ""), job);
        }
        const lingers = job.state.is === "running" || (job.state.is === "exited" && this.groups.has(job.pid));
        return { output: job.capture.take(), state: job.state, lingers };
      },
      stateOf(id) {
        jobOf(id)?.capture.endLine();
        return jobOf(id)?.state;
      },
      stop: async (id) => jobOf(id)?.end("stopped"),
    };
  }

  /** Lets a branched chat reach the background command, if any, whose output file it has been given. */
  share(from: string, to: string): void {
    const job = this.background.get(from);
    if (job) this.background.set(to, job);
  }

  dispose(): void {
    this.groups.dispose();
  }

  private async start(
    request: CommandRequest,
    cwd: string,
    env: Record<string, string>,
    capture: Capture,
    display: Display,
  ): Promise<Job> {
    const child = spawn(this.shell.program, this.shell.argsFor(request.command), {
      cwd,
      env,
      stdio: ["ignore", "pipe", "pipe"],
      detached: process.platform !== "win32",
      windowsHide: true,
    });
    const { pid } = child;
    if (pid === undefined) throw await new Promise((resolve) => child.once("error", resolve));
    this.groups.add(pid);

    let endedAs: CommandState | undefined;
    let pause: NodeJS.Timeout | undefined;
    const closed = new Promise((resolve) => child.once("close", resolve));
    const exited = new Promise<CommandState>((resolve) => {
      child.once("exit", (code, signal) =>
        resolve(code === null ? { is: "killed", signal: signal ?? "a signal" } : { is: "exited", code }),
      );
    });
    const view = display(request, () => job.end("stopped"));
    const job: Job = {
      pid,
      capture,
      state: { is: "running" },
      ended: exited.then(async (state) => {
        await within(DRAIN_MS, closed);
        job.state = endedAs ?? state;
        view.end(job.state);
        this.groups.release(pid);
      }),
      paused: new Promise((resolve) => {
        const onData = (text: string): void => {
          capture.write(text);
          view.write(text);
          if (request.background) pause = pause?.refresh() ?? setTimeout(resolve, PAUSE_MS);
        };
        for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", onData);
      }),
      end: async (as) => {
        endedAs ??= { is: as };
        this.groups.end(pid);
        // A process that cannot be killed, such as one under sudo, must not hold the task.
        await within(3000, job.ended);
      },
    };
    return job;
  }
}
