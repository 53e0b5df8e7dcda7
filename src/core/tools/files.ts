/** Shared by the tools that open a file. */
import { distance } from "fastest-levenshtein";
import type { Entry, Place, TextFile, Workspace } from "../ports/workspace";

export async function readExisting(workspace: Workspace, place: Place): Promise<TextFile> {
  return (await workspace.read(place)) ?? notFound(workspace, place);
}

/** The paths among `entries` that differ from `named` only in case, spaces, Unicode form, a typo or their folder. */
export function nearNames(entries: readonly Entry[], named: string): string[] {
  const loosely = (path: string): string => path.normalize("NFKC").toLowerCase().replace(/\s/g, "");
  const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
  const wanted = loosely(named);
  return entries
    .map(({ path }) => {
      const candidate = loosely(path);
      const typos = Math.abs(candidate.length - wanted.length) > 2 ? 9 : distance(candidate, wanted);
      return { path, score: nameOf(candidate) === nameOf(wanted) ? Math.min(typos, 0.5) : typos };
    })
    .filter(({ score }) => score <= 2)
    .sort((a, b) => a.score - b.score)
    .slice(0, 3)
    .map(({ path }) => path);
}

export async function allEntries(workspace: Workspace): Promise<Entry[]> {
  return (await workspace.list(workspace.resolve("."), 12)).items;
}

/** Throws, suggesting near names. */
export async function notFound(workspace: Workspace, place: Place): Promise<never> {
  const near = nearNames(await allEntries(workspace), place.path);
  const hint = near.length
    ? `Did you mean ${near.map((path) => JSON.stringify(path)).join(" or ")}?`
    : 'list_files with path "." shows what is there.';
  throw new Error(`${place.named} does not exist. ${hint}`);
}

export function entryName({ path, kind }: Entry): string {
  return kind === "folder" ? `${path}/` : path;
}
