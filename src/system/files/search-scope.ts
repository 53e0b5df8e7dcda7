/** Which files a search of one place covers: those that a listing shows. */

import fs from "node:fs";
import path from "node:path";
import { askGit } from "../git/run";
import { quietly } from "./disk";
import type { Folders } from "./folders";
import { IgnoreRules, ripgrepMisreadsRulesOf } from "./ignore-rules";
import type { ListingMemory } from "./listing-memory";
import { repositoriesMetIn } from "./repositories";

export interface Scope {
  cwd: string;
  /** Ripgrep's arguments for the folder, and then for each batch of tracked files that it would take for ignored. */
  runs: AsyncIterable<string[]>;
  /** From a file as ripgrep prints it to its workspace path. */
  pathOf(file: string): string;
  /** Ripgrep's rules differ from git's in places, so ours have the last word. */
  covers(path: string): Promise<boolean>;
}

const TREE_FLAGS = ["--hidden", "--no-ignore-dot", "--no-ignore-global", "--glob=!.git", "--max-filesize=16M"];
/** Windows allows a command line of 32,000 characters. */
const BATCH = 100;

export async function scopeOf(
  { real, prefix, inner }: ReturnType<Folders["expand"]>[number],
  memory: ListingMemory,
): Promise<Scope> {
  // An absolute path, since older versions misread the rules of the folders above a relative one.
  const target = path.join(real, inner);
  const isFolder = quietly(() => fs.statSync(target).isDirectory());
  const rules = isFolder ? await IgnoreRules.at(real, inner, memory) : undefined;
  const repository = rules?.repository;
  const shows = rules?.filter();
  const start = [prefix, inner].filter(Boolean).join("/");
  const cwd = repository?.root ?? real;
  const flags =
    rules && ripgrepMisreadsRulesOf(target, memory)
      ? withoutRules(rules, cwd)
      : repository
        ? [
            ...(fs.existsSync(repository.globalFile) ? [`--ignore-file=${repository.globalFile}`] : []),
            ...(repository.ignoresCase ? ["--ignore-file-case-insensitive"] : []),
          ]
        : ["--no-require-git", "--no-ignore-parent"];
  const tracked = trackedYetIgnored([...(repository ? [target] : []), ...repositoriesMetIn(target, memory)]);
  return {
    cwd,
    runs: {
      async *[Symbol.asyncIterator]() {
        yield [...TREE_FLAGS, ...flags, "--", target];
        const files = await tracked;
        for (let index = 0; index < files.length; index += BATCH) yield ["--", ...files.slice(index, index + BATCH)];
      },
    },
    pathOf: (file) => [prefix, ...path.relative(real, file).split(path.sep)].filter(Boolean).join("/"),
    covers: async (file) => shows?.(start ? file.slice(start.length + 1) : file) ?? true,
  };
}

/** Only the ignored folders at the top are spared, to save time. `covers` removes the rest. */
function withoutRules(rules: IgnoreRules, cwd: string): string[] {
  const entries = quietly(() => fs.readdirSync(rules.folder, { withFileTypes: true })) ?? [];
  const hidden = entries.filter((entry) => entry.isDirectory() && rules.hides(entry.name, true));
  const globOf = ({ name }: fs.Dirent): string =>
    path
      .relative(cwd, path.join(rules.folder, name))
      .replaceAll(path.sep, "/")
      .replace(/[\\*?[\]{}]/g, "\\$&");
  return ["--no-ignore", ...hidden.map((entry) => `--glob=!/${globOf(entry)}/`)];
}

/** Without links and what lies behind them, which ripgrep would follow once they are named. */
async function trackedYetIgnored(folders: string[]): Promise<string[]> {
  const lists = folders.map(async (folder) => {
    const listed = await askGit(folder, ["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]);
    return (listed ?? "").split("\0").flatMap((name) => (name ? path.join(folder, name) : []));
  });
  const isPlain = (file: string): boolean => fs.realpathSync.native(file) === file && fs.statSync(file).isFile();
  return (await Promise.all(lists)).flat().filter((file) => quietly(() => isPlain(file)));
}
