/** The files that a command's words name. */
import { minimatch } from "minimatch";
import type { Place, Workspace } from "../ports/workspace";
import { unique } from "../util";
import { bind } from "./powershell/cmdlets";
import { programOf, type Word } from "./script";

export type Files = Pick<Workspace, "resolve" | "list" | "kindOf">;

const GLOB = /[*?[`]/;
const AS_A_SHELL = { nonegate: true, nocomment: true, nobrace: true };
const AS_WINDOWS = { ...AS_A_SHELL, noext: true, dot: true, nocase: true };

/** With a glob, each file that it matches. Throws OutsideWorkspace if any lies outside, unless `skipOutside`. */
export async function placesOf({ value, glob }: Word, cwd: Place, files: Files, skipOutside = false): Promise<Place[]> {
  const resolve = (path: string): Place[] => {
    try {
      return [files.resolve(path)];
    } catch (error) {
      if (skipOutside) return [];
      throw error;
    }
  };
  const path = /^([\\/~]|[A-Za-z]:)/.test(value) ? value : `${cwd.path}/${value}`;
  const [first = "", ...parts] = path.split("/");
  let found = [first];
  for (const part of parts) {
    if (glob && GLOB.test(part)) {
      const folders = found.flatMap((folder) => resolve(folder || "/"));
      found = (await Promise.all(folders.map((folder) => matchesIn(folder, part, glob === "windows", files)))).flat();
    } else {
      // The system follows a link before it climbs, so `link/..` is not the folder that holds the link.
      const folders = part === ".." ? found.flatMap(resolve).map((folder) => folder.path) : found;
      found = folders.map((folder) => `${folder}/${part}`);
    }
  }
  return unique([path, ...found]).flatMap(resolve);
}

/** As widely as any shell would match: zsh's `**` descends, and dash's `.*` takes in `..`. */
async function matchesIn(folder: Place, part: string, isWindows: boolean, files: Files): Promise<string[]> {
  const descends = part === "**";
  const { items } = await files.list(folder, descends ? Number.POSITIVE_INFINITY : 1, { ignored: true });
  const git = `${folder.path}/.git`;
  // PowerShell's brackets have no negation, so they are taken for any character. A backtick escapes.
  const patterns = isWindows
    ? [part.replace(/\[[^\]]*\]/g, "?"), part].map((each) => each.replaceAll("`", ""))
    : [part];
  const matches = (name: string): boolean =>
    patterns.some((pattern) => minimatch(name, pattern, isWindows ? AS_WINDOWS : AS_A_SHELL));
  const paths = [...items.map((item) => item.path), git].filter(
    (path) => matches(path.slice(path.lastIndexOf("/") + 1)) && (path !== git || files.kindOf({ path, named: path })),
  );
  if (descends) paths.push(folder.path);
  if (part.startsWith(".") && minimatch("x.", `x${part.slice(1)}`, AS_A_SHELL)) paths.push(`${folder.path}/..`);
  return paths;
}

/** A flag whose value says what to look for or leave out. */
const FILTER_FLAGS: Record<string, RegExp> = {
  find: /^-i?(name|path)$/,
  git: /^-a?m$/,
  rg: /^-g$/,
  tree: /^-I$/,
};
const TAKES_A_PATTERN = /^([ef]?grep|rg|jq|sed|awk)$/;

/** The words of a command that may name a file to open. With `feeds`, what it prints may become another's arguments. */
export function fileWords(words: Word[], feeds: boolean): Word[] {
  const program = programOf(words[0]);
  const cmdlet = words[0]?.cmdlet ?? "";
  if ((/^(echo|printf)$/.test(program) || /^write-/.test(cmdlet)) && !feeds) return [];
  const sought = ["pattern", "exclude", "property"].flatMap((name) => bind(words)?.get(name) ?? []);
  const onlyLists = cmdlet === "get-childitem" && !feeds;
  const rest = words.slice(1).filter((word) => !sought.includes(word) && !(onlyLists && word.glob));
  const filter = Object.hasOwn(FILTER_FLAGS, program) ? FILTER_FLAGS[program] : undefined;
  const kept = rest.filter(({ value }, index) => {
    const filters = [value.replace(/=.*/s, ""), rest[index - 1]?.value ?? ""].some(
      (flag) => /^--(exclude|exclude-dir|ignore|glob|message)$/.test(flag) || (!feeds && filter?.test(flag)),
    );
    return !filters && !value.includes("\n");
  });
  const hasPattern =
    TAKES_A_PATTERN.test(program) && !rest.some(({ value }) => /^-(\w*[ef]|-$|-(reg|file|expr|from))/.test(value));
  const pattern = hasPattern ? rest.find(({ value }) => !value.startsWith("-")) : undefined;
  return kept
    .filter((word) => word.glob || (word !== pattern && !word.value.includes("*")))
    .flatMap((word) =>
      // As in --env-file=.env, HEAD:.env and @.env.
      unique([word.value, word.value.replace(/^.*[=:@]/, "")])
        .filter((value) => value && !value.startsWith("-"))
        .map((value) => ({ ...word, value })),
    );
}
