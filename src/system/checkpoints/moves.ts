/** Follows what programs moved. A file whose content is not stored can only be taken back by moving it back. */
import { isUnder } from "../../core/util";
import { type FileState, hasSameContent, isFolder, isSameFile, isStored, UNREAD } from "./file-state";
import { placeOf } from "./paths";
import type { Scene } from "./scene";
import { newFolderOf, type Step, unseenIn } from "./steps";

export type Move = Step & { movedFrom: string; was: FileState; is: FileState };

/** Finds files by their identity. */
export class Identities {
  private readonly byInode = new Map<number, [string, FileState][]>();

  constructor(...lists: Iterable<[string, FileState]>[]) {
    for (const list of lists)
      for (const entry of list) {
        const others = this.byInode.get(entry[1].inode);
        if (others) others.push(entry);
        else this.byInode.set(entry[1].inode, [entry]);
      }
  }

  find(state: FileState, except?: string): [string, FileState] | undefined {
    return this.byInode.get(state.inode)?.find(([path, each]) => path !== except && isSameFile(state, each));
  }
}

/** Folders first. Anybody's moves are found, so that what was moved is not taken for lost. */
export function findMoves({ stateAt, authors, baseline, now, ignored, steps }: Scene): Move[] {
  const noticed = [...steps.values()].flat();
  const newFolders = [...now.folders].filter((path) => !baseline.folders.has(path));
  const known = (path: string, state: FileState | null | undefined): [string, FileState][] =>
    state ? [[path, state]] : [];
  const arrivals = new Identities(
    noticed.flatMap(({ path, was, is }) => (is && !isSameFile(is, was) ? known(path, is) : [])),
    newFolders.flatMap((path) => known(path, stateAt(path))),
    [...ignored.now].filter(([path, state]) => !isSameFile(state, ignored.before.get(path))),
  );
  const unstored = [
    ...ignored.before,
    ...noticed.flatMap(({ path, before, was }) => (isStored(before) ? [] : known(path, was))),
  ].sort(([, a], [, b]) => Number(isFolder(b)) - Number(isFolder(a)));

  const [wasIgnored, wasUnseen] = [new Set(baseline.ignored), unseenIn(baseline)];
  const movedFolders = new Map<string, string>();
  const moves: Move[] = [];
  for (const [from, state] of unstored) {
    const [to, arrived] = arrivals.find(state, from) ?? [];
    if (!to || !arrived || isSameFile(state, stateAt(from))) continue;
    // What stays within one ignored folder, wherever that now is, is that folder's own business.
    const home = placeOf(wasIgnored, from);
    if (home && home !== from && isUnder(to, movedFolders.get(home) ?? home)) continue;
    if (isFolder(state)) movedFolders.set(from, to);
    const by = steps.get(to)?.find(({ is }) => isSameFile(state, is))?.by ?? authors.of(to, arrived, Date.now());
    const newFolder = newFolderOf(to, baseline, wasUnseen);
    moves.push({
      path: to,
      before: null,
      after: `${UNREAD}moved`,
      movedFrom: from,
      newFolder,
      by,
      was: state,
      is: arrived,
    });
  }
  return moves;
}

/** Takes out of the files' own steps what `moves` stand for, and returns all the steps in an order in which they can have happened. */
export function withMoves(moves: Move[], { steps, ignored, crowded }: Scene): Step[] {
  const byTarget = new Map(moves.map((move) => [move.path, move]));
  const bySource = new Map(moves.map((move) => [move.movedFrom, move]));
  const inTheWay = new Set(moves.flatMap(({ newFolder }) => newFolder ?? []));
  const earlier: Step[] = [];
  const later: Step[] = [];
  for (const [path, all] of steps) {
    let rest = all;
    const source = bySource.get(placeOf(bySource, path) ?? "");
    if (source) {
      const left = rest.findLastIndex(
        ({ was, is }) => was && !isSameFile(was, is) && (isFolder(source.was) || isSameFile(was, source.was)),
      );
      const leaving = rest[left];
      if (leaving) {
        for (const step of rest.slice(0, left)) earlier.push(step);
        // Moving it back does not take back what else was done to it.
        if (path === source.movedFrom && !hasSameContent(source.was, source.is))
          earlier.push({ ...leaving, after: source.is.hash, is: undefined, mode: undefined });
        const replacement = leaving.is ? [{ ...leaving, before: null, was: null, mode: undefined }] : [];
        rest = [...replacement, ...rest.slice(left + 1)];
      }
    }
    const move = byTarget.get(placeOf(byTarget, path) ?? "");
    if (move) {
      const came = rest.findIndex(({ was, is }) => is && !isSameFile(is, was) && cameWith(move, path, is));
      const coming = rest[came];
      if (coming) {
        for (const step of rest.slice(0, came)) earlier.push(step);
        if (coming.was) earlier.push({ ...coming, after: null, is: null, mode: coming.was.mode });
        rest = rest.slice(came + 1);
      }
    }
    const madeWay = (move || inTheWay.has(path)) && rest === all && rest[0]?.before && rest.at(-1)?.after === null;
    for (const step of rest) (madeWay ? earlier : later).push(step);
  }
  return [...earlier, ...moves.toReversed(), ...later];

  /** False for a file that was put into the moved folder from elsewhere. */
  function cameWith({ path: to, movedFrom, was }: Move, path: string, state: FileState): boolean {
    if (!isFolder(was)) return isSameFile(was, state);
    const former = movedFrom + path.slice(to.length);
    return crowded.has(movedFrom) || steps.has(former) || isSameFile(state, ignored.before.get(former));
  }
}
