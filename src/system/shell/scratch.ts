/** One temporary folder for a host's test reports and copies. Nothing is made until it is needed. */
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { codeOf, quietly } from "../files/disk";

const WHOLE = { recursive: true, force: true, maxRetries: 3 };

export class Scratch {
  readonly root = path.join(os.tmpdir(), `myagent-run-${process.pid}-${randomUUID().slice(0, 8)}`);

  constructor(private readonly onMade: () => void) {}

  /** A new, empty folder, by its real path. */
  folder(): string {
    if (fs.mkdirSync(this.root, { recursive: true, mode: 0o700 })) {
      this.onMade();
      void removeAbandoned();
    }
    return fs.realpathSync(fs.mkdtempSync(this.root + path.sep));
  }

  dispose(): void {
    quietly(() => fs.rmSync(this.root, WHOLE));
  }
}

/** After a crash the watchdog of process-groups.ts removes the folder. This is for when it died too, as in a power cut. */
async function removeAbandoned(): Promise<void> {
  for (const name of await fs.promises.readdir(os.tmpdir()).catch(() => [])) {
    const pid = Number(/^myagent-run-(\d+)-[\da-f]{8}$/.exec(name)?.[1]);
    if (pid && hasEnded(pid)) await fs.promises.rm(path.join(os.tmpdir(), name), WHOLE).catch(() => {});
  }
}

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}
