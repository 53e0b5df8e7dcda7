import { type ChildProcess, execFile, spawn } from "node:child_process";

const GRACE_MS = 1000;

/** The process groups of running commands. They end with the window, even if the extension host is killed outright. */
export class ProcessGroups {
  private readonly groups = new Set<number>();
  private watchdog?: ChildProcess;

  /** `scratch` is a folder that is to go with them. */
  constructor(private readonly scratch: string) {}

  add(pid: number): void {
    this.groups.add(pid);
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
    if (process.platform === "win32")
      execFile("taskkill", ["/pid", String(pid), "/t", "/f"], { windowsHide: true }, () => {});
    else if (signal(pid, "SIGTERM")) {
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
