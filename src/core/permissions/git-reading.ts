/** Whose lines a git command would print. Its words do not tell: `git diff` names no file, and shows every changed one. */

import type { IsProtected } from "../paths/protected-paths";
import type { Git, GitQuery } from "../ports/git";
import type { Place } from "../ports/workspace";
import { messageOf } from "../util";
import { programOf, type Word } from "./script";

export type GitReader = Pick<Git, "filesShownBy" | "namesDiffProgram">;

const WITH_LINES =
  /^-(\w*[puLUc]\d*|L.*|-(patch.*|unified.*|word-diff.*|color-words.*|check|cc|diff-merges.*|remerge-diff))$/;
const WITHOUT_LINES = /^-(s|-(no-patch|stat.*|shortstat|numstat|summary|name-only|name-status|quiet))$/;
/** These choose the commits and files, so the question to git has them too. */
const CHOOSES =
  /^-(\d+|n\d*|[SG].*|-|-(all|cached|staged|follow|no-merges|merges|first-parent|(since|until|author|grep|max-count|diff-filter)(=.*)?))$/;
const TAKES_VALUE = /^-([nSG]|-(since|until|author|grep|max-count))$/;
/** These change only the form. Any other flag may bring in more files. */
const FORM =
  /^-([pubwMRWz]|U\d*|-(patch|oneline|graph|shortstat|numstat|summary|check|reverse|abbrev-commit|exit-code|minimal|patience|histogram|function-context|no-(color|ext-diff|prefix|renames)|ignore-([\w-]*space[\w-]*|blank-lines|cr-at-eol)|(format|pretty|date|unified|color|color-words|word-diff|stat|decorate)(=.*)?))$/;
/** They print files' lines in ways that are not followed here. */
const OTHER_PRINTERS = /^(cat-file|archive|format-patch|whatchanged|range-diff|diff-(tree|files|index)|fast-export)$/;

/** Undefined for a command that prints no file's lines, or only those of a file that it names. */
function queryFor(words: Word[], isFed: boolean): GitQuery | undefined {
  const all = words.slice(1).map(({ value }) => value);
  const at = all.findIndex((word, index) => !word.startsWith("-") && !/^-[Cc]$/.test(all[index - 1] ?? ""));
  const [command = "", ...args] = at < 0 ? [] : all.slice(at);
  const options = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
  const flags = options.filter((word, index) => word.startsWith("-") && !TAKES_VALUE.test(options[index - 1] ?? ""));
  const hasLines = flags.some((flag) => WITH_LINES.test(flag));
  const everything: GitQuery = { command: "everything", args };
  if (command === "grep") return options.length - flags.length > 1 ? everything : { command: "files", args: [] };
  const showsStash = hasLines && /^(stash|reflog)$/.test(command) && args.some((word) => /^(show|list)$/.test(word));
  if (OTHER_PRINTERS.test(command) || showsStash) return everything;
  if (command !== "diff" && command !== "log" && command !== "show") return undefined;
  const isQuiet = command === "log" || flags.some((flag) => WITHOUT_LINES.test(flag));
  const isPlain =
    !isFed &&
    all.slice(0, at).every((word) => word === "--no-pager") &&
    !words.some(({ expands }) => expands) &&
    flags.every((flag) => CHOOSES.test(flag) || FORM.test(flag) || WITHOUT_LINES.test(flag));
  const kept = args.filter((word) => !flags.includes(word) || CHOOSES.test(word));
  // `git show` prints a file's content whatever its flags say, so its operands are still looked at.
  if (isQuiet && !hasLines)
    return command === "show"
      ? { command, args: ["--diff-filter=X", ...kept.filter((word) => !flags.includes(word))] }
      : undefined;
  return isPlain ? { command, args: kept } : everything;
}

export interface Exposure {
  /** For the model. */
  reason: string;
  /** The protected file, if there is one. */
  path?: string;
  /** All that is wrong is a file outside the workspace, or a program in the config. Commands that may do anything may do that. */
  isMinor?: boolean;
}

/** `isFed`: it may be given more arguments than it is written with, as by xargs. */
export async function gitExposure(
  words: Word[],
  cwd: Place,
  git: GitReader,
  isProtected: IsProtected,
  isFed = false,
): Promise<Exposure | undefined> {
  const query = programOf(words[0]) === "git" ? queryFor(words, isFed) : undefined;
  if (!query) return undefined;
  try {
    const files = await git.filesShownBy(query, cwd);
    const guarded = files.find(({ path, named }) => isProtected(path || named.replace(/^(\.{0,2}\/)+/, "")));
    const [would, advice] =
      query.command === "everything"
        ? ["could", "use a plain git diff, log -p or show, and name the files after --"]
        : ["would", "name the files that you want after --"];
    if (guarded)
      return {
        reason: `it ${would} show ${guarded.named}, which is protected; ${advice}`,
        path: guarded.path || guarded.named,
      };
    const outside = files.find(({ path }) => !path);
    if (outside)
      return { reason: `it ${would} show ${outside.named}, which is outside the workspace; ${advice}`, isMinor: true };
    const usesProgram = query.command === "diff" && (await git.namesDiffProgram(cwd));
    return usesProgram ? { reason: "the repository's config names a program for diffs", isMinor: true } : undefined;
  } catch (error) {
    return { reason: messageOf(error) };
  }
}
