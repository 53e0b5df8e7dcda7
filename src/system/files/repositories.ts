/** What git knows about a repository and no ignore file tells. Without git, only those files count. */

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { askGit, gitFolderOf, repositoryAround, sharedFolderOf } from "../git/run";
import { quietly } from "./disk";
import type { ListingMemory } from "./listing-memory";

export interface RepositoryFacts {
  root: string;
  /** The user's global ignore file. */
  globalFile: string;
  excludeFile: string;
  ignoresCase: boolean;
  /** The files in the index and the folders that lead to them, from the root. */
  tracked: ReadonlySet<string>;
}

/** Undefined unless `root` is the top of a repository. Git is asked again only when its index or settings have changed. */
export async function repositoryAt(
  root: string,
  { repositories: known }: ListingMemory,
): Promise<RepositoryFacts | undefined> {
  const own = gitFolderOf(root);
  if (!own) {
    known.delete(root);
    return undefined;
  }
  const shared = sharedFolderOf(own);
  const stamp = [path.join(own, "index"), path.join(shared, "config"), path.join(os.homedir(), ".gitconfig")]
    .map((file) => quietly(() => fs.statSync(file, { throwIfNoEntry: false })))
    .map((stat) => `${stat?.ino} ${stat?.size} ${stat?.mtimeMs}`)
    .join();
  if (known.get(root)?.stamp !== stamp) known.set(root, { stamp, facts: readFacts(root, shared) });
  return known.get(root)?.facts;
}

/** What is only staged, as after a careless `git add -A`, does not count. */
export async function isCommitted(file: string, memory: ListingMemory): Promise<boolean> {
  const real = quietly(() => fs.realpathSync.native(file));
  const root = real && repositoryAround(real);
  const name = root && path.relative(root, real).replaceAll(path.sep, "/");
  if (!name || !(await repositoryAt(root, memory))?.tracked.has(name)) return false;
  const listed = await askGit(root, ["--literal-pathspecs", "ls-tree", "HEAD", "--", name]);
  // That fails before the first commit.
  return listed === undefined ? (await askGit(root, ["rev-list", "-n1", "--all"])) !== "" : listed !== "";
}

/** The repositories below `folder` that a listing has come across. Each task starts with one, for its snapshot. */
export function repositoriesMetIn(folder: string, { repositories }: ListingMemory): string[] {
  return [...repositories.keys()].filter((root) => root.startsWith(path.join(folder, path.sep)));
}

async function readFacts(root: string, gitFolder: string): Promise<RepositoryFacts> {
  const [config = "", files = ""] = await Promise.all([
    askGit(root, ["config", "--get-regexp", String.raw`^core\.(excludesfile|ignorecase)$`]),
    askGit(root, ["ls-files", "-z"]),
  ]);
  const setting = (name: string): string | undefined =>
    [...config.matchAll(new RegExp(`^core.${name} (.*)`, "gm"))].at(-1)?.[1];
  const tracked = new Set<string>();
  for (let name of files.split("\0"))
    for (; name && !tracked.has(name); name = name.slice(0, Math.max(0, name.lastIndexOf("/")))) tracked.add(name);
  const usual = path.join(process.env.XDG_CONFIG_HOME || path.join(os.homedir(), ".config"), "git/ignore");
  return {
    root,
    globalFile: path.resolve(root, setting("excludesfile")?.replace(/^~(?=\/)/, os.homedir()) ?? usual),
    excludeFile: path.join(gitFolder, "info/exclude"),
    ignoresCase: /^(true|yes|on|1)$/i.test(setting("ignorecase") ?? ""),
    tracked,
  };
}
