/** Follows what programs moved. A file whose content is not stored can only be taken back by moving it back. */
import { isUnder } from "../../core/util";
import { type FileState, hasSameContent, isFolder, isSameFile, isStored, UNREAD } from "./file-state";
import { ancestorsOf, placeOf } from "./paths";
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

/** In the order in which to take them back. Anybody's moves are found, so that what was moved is not taken for lost. */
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
  // What was put into a moved folder must leave it before the folder goes back.
  const targets = new Set(movedFolders.values());
  const isInside = ({ path }: Move): number => Number(ancestorsOf(path).some((folder) => targets.has(folder)));
  return moves.sort((a, b) => isInside(b) - isInside(a));
}

/** A file's steps, parted by a move. */
interface Parted {
  earlier: Step[];
  later: Step[];
}

/** All the steps in an order in which they can have happened, with each move in place of the steps that it explains. */
export function withMoves(moves: Move[], scene: Scene): Step[] {
  const byTarget = new Map(moves.map((move) => [move.path, move]));
  const bySource = new Map(moves.map((move) => [move.movedFrom, move]));
  const newFolders = new Set(moves.flatMap(({ newFolder }) => newFolder ?? []));
  const parts = [...scene.steps].map(([path, steps]): Parted => {
    const [away, here] = [bySource, byTarget].map((each) => each.get(placeOf(each, path) ?? ""));
    const source = away && atSource(steps, away, scene);
    const target = here && atTarget(source?.later ?? steps, here, scene);
    if (source || target)
      return {
        earlier: [...(source?.earlier ?? []), ...(target?.earlier ?? [])],
        later: (target ?? source)?.later ?? [],
      };
    // As in `rm -r out; mv data out`: the file was deleted to make way.
    const madeWay = (here || newFolders.has(path)) && steps[0]?.before && steps.at(-1)?.after === null;
    return madeWay ? { earlier: steps, later: [] } : { earlier: [], later: steps };
  });
  return [...parts.flatMap(({ earlier }) => earlier), ...moves.toReversed(), ...parts.flatMap(({ later }) => later)];
}

/** After `mv big old; touch big`, the step that seems to change `big` is the move, and then a new file. */
function atSource(steps: Step[], move: Move, scene: Scene): Parted | undefined {
  const index = steps.findLastIndex(
    ({ was, is }) => was && !isSameFile(was, is) && (isFolder(move.was) || isSameFile(was, move.was)),
  );
  const leaving = steps[index];
  if (!leaving) return undefined;
  // Moving it back does not take back what else was done to it.
  const arrived = arrivalOf(leaving.path, move, scene);
  const isFollowed = leaving.path === move.movedFrom || isStored(leaving.before);
  const isAlsoChanged = isFollowed && !hasSameContent(leaving.was ?? null, arrived);
  const mode = arrived ? undefined : leaving.mode;
  const change = isAlsoChanged ? [{ ...leaving, after: arrived?.hash ?? null, is: undefined, mode }] : [];
  const newFile = leaving.is ? [{ ...leaving, before: null, was: null, mode: undefined }] : [];
  return { earlier: [...steps.slice(0, index), ...change], later: [...newFile, ...steps.slice(index + 1)] };
}

/** How a file that was at `path` came out at the move's other end. Null if it is not there. */
function arrivalOf(path: string, move: Move, { steps, stateAt }: Scene): FileState | null {
  if (path === move.movedFrom) return move.is;
  const place = move.path + path.slice(move.movedFrom.length);
  return steps.get(place)?.find(({ was, is }) => is && !isSameFile(is, was))?.is ?? stateAt(place);
}

/** After `mv big a`, the step that seems to change `a` is the deletion of the old `a`, and then the move. */
function atTarget(steps: Step[], move: Move, { ignored, crowded, steps: known }: Scene): Parted | undefined {
  const index = steps.findIndex(({ path, was, is }) => {
    if (!is || isSameFile(is, was)) return false;
    if (!isFolder(move.was)) return isSameFile(move.was, is);
    // Any other file was put into the moved folder from elsewhere.
    const former = move.movedFrom + path.slice(move.path.length);
    return ignored.before.has(former) || known.has(former) || placeOf(crowded, former);
  });
  const arriving = steps[index];
  if (!arriving) return undefined;
  const deletion = arriving.was ? [{ ...arriving, after: null, is: null, mode: arriving.was.mode }] : [];
  return { earlier: [...steps.slice(0, index), ...deletion], later: steps.slice(index + 1) };
}
