import type { Folders } from "../files/folders";
import { askGit } from "../git/run";
import { placeOf } from "./paths";

/** Of `paths`, those for which git has a change staged that the file no longer has. None without git. */
export async function stillStaged(paths: string[], folders: Folders): Promise<string[]> {
  const wanted = new Set(paths);
  const found = await Promise.all(
    folders.roots.map(async ({ path: cwd, prefix }) => {
      const names = async (...args: string[]): Promise<string[]> =>
        (await askGit(cwd, [...args, "-z"]))?.split("\0") ?? [];
      const inWorkspace = (name: string): string => (prefix ? `${prefix}/${name}` : name);
      const diff = ["diff", "--name-only", "--no-renames", "--relative", "--ignore-submodules=dirty"];
      const staged = (await names(...diff, "--cached")).filter((name) => name && placeOf(wanted, inWorkspace(name)));
      if (!staged.length) return [];
      const differing = new Set([
        ...(await names(...diff)),
        ...(await names("ls-files", "--others", "--exclude-standard")),
      ]);
      return staged.filter((name) => differing.has(name)).map(inWorkspace);
    }),
  );
  return found.flat();
}
