/** Starts git where nobody was asked: the system's own git, and none of the programs that a repository's config names. */
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { unique } from "../../core/util";
import { quietly } from "../files/disk";

type Env = Record<string, string>;

const GIT_MS = 5000;
const MAX_BYTES = 64 * 1024 * 1024;
const INHERITED =
  /^(PATH|PATHEXT|HOME\w*|USERPROFILE|SystemRoot|XDG_CONFIG_HOME|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/i;

/** A clone can hold a folder that looks like a repository, and a folder that was unpacked can hold any config. */
const ALWAYS: [string, string][] = [
  ["safe.bareRepository", "explicit"],
  ["core.fsmonitor", "false"],
  ["core.hooksPath", "/dev/null"],
  ["log.showSignature", "false"],
  ["log.diffMerges", "separate"],
  ["diff.submodule", "short"],
];
/** The keys that name a program, each with a value under which git does the same job without it. */
const HARMLESS: [RegExp, string][] = [
  [/^filter\..*\.(clean|smudge|process)$/, ""],
  [/^filter\..*\.required$/, "false"],
  [/^diff\..*\.textconv$/, "cat"],
  [/^diff\..*\.cachetextconv$/, "false"],
  [/^gpg\.(.*\.)?program$/, "false"],
  // No value switches these off, so they get one that fails. A command that would use them asks first.
  [/^diff\.(external|.*\.command)$/, "false"],
];

/** Undefined unless `root` is the top of a repository. A worktree's or a submodule's `.git` is a file that names the folder. */
export function gitFolderOf(root: string): string | undefined {
  const dotGit = path.join(root, ".git");
  const stat = quietly(() => fs.statSync(dotGit, { throwIfNoEntry: false }));
  const named = stat?.isFile() && quietly(() => /^gitdir: (.*)/.exec(fs.readFileSync(dotGit, "utf8"))?.[1]);
  const folder = named ? path.resolve(root, named) : dotGit;
  // An empty one is the sandbox's placeholder.
  return stat && ["HEAD", "info"].some((name) => fs.existsSync(path.join(folder, name))) ? folder : undefined;
}

/** What a worktree shares with its repository: the config, and the objects. */
export function sharedFolderOf(gitFolder: string): string {
  return path.resolve(
    gitFolder,
    quietly(() => fs.readFileSync(path.join(gitFolder, "commondir"), "utf8").trim()) ?? "",
  );
}

/** The top of the repository that holds `folder`. */
export function repositoryAround(folder: string): string | undefined {
  if (gitFolderOf(folder)) return folder;
  return path.dirname(folder) === folder ? undefined : repositoryAround(path.dirname(folder));
}

/** Of the repository that holds `folder`. */
export function configFilesOf(folder: string): string[] {
  const own = gitFolderOf(repositoryAround(folder) ?? folder);
  const files = own ? [path.join(sharedFolderOf(own), "config"), path.join(own, "config.worktree")] : [];
  return files.filter((file) => quietly(() => fs.statSync(file, { throwIfNoEntry: false })?.isFile()));
}

/** Without the folders from which a file of the workspace could be taken for one of the system's programs. */
export function withSystemPath(env: Env, roots: string[]): Env {
  const name = Object.keys(env).find((each) => each.toUpperCase() === "PATH") ?? "PATH";
  const isInside = (folder: string): boolean =>
    [folder, quietly(() => fs.realpathSync.native(folder)) ?? folder].some((each) =>
      roots.some((root) => path.join(each, path.sep).startsWith(root + path.sep)),
    );
  const kept = (env[name] ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder) && !isInside(folder));
  return { ...env, [name]: kept.join(path.delimiter) };
}

/** By its full path, since a bare name is looked for in the current folder too. Undefined if git is not installed. */
export function gitProgramFor(folder: string): string | undefined {
  const { PATH = "" } = withSystemPath({ PATH: process.env.PATH ?? "" }, [repositoryAround(folder) ?? folder]);
  const name = process.platform === "win32" ? "git.exe" : "git";
  return PATH.split(path.delimiter)
    .flatMap((each) => (each ? path.join(each, name) : []))
    .find(fs.existsSync);
}

/** The keys in the configs of the repositories around these folders that name a program. */
export async function programKeysIn(folders: string[]): Promise<string[]> {
  const lists = folders.map(async (folder) => {
    const mayName = (file: string): boolean =>
      /filter|diff|gpg|include/i.test(quietly(() => fs.readFileSync(file, "latin1")) ?? "");
    if (!configFilesOf(folder).some(mayName)) return [];
    const listed = await start(
      folder,
      ["config", "--list", "--show-scope", "--name-only", "-z"],
      ownEnvironment(),
      GIT_MS,
    );
    if (!listed) throw new Error("The repository's config could not be read.");
    const fields = listed.stdout.split("\0");
    return fields.filter((_, index) => index % 2 && /^(local|worktree)$/.test(fields[index - 1] ?? ""));
  });
  return unique((await Promise.all(lists)).flat()).filter((key) => HARMLESS.some(([keys]) => keys.test(key)));
}

/** The user's own global programs, such as Git LFS, still run. */
export async function withoutGitHelpers(env: Env, folders: string[]): Promise<Env> {
  const own = (await programKeysIn(folders)).map((key) => [key, HARMLESS.find(([keys]) => keys.test(key))?.[1] ?? ""]);
  const settings = [...ALWAYS, ...own];
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const variables = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  // A partial clone fetches what it lacks, with a program that its config may name.
  const offline = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };
  return { ...env, ...Object.fromEntries(variables), GIT_CONFIG_COUNT: String(first + settings.length), ...offline };
}

function ownEnvironment(): Env {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))) as Env;
}

interface Answer {
  stdout: string;
  exitCode: number;
}

function start(folder: string, args: string[], env: Env, timeout: number): Promise<Answer | undefined> {
  const program = gitProgramFor(folder);
  const safeEnv = withSystemPath(env, [repositoryAround(folder) ?? folder]);
  const options = { cwd: folder, env: safeEnv, timeout, maxBuffer: MAX_BYTES, windowsHide: true };
  return new Promise((resolve) => {
    if (!program) return resolve(undefined);
    const child = execFile(program, ["--no-optional-locks", ...args], options, (error, stdout) => {
      const exitCode = error ? error.code : 0;
      resolve(typeof exitCode === "number" ? { stdout, exitCode } : undefined);
    });
    child.stdin?.end();
  });
}

/** Undefined if git is missing or slow. It gets no secrets. */
export async function runGit(
  folder: string,
  args: string[],
  timeout = GIT_MS,
  more: Env = {},
): Promise<Answer | undefined> {
  const env = await withoutGitHelpers({ ...ownEnvironment(), ...more }, [folder]).catch(() => undefined);
  return env && start(folder, args, env, timeout).catch(() => undefined);
}

/** Undefined also if git fails. */
export async function askGit(
  folder: string,
  args: string[],
  timeout?: number,
  more?: Env,
): Promise<string | undefined> {
  const answer = await runGit(folder, args, timeout, more);
  return answer?.exitCode === 0 ? answer.stdout : undefined;
}
