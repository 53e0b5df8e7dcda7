/** What is known of one file at one moment. */
import fs from "node:fs";

export const MAX_FILE_BYTES = 16 * 1024 * 1024;
/** Stands in for the hash of a file whose content is not stored. */
export const UNREAD = "unread:";

export interface FileState {
  hash: string;
  mode: number;
  size: number;
  /** With `born`, it identifies a file wherever that is moved. */
  inode: number;
  /** Times of creation, of the last write, and of the last change of any kind. `born` is 0 where it is not kept. */
  born: number;
  written: number;
  changed: number;
}

export function stateOf(stat: fs.Stats, hash = `${UNREAD}${stat.size} ${stat.mtimeMs}`): FileState {
  const { mode, size, ino, birthtimeMs, mtimeMs, ctimeMs } = stat;
  return { hash, mode, size, inode: ino, born: birthtimeMs, written: mtimeMs, changed: ctimeMs };
}

/** Whether `stateOf(stat)` would give this state again. */
export function describes(state: FileState, stat: fs.Stats): boolean {
  const hasSameTimes =
    state.written === stat.mtimeMs && state.changed === stat.ctimeMs && state.born === stat.birthtimeMs;
  return hasSameTimes && state.size === stat.size && state.inode === stat.ino && state.mode === stat.mode;
}

export function unread(state: FileState): FileState {
  return { ...state, hash: `${UNREAD}${state.size} ${state.written}` };
}

export function isStored(hash: string | null | undefined): hash is string {
  return Boolean(hash && !hash.startsWith(UNREAD));
}

export function isFolder({ mode }: FileState): boolean {
  return (mode & fs.constants.S_IFMT) === fs.constants.S_IFDIR;
}

export function hasSameContent(a: FileState | null, b: FileState | null): boolean {
  if (!a || !b) return a === b;
  return isStored(a.hash) && isStored(b.hash)
    ? a.hash === b.hash
    : a.inode === b.inode && a.size === b.size && a.written === b.written;
}

/** A file system hands out a deleted file's inode again at once, so the number alone proves nothing. */
export function isSameFile(a: FileState, b: FileState | null | undefined): boolean {
  if (a.inode !== b?.inode) return false;
  return (a.born > 0 && a.born === b.born) || (a.size === b.size && a.written === b.written);
}

export function isLink({ mode }: Pick<FileState, "mode">): boolean {
  return (mode & fs.constants.S_IFMT) === fs.constants.S_IFLNK;
}

export function contentOf(file: string, state: Pick<FileState, "mode">): Buffer {
  return isLink(state) ? fs.readlinkSync(file, "buffer") : fs.readFileSync(file);
}

export function lstat(file: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
