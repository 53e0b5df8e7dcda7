/** Runs each command as a fresh process in a group of its own. */
import { spawn } from "node:child_process";
import type { CommandRequest, CommandState, Shell } from "../../core/ports";
import { unlessAborted, within } from "../../core/util";
import type { Folders } from "../files/folders";
import type { OutputFiles } from "../store/outputs";
import { Capture } from "./capture";
import { ProcessGroups } from "./process-groups";
import { childEnvironment, userShell, withGitSettings } from "./user-shell";

/** Where a command shows while it runs. `interrupt` is the user's Ctrl+C. */
export type Display = (request: CommandRequest, interrupt: () => void) => CommandView;

export interface CommandView {
  write(text: string): void;
  /** The task has gone on without waiting for it. */
  moveToBackground?(): void;
  end(state: CommandState): void;
}

interface Launch {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

/** Turns a command line into one that runs it in the sandbox. `release` is called when it has ended. */
export type Confine = (launch: Launch) => Promise<Omit<Launch, "cwd"> & { release(): void }>;

interface Job {
  pid: number;
  capture: Capture;
  view: CommandView;
  state: CommandState;
  ended: Promise<void>;
  /** It was meant to end, and outlived its time. */
  isOverdue?: boolean;
  /** Resolves once the command has printed something and then paused. */
  paused: Promise<void>;
  end(as: "stopped" | "timedOut"): Promise<void>;
}

/** A child that outlives the shell may hold the pipe open for ever. */
const DRAIN_MS = 200;
const FIRST_OUTPUT_MS = 5000;
const PAUSE_MS = 700;
/** How long a look at an overdue command waits for its end, since each look costs a request. */
const OVERDUE_WAIT_MS = 60_000;

export class Commands {
  readonly shell = userShell();
  private readonly groups = new ProcessGroups();
  private readonly background = new Map<string | undefined, Job>();

  /** The Shell port for one task. Background commands outlive it. */
  portFor(folders: Folders, outputs: OutputFiles, display: Display, confine?: Confine): Shell {
    let inherited: Record<string, string> | undefined;
    const jobOf = (id: string): Job | undefined => this.background.get(outputs.fileOf(id));
    return {
      dialect: this.shell.dialect,
      run: async (request, signal) => {
        inherited ??= childEnvironment(outputs.redact);
        const plain: Launch = {
          argv: [this.shell.program, ...this.shell.argsFor(request.command)],
          cwd: folders.absolute(request.cwd.path),
          env: withGitSettings(inherited, request),
        };
        if (request.confined && !confine) throw new Error("There is no sandbox, so the command was not run.");
        const confining = request.confined ? confine?.(plain) : undefined;
        const confined = confining && (await unlessAborted(confining, signal));
        const release = (): unknown =>
          confining?.then(
            (each) => each.release(),
            () => {},
          );
        if (signal.aborted) {
          release();
          return { output: { text: "" }, state: { is: "stopped" } };
        }
        const job = await this.start(request, { ...plain, ...confined }, new Capture(outputs), display).catch(
          (error) => {
            release();
            throw error;
          },
        );
        void job.ended.then(release);
        if (request.background)
          await within(FIRST_OUTPUT_MS, unlessAborted(Promise.race([job.ended, job.paused]), signal));
        else await within(request.timeoutMs, unlessAborted(job.ended, signal));
        if (job.state.is === "running") {
          if (signal.aborted) await job.end("stopped");
          else if (request.background || request.outlivesTimeout) this.leaveRunning(job, request, outputs, signal);
          else await job.end("timedOut");
        }
        // Bubblewrap ends what a command leaves behind.
        const mayLeaveChildren = !confined || process.platform !== "linux";
        const lingers =
          job.state.is === "running" || (job.state.is === "exited" && mayLeaveChildren && this.groups.has(job.pid));
        return { output: job.capture.take(), state: job.state, lingers };
      },
      async stateOf(id, signal) {
        const job = jobOf(id);
        if (job?.isOverdue) await within(OVERDUE_WAIT_MS, unlessAborted(job.ended, signal));
        job?.capture.endLine();
        return job?.state;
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

  private leaveRunning(job: Job, request: CommandRequest, outputs: OutputFiles, stop: AbortSignal): void {
    this.background.set(outputs.fileOf(job.capture.save() ?? ""), job);
    if (request.background) return;
    job.isOverdue = true;
    job.view.moveToBackground?.();
    // Nobody asked for it to stay, so Stop still ends it.
    stop.addEventListener("abort", () => job.state.is === "running" && job.end("stopped"));
  }

  private async start(
    request: CommandRequest,
    { argv: [program = "", ...args], cwd, env }: Launch,
    capture: Capture,
    display: Display,
  ): Promise<Job> {
    const child = spawn(program, args, {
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
      view,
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
