import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { codeOf } from "../files/disk";

/** Each taker leaves a file named after its process, then looks for others'. Two at once may both lose; they never both win. */
export class Lock {
  private constructor(private readonly file: string) {}

  static take(folder: string): Lock | undefined {
    const name = `${process.pid}.${randomUUID()}.lock`;
    const lock = new Lock(path.join(folder, name));
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(lock.file, "");
    const others = fs.readdirSync(folder).filter((each) => each.endsWith(".lock") && each !== name);
    if (others.some((each) => isAlive(Number.parseInt(each, 10)))) {
      lock.release();
      return undefined;
    }
    for (const stale of others) fs.rmSync(path.join(folder, stale), { force: true });
    return lock;
  }

  release(): void {
    fs.rmSync(this.file, { force: true });
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
