/** Whether a command, of any kind, can be seen to touch a protected file: by naming it, or by printing it unnamed. */

import { isDependency } from "../paths/dependencies";
import type { IsProtected } from "../paths/protected-paths";
import type { Place } from "../ports/workspace";
import { type Files, fileWords, placesOf } from "./command-paths";
import { type GitReader, gitExposure } from "./git-reading";
import { lookInto } from "./read-only";
import { searchReading } from "./reading-programs";
import { commandOf, programOf, type Script, type Word } from "./script";

const MAX_FOLDERS = 16;
/** The rest of the repository, and the home folder. */
const ABOVE = /^(\.\.|~|\$\{?HOME\}?)(\/|$)/;
/** The cmdlets that may take what comes down a pipe for paths, as xargs does. */
const OPENS_ITS_INPUT = /-(child)?item$|^(get-content|select-string|resolve-path|foreach-object)$/;

interface Scope {
  files: Files;
  git: GitReader;
  isProtected: IsProtected;
  /** It will run in the sandbox, where the protected files on disk are closed. */
  isConfined: boolean;
}

/** `path` is missing where it could not be told which files are shown. `advice` is for the model. */
export async function exposureOf(
  script: Script,
  cwd: Place,
  scope: Scope,
): Promise<{ path?: string; advice?: string } | undefined> {
  const { files, git, isProtected, isConfined } = scope;
  if (isProtected(cwd)) return { path: cwd.named };
  const hasXargs = script.commands.some(([name]) => programOf(name) === "xargs");
  const feeds =
    hasXargs ||
    script.commands.some((words) => words.some(({ value, expands }) => expands && /(^|[$@])\(|`/.test(value))) ||
    [...script.piped.keys()].some(([name]) => OPENS_ITS_INPUT.test(commandOf(name)));
  const folders = [cwd];
  const placesFor = async (word: Word): Promise<Place[]> =>
    (await Promise.all(folders.map((folder) => placesOf(word, folder, files, true).catch(() => [])))).flat();
  for (const words of script.commands) {
    const isGitElsewhere = programOf(words[0]) === "git" && words[1]?.value === "-C";
    const target = isGitElsewhere ? words[2] : words.slice(1).find((word) => !word.isParameter);
    const moves = isGitElsewhere || /^(cd|pushd|(set|push)-location)$/.test(commandOf(words[0]));
    if (moves && target && folders.length < MAX_FOLDERS)
      folders.push(...(await placesFor(target)).slice(0, MAX_FOLDERS));
  }
  const operands = script.commands.flatMap((words) => fileWords(words, feeds));
  for (const word of [...operands, ...script.mentions, ...script.redirects.map(({ target }) => target)]) {
    const places = await placesFor(word);
    const hit = places.find(isProtected);
    if (hit) return { path: hit.named };
    // Outside the workspace there is only the spelling to go by.
    if (!places.length && isProtected(word.value.replace(/^(\.{0,2}\/)+/, ""))) return { path: word.value };
  }

  for (const words of script.commands) {
    for (const folder of folders.filter((each) => files.kindOf(each) === "folder")) {
      const exposure = await gitExposure(words, folder, git, isProtected, hasXargs);
      if (exposure && !exposure.isMinor) return { path: exposure.path, advice: exposure.reason };
    }
    const { paths = [], searchesHere, inFolders } = (isConfined ? undefined : searchReading(words)) ?? {};
    const searched = [...(await Promise.all(paths.map(placesFor))).flat(), ...(searchesHere ? folders : [])];
    if (!inFolders) continue;
    for (const word of paths.filter(({ value }) => ABOVE.test(value)))
      if (!(await placesFor(word)).length)
        return { advice: `it would search ${word.value}, where protected files cannot be looked for` };
    for (const place of searched.filter((each) => files.kindOf(each) === "folder")) {
      // Nearly every project has a .git, whose secrets are masked in the output, and packages with test certificates.
      const isSecret: IsProtected = (path) =>
        !/(^|\/)\.(git|vscode)\//.test(String(path)) && !isDependency(String(path)) && isProtected(path);
      const { guarded } = await lookInto(place, inFolders, { files, isProtected: isSecret });
      if (guarded) return { path: guarded, advice: `it would search ${guarded}, which is protected; use search_files` };
    }
  }
  return undefined;
}
