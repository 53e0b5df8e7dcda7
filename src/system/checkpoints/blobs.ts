/** File contents by SHA-256. Nothing here ever touches a .git folder. */
import fs from "node:fs";
import path from "node:path";
import { flushFile, ifPresent, sha256, writeAtomically } from "../files/disk";
import { decode } from "../files/encoding";
import { Pace } from "../pace";

export const KEPT_MS = 30 * 24 * 3600 * 1000;
const MAX_UNUSED_BYTES = 1024 ** 3;

export class Blobs {
  /** The bytes stored since the last clean-up. */
  added = 0;
  private readonly unflushed = new Set<string>();

  constructor(private readonly folder: string) {}

  /** Without `flush`, the system writes it to the disk in its own time. */
  put(bytes: Uint8Array, { flush = true } = {}): string {
    const hash = sha256(bytes);
    if (this.touch(hash) !== bytes.length) {
      writeAtomically(this.fileOf(hash), bytes, { flush });
      this.added += bytes.length;
      if (!flush) this.unflushed.add(hash);
    } else if (flush && this.unflushed.delete(hash)) flushFile(this.fileOf(hash));
    return hash;
  }

  /** Undefined when it is gone, or damaged. */
  get(hash: string): Buffer | undefined {
    const bytes = /^[0-9a-f]{64}$/.test(hash) ? ifPresent(() => fs.readFileSync(this.fileOf(hash))) : undefined;
    return bytes && sha256(bytes) === hash ? bytes : undefined;
  }

  /** Empty for "no file"; undefined for a binary one, or one that is not stored. */
  async textOf(hash: string | null): Promise<string | undefined> {
    if (hash === null) return "";
    const bytes = this.get(hash);
    return bytes && (await decode(bytes))?.text;
  }

  /** Restarts its 30 days, and returns its size. Undefined if it is not there. */
  touch(hash: string): number | undefined {
    const file = this.fileOf(hash);
    if (!fs.existsSync(file)) return undefined;
    fs.utimesSync(file, new Date(), new Date());
    return fs.statSync(file).size;
  }

  /** Of the contents that no file has now, removes those over 30 days old, and the oldest past 1 GB. */
  async cleanUp(inUse: Set<string>, now = Date.now(), room = MAX_UNUSED_BYTES): Promise<void> {
    this.added = 0;
    const unused: { name: string; size: number; usedAt: number }[] = [];
    const pace = new Pace();
    for (const name of await fs.promises.readdir(this.folder, { recursive: true }).catch(() => [])) {
      if (pace.isRestDue) await pace.rest();
      if (path.dirname(name) === "." || inUse.has(path.basename(name))) continue;
      const stat = ifPresent(() => fs.statSync(path.join(this.folder, name)));
      if (stat) unused.push({ name, size: stat.size, usedAt: stat.mtimeMs });
    }
    let total = 0;
    for (const { name, size, usedAt } of unused.sort((a, b) => b.usedAt - a.usedAt)) {
      total += size;
      if (now - usedAt <= KEPT_MS && total <= room) continue;
      // A task may have come to need it while this loop waited for the disk.
      const file = path.join(this.folder, name);
      if (ifPresent(() => fs.statSync(file).mtimeMs) === usedAt) await fs.promises.rm(file, { force: true });
    }
  }

  private fileOf(hash: string): string {
    return path.join(this.folder, hash.slice(0, 2), hash);
  }
}
