/** Compares the workspace with how a task found it: what changed, who changed it, and what cannot be known. */
import fs from "node:fs";
import type { Change, ChangedFile, Survey } from "../../core/log/changes";
import type { Report } from "../../core/log/events";
import { countChanges, hunksBetween } from "../../core/text/hunks";
import { sum, unique } from "../../core/util";
import type { Folders } from "../files/folders";
import { type Author, Authors } from "./authors";
import type { Blobs } from "./blobs";
import { type FileState, hasSameContent, isFolder, isSameFile, isStored, lstat } from "./file-state";
import type { TaskRecord } from "./journal";
import { lossesIn, withLastCopies } from "./last-copies";
import { findMoves, Identities, type Move, withMoves } from "./moves";
import { placeOf } from "./paths";
import { type Scene, sceneOf } from "./scene";
import type { Snapshot, Snapshots } from "./snapshots";
import { type Step, stepsOf } from "./steps";
import { byPath, takenBack } from "./take-back";

const COUNTED_FILES = 200;
const NAMED_UNCHECKED = 100;

interface Parts {
  snapshots: Snapshots;
  folders: Folders;
  signal?: AbortSignal;
}

const isTasks = ({ by }: Step): boolean => by === "edit" || by === "program";

export async function survey(record: TaskRecord, { snapshots, folders, signal }: Parts): Promise<Survey> {
  const { baseline, entries } = record;
  const now = await snapshots.take(folders, signal);
  const storageDisk = fs.existsSync(snapshots.folder) && fs.statSync(snapshots.folder).dev;
  const authors = new Authors(
    record,
    folders,
    folders.roots.every(({ real }) => lstat(real)?.dev === storageDisk),
  );
  const histories = await stepsOf(record, { now, look: (path) => snapshots.look(path, folders) }, authors, signal);
  let steps = [...histories.values()].flat();
  creditMovesByOthers(steps);
  let changedIgnored: string[] = [];
  let kept = new Set<string>();

  if (authors.ranPrograms) {
    const scene = await sceneOf(record, { folders, authors, baseline, now, steps: histories }, signal);
    const moves = findMoves(scene);
    kept = scene.kept;
    steps = withMoves(moves, scene);
    const losses = lossesIn(scene, steps, moves);
    steps = withLastCopies(steps, losses, scene);
    changedIgnored = changedPlaces(
      scene,
      losses.map(({ path }) => path),
      moves,
    );
  }

  const pathsBy = (...wanted: Author[]): string[] =>
    unique(
      steps
        .filter(({ by }) => wanted.includes(by))
        .flatMap(({ path, movedFrom }) => (movedFrom ? [movedFrom, path] : path)),
    );
  const usersPlaces = new Set(
    entries.flatMap((entry) => (entry.type === "usersPlace" || entry.type === "afterUser" ? entry.path : [])),
  );
  const changes = steps.filter(isTasks).map(({ by, was, is, ...change }): Change => {
    const isOthersFile = was && is && !isSameFile(was, is) && (lstat(folders.absolute(change.path))?.nlink ?? 0) > 1;
    return {
      ...change,
      ...(by === "program" && { isAuthorUnknown: true }),
      ...(isOthersFile && { becameHardLink: true }),
    };
  });
  for (const { before } of changes) if (isStored(before)) snapshots.blobs.touch(before);
  return {
    changes,
    files: await filesOf(steps, snapshots.blobs),
    sideEffects: pathsBy("program", "other"),
    leftAlone: {
      user: unique([...usersPlaces, ...pathsBy("user").filter((path) => !placeOf(usersPlaces, path))]),
      others: pathsBy("other"),
    },
    unchecked: {
      ...uncheckedIn([baseline, now], new Set([...changes.flatMap(({ movedFrom }) => movedFrom ?? []), ...kept])),
      changedIgnored: named(changedIgnored),
      ranPrograms: authors.ranPrograms,
    },
  };
}

/** A deletion has no time of its own. But where the file has turned up elsewhere, whoever put it there took it away. */
function creditMovesByOthers(steps: Step[]): void {
  const arrivals = new Identities(
    steps.flatMap(({ path, by, is }): [string, FileState][] => (by === "other" && is ? [[path, is]] : [])),
  );
  for (const step of steps)
    if (step.by === "program" && step.was && !step.is && arrivals.find(step.was)) step.by = "other";
}

const named = (paths: string[]): string[] => unique(paths).slice(0, NAMED_UNCHECKED);

/** What is `covered` has its revert: it was stored, or was moved and is listed, if at all, under its new name. */
function uncheckedIn(both: Snapshot[], covered: Set<string>): Omit<Report["unchecked"], "ranPrograms"> {
  const unlisted = named(both.flatMap((each) => each.unlisted.map((path) => path.split("/", 1).join())));
  const unreadable = named(both.flatMap((each) => each.unreadable));
  return {
    ignored: named(both.flatMap((each) => each.ignored).filter((path) => !covered.has(path))),
    tooLarge: named(both.flatMap(unstoredIn)),
    unlisted,
    unreadable,
    incomplete: unlisted.length + unreadable.length > 0,
  };
}

function unstoredIn({ files }: Snapshot): string[] {
  const paths: string[] = [];
  for (const [path, { hash }] of files) if (!isStored(hash)) paths.push(path);
  return paths;
}

/** The ignored files and folders in which something was added, changed or removed that no step accounts for. */
function changedPlaces({ baseline, now, ignored, crowded, isTracked }: Scene, lost: string[], moves: Move[]): string[] {
  const places = new Set([...baseline.ignored, ...now.ignored]);
  const sources = new Map(moves.map(({ path, movedFrom }) => [path, movedFrom]));
  // What was added to a moved folder goes back with it.
  const formerName = (path: string): string => {
    const target = placeOf(sources, path);
    return target ? sources.get(target) + path.slice(target.length) : path;
  };
  const untracked = [...ignored.now].filter(([path]) => !isTracked(path) && !baseline.folders.has(path));
  const added = untracked.filter(([present, state]) => {
    const path = formerName(present);
    const old = ignored.before.get(path);
    if (!old) return !placeOf(crowded, path);
    // A changed file is among the losses. Of a crowded folder, only its own time tells.
    if (!isFolder(old)) return false;
    return crowded.has(path) ? !hasSameContent(old, state) : !isFolder(state);
  });
  return [...lost, ...added.map(([path]) => formerName(path))].flatMap((path) => placeOf(places, path) ?? []);
}

/** One row for each file, which shows the task's share of its change and nobody else's. */
async function filesOf(steps: Step[], blobs: Blobs): Promise<ChangedFile[]> {
  const files: ChangedFile[] = [];
  for (const [path, all] of byPath(steps)) {
    const own = all.filter(isTasks);
    const [first, last] = [own[0], own.at(-1)];
    if (!first || !last) continue;
    const isShared = all.indexOf(last) - all.indexOf(first) >= own.length;
    const alone = isShared ? takenBack(last.after, own, blobs)?.hash : first.before;
    const file = { path, before: alone === undefined ? first.before : alone, after: last.after };
    const movedFrom = own.find((step) => step.movedFrom)?.movedFrom;
    if (file.before === file.after && !own.some(({ mode, before, after }) => mode && before === after)) continue;
    const counts =
      files.length < COUNTED_FILES ? await countLines(alone === undefined ? own : [file], blobs) : undefined;
    files.push({ ...file, movedFrom, ...counts });
  }
  return files;
}

async function countLines(changes: Change[], blobs: Blobs): Promise<{ added: number; removed: number } | undefined> {
  const counts: { added: number; removed: number }[] = [];
  for (const change of changes) {
    const [before, after] = [await blobs.textOf(change.before), await blobs.textOf(change.after)];
    if (before === undefined || after === undefined) return undefined;
    counts.push(countChanges(hunksBetween(before, after)));
  }
  return { added: sum(counts.map(({ added }) => added)), removed: sum(counts.map(({ removed }) => removed)) };
}
