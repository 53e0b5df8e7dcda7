/** The names, sizes and identities of ignored files. Their contents are never read, but a move can be followed. */
import fs from "node:fs";
import { isDependency } from "../../core/text/dependencies";
import { quietly } from "../files/disk";
import type { Folders } from "../files/folders";
import { Pace } from "../pace";
import { type FileState, lstat, stateOf } from "./file-state";

const MOST_ENTRIES = { each: 1000, all: 10_000 };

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
  let roomInAll = MOST_ENTRIES.all;
  for (const place of ignored) {
    if (pace.isRestDue) await pace.rest();
    const queue = add(place)?.isDirectory() ? [place] : [];
    let room = MOST_ENTRIES.each;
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
