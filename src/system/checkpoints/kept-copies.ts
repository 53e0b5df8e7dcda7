/** What changed while a command ran may be the user's own save. A revert leaves a copy of it where the user can open it. */
import fs from "node:fs";
import path from "node:path";
import type { Change } from "../../core/changes";
import type { RevertEvent } from "../../core/events";
import { isDependency } from "../../core/text/dependencies";
import { quietly } from "../files/disk";
import { Pace } from "../pace";
import { type Blobs, KEPT_MS } from "./blobs";

/** Undoing the revert brings back the rest. */
const MOST_COPIES = 1000;

/** `reverted` are the task's changes, and `made` the revert's own. Undefined if no copy was needed. */
export async function keepCopies(
  reverted: readonly Change[],
  made: Change[],
  blobs: Blobs,
  root: string,
): Promise<RevertEvent["copies"]> {
  const doubtful = new Set(reverted.flatMap(({ path: name, isAuthorUnknown }) => (isAuthorUnknown ? name : [])));
  const replaced = made.filter(
    (change) =>
      change.before && change.before !== change.after && doubtful.has(change.path) && !isDependency(change.path),
  );
  if (!replaced.length) return undefined;
  for (const name of quietly(() => fs.readdirSync(root)) ?? []) {
    const old = path.join(root, name);
    quietly(() => Date.now() - fs.statSync(old).mtimeMs > KEPT_MS && fs.rmSync(old, { recursive: true }));
  }
  const folder = path.join(root, new Date().toISOString().replace(/[:.]/g, "-"));
  const [paths, pace] = [[] as string[], new Pace()];
  for (const change of replaced.slice(0, MOST_COPIES)) {
    if (pace.isRestDue) await pace.rest();
    const file = path.join(folder, change.path);
    quietly(() => {
      fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
      blobs.copyTo(change.before ?? "", file);
      paths.push(change.path);
    });
  }
  return paths.length ? { folder, paths } : undefined;
}
