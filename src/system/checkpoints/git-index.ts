import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Folders } from "../files/folders";
import { placeOf } from "./paths";

/** No lock is taken, and the repository's own monitor program is not started. */
const OPTIONS = ["--no-optional-locks", "-c", "core.fsmonitor=false"];
const LIMITS = { timeout: 5000, maxBuffer: 64 * 1024 * 1024, windowsHide: true };

/** Of `paths`, those for which git has a change staged that the file no longer has. None without git. */
export async function stillStaged(paths: string[], folders: Folders): Promise<string[]> {
  const wanted = new Set(paths);
  const found = await Promise.all(
    folders.roots.map(async ({ path: cwd, prefix }) => {
      const names = async (...args: string[]): Promise<string[]> =>
        (await promisify(execFile)("git", [...OPTIONS, ...args, "-z"], { cwd, ...LIMITS })).stdout.split("\0");
      const inWorkspace = (name: string): string => (prefix ? `${prefix}/${name}` : name);
      try {
        const diff = ["diff", "--name-only", "--no-renames", "--relative"];
        const staged = (await names(...diff, "--cached")).filter((name) => name && placeOf(wanted, inWorkspace(name)));
        if (!staged.length) return [];
        const differing = new Set([
          ...(await names(...diff)),
          ...(await names("ls-files", "--others", "--exclude-standard")),
        ]);
        return staged.filter((name) => differing.has(name)).map(inWorkspace);
      } catch {
        return [];
      }
    }),
  );
  return found.flat();
}
