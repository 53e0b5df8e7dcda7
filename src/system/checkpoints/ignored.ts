/** The names, sizes and identities of ignored files. Their contents are never read, but a move can be followed. */
import fs from "node:fs";
import type { Folders } from "../files/folders";
import { Pace } from "../pace";
import { type FileState, lstat, stateOf } from "./file-state";

const MOST_ENTRIES = { each: 1000, all: 10_000 };

export interface IgnoredListing {
  /** Each ignored file and folder, and the files inside those folders. */
  states: [path: string, state: FileState][];
  /** Ignored folders with too much inside to list. */
  crowded: string[];
}

export async function listIgnored(ignored: string[], folders: Folders, signal?: AbortSignal): Promise<IgnoredListing> {
  const listing: IgnoredListing = { states: [], crowded: [] };
  const pace = new Pace(signal);
  const add = (path: string): fs.Stats | undefined => {
    const stat = lstat(folders.absolute(path));
    if (stat) listing.states.push([path, stateOf(stat)]);
    return stat;
  };
  let room = MOST_ENTRIES.all;
  for (const place of ignored) {
    if (pace.isRestDue) await pace.rest();
    if (!add(place)?.isDirectory()) continue;
    const inside = filesIn(place, folders, Math.min(room, MOST_ENTRIES.each));
    if (!inside) listing.crowded.push(place);
    room -= inside?.length ?? 0;
    inside?.forEach(add);
  }
  return listing;
}

/** Undefined when there are more than `most` entries, or they cannot be read. */
function filesIn(place: string, folders: Folders, most: number): string[] | undefined {
  const [queue, files]: [string[], string[]] = [[place], []];
  try {
    for (const folder of queue) {
      for (const entry of fs.readdirSync(folders.absolute(folder), { withFileTypes: true }))
        (entry.isDirectory() ? queue : files).push(`${folder}/${entry.name}`);
      if (queue.length + files.length > most) return undefined;
    }
  } catch {
    return undefined;
  }
  return files;
}
