/** File contents by SHA-256. Nothing here ever touches a .git folder. */
import fs from "node:fs";
import path from "node:path";
import { ifPresent, sha256, writeAtomically } from "../files/disk";

const KEPT_MS = 30 * 24 * 3600 * 1000;
const MOST_UNUSED_BYTES = 1024 ** 3;

export class Blobs {
  constructor(private readonly folder: string) {}

  put(bytes: Uint8Array): string {
    const hash = sha256(bytes);
    if (!this.touch(hash)) writeAtomically(this.fileOf(hash), bytes);
    return hash;
  }

  /** Undefined when it is gone, or damaged. */
  get(hash: string): Buffer | undefined {
    const bytes = /^[0-9a-f]{64}$/.test(hash) ? ifPresent(() => fs.readFileSync(this.fileOf(hash))) : undefined;
    return bytes && sha256(bytes) === hash ? bytes : undefined;
  }

  /** Restarts its 30 days. False if it is not there. */
  touch(hash: string): boolean {
    if (!fs.existsSync(this.fileOf(hash))) return false;
    fs.utimesSync(this.fileOf(hash), new Date(), new Date());
    return true;
  }

  /** Of the contents that no file has now, removes those over 30 days old, and the oldest past 1 GB. */
  async cleanUp(inUse: Set<string>, now = Date.now()): Promise<void> {
    const names = await fs.promises.readdir(this.folder, { recursive: true }).catch(() => []);
    const unused = names
      .filter((name) => path.dirname(name) !== "." && !inUse.has(path.basename(name)))
      .flatMap((name) => {
        const stat = ifPresent(() => fs.statSync(path.join(this.folder, name)));
        return stat ? { name, size: stat.size, age: now - stat.mtimeMs } : [];
      });
    let total = 0;
    for (const { name, size, age } of unused.sort((a, b) => a.age - b.age)) {
      total += size;
      if (age > KEPT_MS || total > MOST_UNUSED_BYTES)
        await fs.promises.rm(path.join(this.folder, name), { force: true });
    }
  }

  private fileOf(hash: string): string {
    return path.join(this.folder, hash.slice(0, 2), hash);
  }
}
