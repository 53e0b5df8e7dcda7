import fs from "node:fs";
import path from "node:path";
import { codeOf, ifPresent } from "../files/disk";

/** Loaded with the first lock: that takes about 20 ms, which activation cannot spare. */
const lockfile = (): typeof import("proper-lockfile") => require("proper-lockfile");

/** A holder renews its lock twice in this time. One that does not has hung, or gone with its machine. */
const STALE_MS = 20_000;

/** A lock between processes, and within one. It is the folder `<file>.lock`, beside the holder's id in `<file>.pid`. */
export class Lock {
  /** False once another process has taken it over as stale. */
  isHeld = true;
  private readonly unlock: () => void;

  private constructor(private readonly file: string) {
    const onCompromised = (): void => {
      this.isHeld = false;
    };
    this.unlock = lockfile().lockSync(file, { realpath: false, stale: STALE_MS, onCompromised });
  }

  /** Undefined while someone else holds it. */
  static take(file: string): Lock | undefined {
    fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
    // After a crash, the window that comes back should not have to wait for the lock to grow stale.
    if (hasEnded(file))
      for (const ending of ["pid", "lock"]) fs.rmSync(`${file}.${ending}`, { recursive: true, force: true });
    try {
      const lock = new Lock(file);
      lock.recordHolder();
      return lock;
    } catch (error) {
      if (codeOf(error) === "ELOCKED") return undefined;
      throw error;
    }
  }

  static isTaken(file: string): boolean {
    return lockfile().checkSync(file, { realpath: false, stale: STALE_MS }) && !hasEnded(file);
  }

  release(): void {
    if (!this.isHeld) return;
    this.isHeld = false;
    fs.rmSync(`${this.file}.pid`, { force: true });
    this.unlock();
  }

  private recordHolder(): void {
    try {
      fs.writeFileSync(`${this.file}.pid`, String(process.pid));
    } catch {
      // On a full disk the lock still holds. It is only slower to be taken over.
    }
  }
}

/** True if no process has the holder's id. If one has, it may be another that reuses the id, so the lock's age decides. */
function hasEnded(file: string): boolean {
  const pid = Number(ifPresent(() => fs.readFileSync(`${file}.pid`, "utf8")));
  try {
    return pid > 0 && !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}
