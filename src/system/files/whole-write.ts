/** Writes to the user's files that are whole or have not happened. */
import fs from "node:fs";
import path from "node:path";
import { flushFile, ifPresent, renamePatiently, sha256 } from "./disk";

/** Always the same for one file, so that what a crash left behind can be found. */
export function temporaryFor(file: string): string {
  return path.join(path.dirname(file), `.myagent-${sha256(path.basename(file)).slice(0, 12)}.tmp`);
}

interface Options {
  mode?: number;
  breaksLinks?: boolean;
}

/** Keeps the file's owner and, unless told otherwise, its hard links and permissions. Replaces a symbolic link. */
export function writeWhole(file: string, bytes: Buffer, { mode, breaksLinks }: Options = {}): void {
  const found = ifPresent(() => fs.lstatSync(file));
  const old = found?.isFile() ? found : undefined;
  const permissions = mode ?? old?.mode;
  if (old && !breaksLinks && mustKeepInode(file, old)) {
    if (!(old.mode & 0o200)) fs.chmodSync(file, old.mode | 0o200);
    overwrite(file, bytes);
    if (permissions !== undefined && permissions !== fs.statSync(file).mode) fs.chmodSync(file, permissions & 0o7777);
    return;
  }
  replace(file, (temporary) => {
    fs.writeFileSync(temporary, bytes, { flag: "wx", flush: true, mode: permissions === undefined ? 0o666 : 0o600 });
    if (old && old.gid !== fs.statSync(temporary).gid) fs.chownSync(temporary, old.uid, old.gid);
    if (permissions !== undefined) fs.chmodSync(temporary, permissions & 0o7777);
    checkWritten(temporary, bytes);
  });
}

export function linkWhole(file: string, target: Buffer): void {
  replace(file, (temporary) => fs.symlinkSync(target, temporary));
}

/**
 * Writes over the file's own blocks, and needs room only for what it grows by. That part goes first, so a full disk
 * fails before anything is lost.
 */
export function overwrite(file: string, bytes: Buffer): void {
  const old = fs.readFileSync(file);
  try {
    fs.appendFileSync(file, bytes.subarray(old.length));
    fs.writeFileSync(file, bytes, { flag: "r+" });
    fs.truncateSync(file, bytes.length);
    flushFile(file);
    checkWritten(file, bytes);
  } catch (error) {
    fs.truncateSync(file, old.length);
    fs.writeFileSync(file, old, { flag: "r+" });
    throw error;
  }
}

/** What a write that ran out of room leaves. */
export function isCutShort(found: Buffer, meant: Uint8Array): boolean {
  return found.length < meant.length && found.equals(meant.subarray(0, found.length));
}

function replace(file: string, make: (temporary: string) => void): void {
  const temporary = temporaryFor(file);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.rmSync(temporary, { force: true });
  try {
    make(temporary);
    renamePatiently(temporary, file);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

function checkWritten(file: string, bytes: Buffer): void {
  if (!fs.readFileSync(file).equals(bytes)) throw new Error("The disk did not keep what was written. It may be full.");
}

/** A new file could not take the place of one that has other names or another owner, or whose folder is closed to us. */
function mustKeepInode(file: string, { nlink, uid, gid, dev }: fs.Stats): boolean {
  const folder = path.dirname(file);
  const isOurs = uid === (process.getuid?.() ?? uid) && (process.getgroups?.().includes(gid) ?? true);
  if (nlink > 1 || !isOurs || dev !== fs.statSync(folder).dev) return true;
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    return false;
  } catch {
    return true;
  }
}
