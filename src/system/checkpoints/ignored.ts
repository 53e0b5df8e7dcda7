/** The names, sizes and identities of ignored files, by which a move can be followed, and which of them to store. */
import fs from "node:fs";
import { isDependency } from "../../core/paths/dependencies";
import { quietly } from "../files/disk";
import type { Folders } from "../files/folders";
import { Pace } from "../pace";
import { type FileState, isFolder, lstat, stateOf } from "./file-state";

const MAX_ENTRIES = { each: 1000, all: 10_000 };

const MAX_KEPT = { files: 1000, fileBytes: 8 * 1024 * 1024, bytes: 32 * 1024 * 1024 };
/** What builds and test runs delete and write again as a matter of course. */
export const GENERATED =
  /(^|\/)(dist|build|coverage|\.git|\.next|\.[\w-]*cache)(\/|$)|\.(log|pyc|o|class|tsbuildinfo)$/;

export interface IgnoredListing {
  /** Each ignored file and folder, the files inside those folders, and the crowded folders. */
  states: [path: string, state: FileState][];
  /** The folders that were not looked into, each with the number of its entries. */
  crowded: [path: string, entries: number][];
}

export async function listIgnored(ignored: string[], folders: Folders, signal?: AbortSignal): Promise<IgnoredListing> {
  const listing: IgnoredListing = { states: [], crowded: [] };
  const pace = new Pace(signal);
  const add = (path: string): fs.Stats | undefined => {
    const stat = lstat(folders.absolute(path));
    if (stat) listing.states.push([path, stateOf(stat)]);
    return stat;
  };
  let roomInAll = MAX_ENTRIES.all;
  for (const place of ignored) {
    if (pace.isRestDue) await pace.rest();
    const queue = add(place)?.isDirectory() ? [place] : [];
    let room = MAX_ENTRIES.each;
    for (const folder of queue) {
      if (pace.isRestDue) await pace.rest();
      const entries = quietly(() => fs.readdirSync(folders.absolute(folder), { withFileTypes: true }));
      const count = entries?.length ?? 0;
      if (!entries || count > Math.min(room, roomInAll) || isDependency(`${folder}/`) || folder.endsWith("/.git")) {
        listing.crowded.push([folder, count]);
        if (folder !== place) add(folder);
        continue;
      }
      [room, roomInAll] = [room - count, roomInAll - count];
      for (const entry of entries) {
        if (entry.isDirectory()) queue.push(`${folder}/${entry.name}`);
        else add(`${folder}/${entry.name}`);
      }
    }
  }
  return listing;
}

/** Settings, local databases and notes: small, and not to be had again from a build. Those nearest the top come first. */
export function worthKeeping({ states }: IgnoredListing): string[] {
  const depthOf = (path: string): number => path.split("/").length;
  let room = MAX_KEPT.bytes;
  return states
    .filter(
      ([path, state]) =>
        !isFolder(state) && state.size <= MAX_KEPT.fileBytes && !GENERATED.test(path) && !isDependency(`${path}/`),
    )
    .sort(([a, first], [b, second]) => depthOf(a) - depthOf(b) || first.size - second.size)
    .slice(0, MAX_KEPT.files)
    .flatMap(([path, { size }]) => {
      if (size > room) return [];
      room -= size;
      return path;
    });
}
