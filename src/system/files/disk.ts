import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

export function sha256(data: Uint8Array | string): string {
  return createHash("sha256").update(data).digest("hex");
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** The action's value, or undefined when the file that it needs is not there. */
export function ifPresent<Value>(action: () => Value): Value | undefined {
  try {
    return action();
  } catch (error) {
    if (/^(ENOENT|ENOTDIR)$/.test(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}

/** A crash leaves the old file or the new one, never half of either. With `flush`, so does a power cut. */
export function writeAtomically(file: string, data: Uint8Array | string, { flush = true } = {}): void {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  const temporary = `${file}.${randomUUID()}.tmp`;
  try {
    fs.writeFileSync(temporary, data, { mode: 0o600, flush });
    renamePatiently(temporary, file);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

/** Undefined on any failure, for work that one unreadable file or folder must not end. */
export function quietly<Value>(action: () => Value): Value | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

export function flushFile(file: string): void {
  const descriptor = fs.openSync(file, "r+");
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

const RENAME_PAUSES_MS = [10, 20, 40, 80, 160, 320, 640];

/** On Windows a virus scanner or an indexer holds a new file for a moment, and a rename fails meanwhile. */
export function renamePatiently(from: string, to: string): void {
  const passing = ["EPERM", "EBUSY", ...(process.platform === "win32" ? ["EACCES"] : [])];
  for (const pause of RENAME_PAUSES_MS) {
    try {
      return void fs.renameSync(from, to);
    } catch (error) {
      if (!passing.includes(codeOf(error) ?? "")) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  fs.renameSync(from, to);
}
