/** What git knows about a repository and no ignore file tells. Without git, only those files count. */
import { execFile } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { withoutGitHelpers } from "../shell/user-shell";
import { quietly } from "./disk";

export interface RepositoryFacts {
  root: string;
  /** The user's global ignore file. */
  globalFile: string;
  excludeFile: string;
  ignoresCase: boolean;
  /** The files in the index and the folders that lead to them, from the root. */
  tracked: ReadonlySet<string>;
}

const GIT_MS = 5000;
const MOST_BYTES = 64 * 1024 * 1024;
const INHERITED =
  /^(PATH|PATHEXT|HOME\w*|USERPROFILE|SystemRoot|XDG_CONFIG_HOME|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/i;

const known = new Map<string, { stamp: string; facts: Promise<RepositoryFacts> }>();

/** Undefined if git is missing, fails or is slow. It runs unasked, so it gets no secrets and starts no helper. */
export function askGit(folder: string, args: string[], timeout = GIT_MS): Promise<string | undefined> {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const env = withoutGitHelpers(Object.fromEntries(inherited) as Record<string, string>);
  // Windows looks for a program in the current folder first, so that must not be the repository.
  const options = { cwd: path.dirname(process.execPath), env, timeout, maxBuffer: MOST_BYTES, windowsHide: true };
  return new Promise((resolve) => {
    execFile("git", ["-C", folder, "--no-optional-locks", ...args], options, (error, stdout) =>
      resolve(error ? undefined : stdout),
    );
  });
}

/** Undefined unless `root` is the top of a repository. A worktree's or a submodule's `.git` is a file that names the folder. */
function gitFolderOf(root: string): string | undefined {
  const dotGit = path.join(root, ".git");
  const stat = quietly(() => fs.statSync(dotGit, { throwIfNoEntry: false }));
  const named = stat?.isFile() && quietly(() => /^gitdir: (.*)/.exec(fs.readFileSync(dotGit, "utf8"))?.[1]);
  const folder = named ? path.resolve(root, named) : dotGit;
  // An empty one is the sandbox's placeholder.
  return stat && ["HEAD", "info"].some((name) => fs.existsSync(path.join(folder, name))) ? folder : undefined;
}

/** The top of the repository that holds `folder`. */
export function repositoryAround(folder: string): string | undefined {
  if (gitFolderOf(folder)) return folder;
  return path.dirname(folder) === folder ? undefined : repositoryAround(path.dirname(folder));
}

/** Undefined unless `root` is the top of a repository. Git is asked again only when its index or settings have changed. */
export async function repositoryAt(root: string): Promise<RepositoryFacts | undefined> {
  const own = gitFolderOf(root);
  if (!own) {
    known.delete(root);
    return undefined;
  }
  const shared = path.resolve(own, quietly(() => fs.readFileSync(path.join(own, "commondir"), "utf8").trim()) ?? "");
  const stamp = [path.join(own, "index"), path.join(shared, "config"), path.join(os.homedir(), ".gitconfig")]
    .map((file) => quietly(() => fs.statSync(file, { throwIfNoEntry: false })))
    .map((stat) => `${stat?.ino} ${stat?.size} ${stat?.mtimeMs}`)
    .join();
  if (known.get(root)?.stamp !== stamp) known.set(root, { stamp, facts: readFacts(root, shared) });
  return known.get(root)?.facts;
}

/** What is only staged, as after a careless `git add -A`, does not count. */
export async function isCommitted(file: string): Promise<boolean> {
  const real = quietly(() => fs.realpathSync.native(file));
  const root = real && repositoryAround(real);
  const name = root && path.relative(root, real).replaceAll(path.sep, "/");
  if (!name || !(await repositoryAt(root))?.tracked.has(name)) return false;
  const listed = await askGit(root, ["--literal-pathspecs", "ls-tree", "HEAD", "--", name]);
  // That fails before the first commit.
  return listed === undefined ? (await askGit(root, ["rev-list", "-n1", "--all"])) !== "" : listed !== "";
}

/** The repositories below `folder` that a listing has come across. Each task starts with one, for its snapshot. */
export function repositoriesMetIn(folder: string): string[] {
  return [...known.keys()].filter((root) => root.startsWith(path.join(folder, path.sep)));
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
