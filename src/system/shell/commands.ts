/** Runs each command as a fresh process in a group of its own. */
import type { ChildProcess } from "node:child_process";
import type { CommandRequest, CommandResult, CommandState, Shell } from "../../core/ports/shell";
import { unlessAborted, within } from "../../core/util";
import type { Folders } from "../files/folders";
import type { OutputFiles } from "../store/outputs";
import { Capture } from "./capture";
import type { Protection } from "./guard";
import { type Launch, start } from "./launch";
import { readText } from "./output-text";
import { ProcessGroups } from "./process-groups";
import { Scratch } from "./scratch";
import { TestRun } from "./test-run";
import { childEnvironment, userShell } from "./user-shell";
import type { Virtualenvs } from "./virtualenv";

/** Where a command shows while it runs. `interrupt` is the user's Ctrl+C. */
export type Display = (request: CommandRequest, interrupt: () => void) => CommandView;

export interface CommandView {
  write(text: string): void;
  /** The task has gone on without waiting for it. */
  moveToBackground?(): void;
  end(state: CommandState): void;
}

/** The sandbox, for one task. */
export interface Confinement {
  /** Undefined when the task is stopped first. */
  start(launch: Launch, signal: AbortSignal): Promise<ChildProcess | undefined>;
  /** Takes what the sandbox has put in the workspace out of an unconfined command's way. */
  tidy(): void;
}

export interface CommandRunner extends Shell {
  /** With `move`, the command runs somewhere else, and is not shown. */
  run(request: CommandRequest, signal: AbortSignal, move?: (launch: Launch) => Launch): Promise<CommandResult>;
}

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
  end(as: "stopped" | "timedOut" | "watching"): Promise<void>;
}

/** A child that outlives the shell may hold the pipe open for ever. */
const DRAIN_MS = 200;
const FIRST_OUTPUT_MS = 5000;
const PAUSE_MS = 700;
/** How long a look at an overdue command waits for its end, since each look costs a request. */
const OVERDUE_WAIT_MS = 60_000;

const unseen: Display = () => ({ write() {}, end() {} });

export class Commands {
  readonly scratch: Scratch = new Scratch(() => this.groups.tellWatchdog());
  readonly groups = new ProcessGroups(this.scratch.root);
  private readonly background = new Map<string | undefined, Job>();

  constructor(readonly shell = userShell()) {}

  /** The Shell port for one task. Background commands outlive it. */
  portFor(
    folders: Folders,
    outputs: OutputFiles,
    display: Display,
    sandbox?: Confinement,
    virtualenvs?: Virtualenvs,
    protection: Protection = { globs: [], find: async () => ({ readOnly: [], hidden: [], pinned: [] }) },
  ): CommandRunner {
    let inherited: Record<string, string> | undefined;
    const jobOf = (id: string): Job | undefined => this.background.get(outputs.fileOf(id));
    return {
      dialect: this.shell.dialect,
      async virtualenv(cwd) {
        const folder = await virtualenvs?.find(folders.absolute(cwd.path));
        return folder && (folders.relative(folder) ?? folder);
      },
      run: async (request, signal, move) => {
        inherited ??= childEnvironment(outputs.redact);
        // Loaded here, so that they cost a host's start nothing.
        const { guard } = await import("./guard");
        const { env, mask } = await guard(request, inherited, folders, protection);
        const usual: Launch = {
          argv: [this.shell.program, ...this.shell.argsFor(request.command)],
          cwd: folders.absolute(request.cwd.path),
          env: virtualenvs ? await virtualenvs.activate(env, request) : env,
        };
        if (request.confined && !sandbox) throw new Error("There is no sandbox, so the command was not run.");
        if (!request.confined) sandbox?.tidy();
        const placed = move?.(usual) ?? usual;
        const testRun = request.runsTests && new TestRun(request, placed, this.scratch.folder());
        const launch = testRun?.launch ?? placed;
        await unlessAborted(this.groups.ready(), signal);
        if (signal.aborted) return { output: { text: "" }, state: { is: "stopped" } };
        const child = request.confined ? await sandbox?.start(launch, signal) : start(launch);
        if (!child) return { output: { text: "" }, state: { is: "stopped" } };
        const job = await this.follow(child, request, new Capture(outputs, mask), move ? unseen : display, testRun);
        void testRun?.watching.then(() => job.end("watching"));
        if (request.background)
          await within(FIRST_OUTPUT_MS, unlessAborted(Promise.race([job.ended, job.paused]), signal));
        else await within(request.timeoutMs, unlessAborted(job.ended, signal));
        if (job.state.is === "running") {
          if (signal.aborted) await job.end("stopped");
          else if (request.background || request.outlivesTimeout) this.leaveRunning(job, request, outputs, signal);
          else await job.end("timedOut");
        }
        // Bubblewrap ends what a command leaves behind.
        const mayLeaveChildren = !request.confined || process.platform !== "linux";
        const lingers =
          job.state.is === "running" || (job.state.is === "exited" && mayLeaveChildren && this.groups.has(job.pid));
        if (job.state.is === "running") void job.ended.then(() => testRun?.finish());
        const tests = job.state.is === "running" ? undefined : testRun?.finish();
        return { output: job.capture.take(), state: job.state, lingers, tests };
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
    this.scratch.dispose();
  }

  private leaveRunning(job: Job, request: CommandRequest, outputs: OutputFiles, stop: AbortSignal): void {
    this.background.set(outputs.fileOf(job.capture.save() ?? ""), job);
    if (request.background) return;
    job.isOverdue = true;
    job.view.moveToBackground?.();
    // Nobody asked for it to stay, so Stop still ends it.
    stop.addEventListener("abort", () => job.state.is === "running" && job.end("stopped"));
  }

  private async follow(
    child: ChildProcess,
    request: CommandRequest,
    capture: Capture,
    display: Display,
    testRun?: TestRun,
  ): Promise<Job> {
    const { pid } = child;
    if (pid === undefined) throw await new Promise((resolve) => child.once("error", resolve));
    this.groups.add(pid);

    let endedAs: CommandState | undefined;
    let pause: NodeJS.Timeout | undefined;
    const closed = new Promise((resolve) => child.once("close", () => resolve(true)));
    const reading: Promise<void>[] = [];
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
        // Once the pipes have closed, only decoding is left.
        if (await within(DRAIN_MS, closed)) await Promise.allSettled(reading);
        job.state = endedAs ?? state;
        view.end(job.state);
        this.groups.release(pid);
      }),
      paused: new Promise((resolve) => {
        const onData = (text: string): void => {
          capture.write(text);
          view.write(text);
          testRun?.write(text);
          if (request.background) pause = pause?.refresh() ?? setTimeout(resolve, PAUSE_MS);
        };
        for (const stream of [child.stdout, child.stderr])
          if (stream) reading.push(readText(stream, onData).catch(() => {}));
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
