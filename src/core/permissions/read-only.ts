/** Whether a script is known only to read, and only what it may: inside the workspace, and nothing protected. */

import type { IsProtected } from "../paths/protected-paths";
import type { Place } from "../ports/workspace";
import { messageOf } from "../util";
import { type Files, placesOf } from "./command-paths";
import { type GitReader, gitExposure } from "./git-reading";
import { cmdletReading } from "./powershell/cmdlets";
import { GIT_FILES, programReading, type Reading } from "./reading-programs";
import type { Script, Word } from "./script";

type InFolders = NonNullable<Reading["inFolders"]>;

interface Scope {
  cwd: Place;
  files: Files;
  git: GitReader;
  isProtected: IsProtected;
  /** Parts that may run whatever they do. */
  isExempt?(words: Word[]): boolean;
}

/** They change what the parts after them mean, so those cannot be judged without them. */
const CHANGES_SHELL =
  /^(cd|pushd|popd|export|source|\.|alias|set|shopt|eval|cd[./~]+|[a-z]:|(set|push|pop)-location|(set|new)-(alias|variable|psdrive)|import-module|invoke-expression)$/;

/** Why the script is not known only to read inside the workspace. Undefined when it is. */
export async function doubtAbout(script: Script, scope: Scope): Promise<string | undefined> {
  if (script.opaque) return `it has ${script.opaque}`;
  // Whether a `cd` takes effect depends on what runs, so paths are checked from every folder that it might be in.
  let folders = [scope.cwd];
  for (const words of script.commands) {
    const name = words[0]?.cmdlet ?? words[0]?.value.toLowerCase() ?? "";
    if (scope.isExempt?.(words) && !CHANGES_SHELL.test(name)) continue;
    const reading = readingOf(words, script);
    if (typeof reading === "string") return reading;
    if (words.some((word) => word.expands)) return "it has a variable or ~";

    try {
      const placesFor = async (paths: Word[]): Promise<Place[]> =>
        (await Promise.all(folders.flatMap((cwd) => paths.map((word) => placesOf(word, cwd, scope.files))))).flat();
      const places = await placesFor(reading.paths);
      // A wildcard that lists a protected name shows no more than a listing of its folder would.
      const opened = reading.onlyLists ? await placesFor(reading.paths.filter(({ glob }) => !glob)) : places;
      const doubt = await doubtAboutPlaces(reading.searchesHere ? [...opened, ...folders] : opened, reading, scope);
      if (doubt) return doubt;
      for (const folder of folders) {
        const exposure = await gitExposure(words, folder, scope.git, scope.isProtected);
        if (exposure) return exposure.reason;
      }
      if (reading.changesFolder) {
        if (places.some(({ path, named }) => path !== named)) return "it changes folder through a link";
        const isSure =
          words === script.commands[0] &&
          script.startsPlainly &&
          places.every((place) => scope.files.kindOf(place) === "folder");
        folders = isSure ? places : [...folders, ...places];
      }
    } catch (error) {
      return messageOf(error);
    }
    if (folders.length > 16) return "it changes folder too often";
  }
  return undefined;
}

function readingOf(words: Word[], script: Script): Reading | string {
  if (script.dialect === "posix") return programReading(words);
  if (words[0]?.cmdlet) return cmdletReading(words, script);
  // The quotes are gone when a program gets the line, and it may expand wildcards itself.
  const reading = programReading(
    words.map((word, index): Word => {
      if (index === 0) return { ...word, value: word.value.toLowerCase().replace(/^git\.exe$/, "git") };
      return /[*?[]/.test(word.value) ? { ...word, glob: "windows" } : word;
    }),
  );
  // C:name is relative to a folder that is not known here.
  const isOnDrive = typeof reading !== "string" && reading.paths.some(({ value }) => /^[a-z]:(?!\/)/i.test(value));
  return isOnDrive ? "it names a drive without a folder" : reading;
}

async function doubtAboutPlaces(places: Place[], { inFolders }: Reading, scope: Scope): Promise<string | undefined> {
  for (const place of places) {
    if (scope.isProtected(place)) return `${place.named} is protected`;
    if (/(^|\/)-[^/]+$/.test(place.named)) return `${place.named} could be taken for a flag`;
  }
  if (!inFolders) return undefined;
  const { files } = scope;
  const folders = places.flatMap((place) => {
    if (files.kindOf(place) === "folder") return place;
    return inFolders.fromParent ? files.resolve(`${place.named}/..`) : [];
  });
  for (const folder of new Map(folders.map((place) => [place.path, place])).values()) {
    const doubt = await doubtAboutFolder(folder, inFolders, scope);
    if (doubt) return doubt;
  }
  return undefined;
}

async function doubtAboutFolder(place: Place, inFolders: InFolders, scope: Scope): Promise<string | undefined> {
  const { guarded, hasLinks, complete } = await lookInto(place, inFolders, scope);
  if (!complete) return `${place.named} is too large to check; use search_files`;
  if (inFolders.followsLinks && hasLinks) return `${place.named} holds links`;
  return guarded && `${place.named} holds protected files; use search_files`;
}

/** `guarded` is the first protected file that a search of this folder would open. */
export async function lookInto(
  place: Place,
  { skips }: InFolders,
  { files, isProtected }: Pick<Scope, "files" | "isProtected">,
): Promise<{ guarded?: string; hasLinks: boolean; complete: boolean }> {
  const { items, complete, repositories = [] } = await files.list(place, Number.POSITIVE_INFINITY, { ignored: true });
  const base = place.path === "." ? "" : `${place.path}/`;
  const paths = items.filter(({ kind }) => kind !== "folder").map(({ path }) => path);
  const guarded = [...paths, ...repositories.map((folder) => folder + GIT_FILES)].find(
    (path) => !skips(path.slice(base.length)) && isProtected(path),
  );
  return { guarded, hasLinks: items.some(({ kind }) => kind === "link"), complete };
}
