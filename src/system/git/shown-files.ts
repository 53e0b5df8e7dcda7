/** Asks git whose lines a command of its would print, before that command runs. */
import path from "node:path";
import type { GitQuery } from "../../core/ports/git";
import type { Place } from "../../core/ports/workspace";
import type { Folders } from "../files/folders";
import { programKeysIn, repositoryAround, runGit } from "./run";

const NAMES = ["--no-renames", "--no-relative", "--no-ext-diff", "--no-textconv", "-z"];
/** A merge is compared with each parent, which covers all that any form of its diff shows. */
const OF_COMMITS = ["--format=", "-m"];

/** Throws, with the reason, where that cannot be told. A file outside the workspace has only its `named`. */
export async function filesShownBy({ command, args }: GitQuery, cwd: Place, folders: Folders): Promise<Place[]> {
  const [part] = folders.expand(cwd);
  const folder = path.join(part?.real ?? "", part?.inner ?? "");
  const root = repositoryAround(folder);
  const ask = async (...words: string[]): Promise<string[]> => {
    const answer = await runGit(folder, words);
    if (!answer) throw new Error("git could not say in time which files it would show");
    return answer.stdout
      .split("\0")
      .map((name) => name.replace(/^\n/, ""))
      .filter(Boolean);
  };
  const operands = args
    .slice(0, args.includes("--") ? args.indexOf("--") : undefined)
    .filter((word) => !word.startsWith("-"));
  const inRevisions = operands.flatMap((word) => /^(?::\d:|(?:[^:{]|\{[^}]*\})*:)(?!\/)(.+)/.exec(word)?.[1] ?? []);
  const names = inRevisions.map((name) => (/^\.\.?\//.test(name) ? path.resolve(folder, name) : name));

  if (command === "files") names.push(...(await ask("ls-files", "-z", "--full-name")));
  else if (command === "everything")
    names.push(
      ...(await ask("ls-files", "-z", "--full-name", ":/")),
      ...(await ask("log", "--all", "--reflog", ...OF_COMMITS, "--name-only", ...NAMES)),
    );
  else if (!inRevisions.length || inRevisions.length < operands.length) {
    for (const word of command === "log" ? [] : operands)
      if ((await ask("cat-file", "-t", word))[0] === "blob\n" && !word.includes(":"))
        throw new Error(`${word} is a file's content, with no name to judge it by`);
    const own = args.filter((word) => !inRevisions.some((name) => word.endsWith(`:${name}`)));
    // Where git follows a file, a rename shows lines of the old name too, and only the status gives that name.
    const listed = await ask(command, ...(command === "diff" ? [] : OF_COMMITS), "--name-status", ...NAMES, ...own);
    names.push(...listed.filter((name) => !/^[A-Z]\d*$/.test(name)));
  }
  return [...new Set(names)].map((name) => {
    const file = path.resolve(root ?? folder, name);
    return { path: folders.relative(file, "real") ?? "", named: name };
  });
}

export async function namesDiffProgram(cwd: Place, folders: Folders): Promise<boolean> {
  return (await programKeysIn([folders.absolute(cwd.path)])).some((key) => /^diff\.(external|.*\.command)$/.test(key));
}
