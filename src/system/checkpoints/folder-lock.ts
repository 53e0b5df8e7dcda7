/** Lets one task at a time change a folder, across chats, windows and the command line. */
import fs from "node:fs";
import path from "node:path";
import { ifPresent, sha256 } from "../files/disk";
import type { Folders } from "../files/folders";
import { Lock } from "../store/lock";

/** Beside each lock, a file with this ending names its folder, so that a folder inside another is noticed. */
const FOLDER = ".folder";

const contains = (outer: string, inner: string): boolean =>
  path.join(inner, path.sep).startsWith(path.join(outer, path.sep));

/** One task's lock on its folders. Make it when the task starts. */
export class FolderLock {
  private readonly store: string;
  private readonly folders: string[];
  private held?: { lock: Lock; file: string }[];
  private readonly changedAt: number | undefined;
  private isDisturbed: boolean;

  /** `shared` is the folder in which all hosts on this machine keep their locks. */
  constructor(shared: string, { roots }: Folders) {
    this.store = path.join(shared, "locks");
    this.folders = [...new Set(roots.map(({ real }) => real))];
    this.changedAt = this.lastChange();
    this.isDisturbed = this.isTakenByOthers([]);
  }

  /** False again if this process was suspended for so long that another task took the folder over. */
  get isHeld(): boolean {
    return this.held?.every(({ lock }) => lock.isHeld) ?? false;
  }

  /** Whether another task may have changed the folders between this one's start and its taking the lock. */
  othersMayHaveWorked(): boolean {
    return this.isDisturbed || (!this.isHeld && this.lastChange() !== this.changedAt);
  }

  tryTake(): boolean {
    if (this.isHeld) return true;
    this.isDisturbed = this.othersMayHaveWorked();
    this.release();
    if (this.isTakenByOthers([])) return false;
    this.held = [];
    try {
      for (const folder of this.folders) {
        const file = path.join(this.store, sha256(folder).slice(0, 16));
        const lock = Lock.take(file);
        if (!lock) break;
        this.held.push({ lock, file });
        fs.writeFileSync(file + FOLDER, folder);
      }
    } catch {
      // With a full or read-only home folder, nobody can take a lock. That must not forbid all work.
      return true;
    }
    const own = this.held.map(({ file }) => file);
    if (own.length < this.folders.length || this.isTakenByOthers(own)) this.release();
    return this.isHeld;
  }

  release(): void {
    for (const { lock, file } of this.held ?? []) {
      if (lock.isHeld) fs.rmSync(file + FOLDER, { force: true });
      lock.release();
    }
    this.held = undefined;
  }

  /** Taking or releasing any lock changes this time. */
  private lastChange(): number | undefined {
    return ifPresent(() => fs.statSync(this.store).mtimeMs);
  }

  private isTakenByOthers(own: string[]): boolean {
    const names = (ifPresent(() => fs.readdirSync(this.store)) ?? []).filter((name) => name.endsWith(FOLDER));
    return names.some((name) => {
      const file = path.join(this.store, name.slice(0, -FOLDER.length));
      const other = own.includes(file) ? undefined : ifPresent(() => fs.readFileSync(file + FOLDER, "utf8"));
      const overlaps = other && this.folders.some((folder) => contains(folder, other) || contains(other, folder));
      return Boolean(overlaps) && Lock.isTaken(file);
    });
  }
}
