/** What changed while a command ran may be the user's own save. A revert leaves a copy of it where the user can open it. */
import fs from "node:fs";
import path from "node:path";
import type { Change } from "../../core/log/changes";
import type { RevertEvent } from "../../core/log/events";
import { isDependency } from "../../core/paths/dependencies";
import { unique } from "../../core/util";
import { quietly } from "../files/disk";
import { Pace } from "../pace";
import { KEPT_MS } from "./blobs";
import { lstat, MAX_FILE_BYTES } from "./file-state";
import type { RevertContext } from "./restore";
import { type Reverted, revert } from "./revert";

/** Undoing the revert brings back the rest. */
const MAX_COPIES = 1000;

/** Copies come first, so that a crash in between loses nothing. `root` holds a folder for each revert. */
export async function revertKeepingCopies(
  changes: readonly Change[],
  context: RevertContext,
  root: string,
): Promise<Reverted & Pick<RevertEvent, "copies">> {
  const doubtful = unique(
    changes.flatMap((change) => (change.isAuthorUnknown && !isDependency(change.path) ? change.path : [])),
  );
  const folder = path.join(root, new Date().toISOString().replace(/[:.]/g, "-"));
  const [copied, pace] = [[] as string[], new Pace()];
  if (doubtful.length) removeOld(root);
  for (const name of doubtful) {
    if (pace.isRestDue) await pace.rest();
    const [file, copy] = [context.folders.absolute(name), path.join(folder, name)];
    const stat = lstat(file);
    if (copied.length >= MAX_COPIES || !stat?.isFile() || stat.size > MAX_FILE_BYTES) continue;
    quietly(() => {
      fs.mkdirSync(path.dirname(copy), { recursive: true, mode: 0o700 });
      fs.copyFileSync(file, copy, fs.constants.COPYFILE_FICLONE);
      copied.push(name);
    });
  }
  const reverted = await revert(changes, context);
  const replaced = new Set(reverted.changes.flatMap((change) => (change.before === change.after ? [] : change.path)));
  const paths = copied.filter((name) => replaced.has(name));
  return { ...reverted, copies: paths.length ? { folder, paths } : undefined };
}

function removeOld(root: string): void {
  for (const name of quietly(() => fs.readdirSync(root)) ?? []) {
    const folder = path.join(root, name);
    quietly(() => Date.now() - fs.statSync(folder).mtimeMs > KEPT_MS && fs.rmSync(folder, { recursive: true }));
  }
}
