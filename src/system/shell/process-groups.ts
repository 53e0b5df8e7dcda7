import { type ChildProcess, spawn } from "node:child_process";
import { inSystemFolder } from "./programs";
import type { Jobs } from "./windows-jobs";

const GRACE_MS = 1000;
const DETACHED = { detached: true, stdio: "ignore", windowsHide: true } as const;

/** The process groups of running commands. They end with the window, even if the extension host is killed outright. */
export class ProcessGroups {
  private readonly groups = new Set<number>();
  private watchdog?: ChildProcess;
  private jobsStarting?: Promise<void>;
  private jobs?: Jobs;

  /** `scratch` is a folder that is to go with them. */
  constructor(private readonly scratch: string) {}

  /** To be awaited before a process is started. Only on Windows, and only the first time, does it take any time. */
  async ready(): Promise<void> {
    if (process.platform !== "win32") return;
    this.jobsStarting ??= import("./windows-jobs").then(async ({ startJobs }) => {
      this.jobs = await startJobs();
    });
    await this.jobsStarting;
  }

  add(pid: number): void {
    this.groups.add(pid);
    this.jobs?.add(pid);
    this.tellWatchdog();
  }

  /** After a group's leader has exited. Children that it left behind stay watched. */
  release(pid: number): void {
    if (process.platform !== "win32" && signal(pid, 0)) return;
    this.groups.delete(pid);
    this.tellWatchdog();
  }

  has(pid: number): boolean {
    return this.groups.has(pid);
  }

  end(pid: number): void {
    if (!this.groups.has(pid)) return;
    if (process.platform === "win32") {
      this.groups.delete(pid);
      if (this.jobs) this.jobs.end(pid);
      // Detached, since Node ends its other children as it exits.
      else spawn(inSystemFolder("taskkill.exe"), ["/pid", String(pid), "/t", "/f"], DETACHED).on("error", () => {});
    } else if (!signal(pid, "SIGTERM")) this.release(pid);
    else {
      setTimeout(() => {
        signal(pid, "SIGKILL");
        this.groups.delete(pid);
        this.tellWatchdog();
      }, GRACE_MS);
    }
  }

  dispose(): void {
    for (const pid of this.groups) this.end(pid);
    this.watchdog?.stdin?.end();
    this.jobs?.dispose();
  }

  /** The watchdog remembers the last line that it read, and kills those groups when our end of the pipe closes. */
  tellWatchdog(): void {
    if (process.platform === "win32") return;
    if (!this.watchdog) {
      const script =
        'while read -r line; do groups=$line; done; for group in $groups; do kill -s KILL -- "-$group"; done; rm -rf -- "$0"';
      this.watchdog = spawn("/bin/sh", ["-c", script, this.scratch], {
        stdio: ["pipe", "ignore", "ignore"],
        detached: true,
        env: { PATH: "/usr/bin:/bin" },
      });
      this.watchdog.on("error", () => {}).stdin?.on("error", () => {});
    }
    this.watchdog.stdin?.write(`${[...this.groups].join(" ")}\n`);
  }
}

function signal(group: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, name);
  } catch {
    return false;
  }
}
