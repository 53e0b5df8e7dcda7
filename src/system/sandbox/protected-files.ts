/** Finds what a confined command must not touch in a workspace folder. It runs before each command, so it is kept quick. */
import fs from "node:fs";
import { isDependency } from "../../core/paths/dependencies";
import { protectedBy } from "../../core/paths/protected-paths";
import { unique } from "../../core/util";
import { quietly } from "../files/disk";
import type { Folders } from "../files/folders";
import { Pace } from "../pace";

/** Git and the editor run what these name, so they cannot be changed. Tools need to read them. */
export const READ_ONLY_NAMES = [".git", ".vscode"];

export interface Found {
  readOnly: string[];
  hidden: string[];
  /** Folders that must keep their names, because a file in them is protected only by that name. */
  pinned: string[];
}

interface Listing extends Found {
  /** A folder's change time moves whenever an entry comes, goes or is renamed. */
  changedAt: number;
  subfolders: string[];
  isProtected: Map<string, boolean>;
}

/** Keeps each finder, with what it has listed, from one task to the next. */
export class Finders {
  private readonly known = new Map<string, ProtectedFiles>();

  of(folders: Folders, globs: readonly string[]): ProtectedFiles[] {
    const isProtected = protectedBy(globs);
    return folders.roots.map(({ real, prefix }) => {
      const key = JSON.stringify([real, prefix, globs]);
      const finder =
        this.known.get(key) ?? new ProtectedFiles(real, (file) => isProtected(prefix ? `${prefix}/${file}` : file));
      this.known.set(key, finder);
      return finder;
    });
  }
}

export async function findAll(finders: ProtectedFiles[], signal?: AbortSignal): Promise<Found> {
  const found = await Promise.all(finders.map((finder) => finder.find(signal)));
  const all = (list: keyof Found): string[] => unique(found.flatMap((each) => each[list]));
  return { readOnly: all("readOnly"), hidden: all("hidden"), pinned: all("pinned") };
}

export class ProtectedFiles {
  private listings = new Map<string, Listing>();

  /** `isProtected` takes a path inside `root`. */
  constructor(
    private readonly root: string,
    private readonly isProtected: (path: string) => boolean,
  ) {}

  /** Ignored folders are searched too. Installed packages are not, below their top folder: their certificates are needed, and are no secret. */
  async find(signal?: AbortSignal): Promise<Found> {
    const found: Found = { readOnly: [], hidden: [], pinned: [] };
    const listings = new Map<string, Listing>();
    const pace = new Pace(signal);
    const queue = [this.root];
    for (const folder of queue) {
      if (pace.isRestDue) await pace.rest();
      const changedAt = quietly(() => fs.lstatSync(folder).ctimeMs);
      if (changedAt === undefined) continue;
      const known = this.listings.get(folder);
      const listing = known?.changedAt === changedAt ? known : await this.list(folder, changedAt, pace);
      listings.set(folder, listing);
      for (const subfolder of listing.subfolders) queue.push(subfolder);
      found.readOnly.push(...listing.readOnly);
      found.hidden.push(...listing.hidden);
      found.pinned.push(...listing.pinned);
    }
    this.listings = listings;
    return found;
  }

  private async list(folder: string, changedAt: number, pace: Pace): Promise<Listing> {
    // A folder this fresh could change again within the same tick of its clock.
    const isFresh = Date.now() - changedAt < (changedAt % 1000 === 0 ? 2000 : 20);
    const isProtected = this.listings.get(folder)?.isProtected ?? new Map<string, boolean>();
    const listing: Listing = {
      changedAt: isFresh ? 0 : changedAt,
      subfolders: [],
      isProtected,
      readOnly: [],
      hidden: [],
      pinned: [],
    };
    const entries = quietly(() => fs.readdirSync(folder, { withFileTypes: true }));
    // A command could make it readable again.
    if (!entries) return { ...listing, changedAt: 0, hidden: [folder] };
    const inner = `${folder}/`.slice(this.root.length + 1);
    for (const entry of entries) {
      const { name } = entry;
      if (!isProtected.has(name)) {
        if (pace.isRestDue) await pace.rest();
        isProtected.set(name, this.isProtected(inner + name));
      }
      if (READ_ONLY_NAMES.includes(name)) listing.readOnly.push(`${folder}/${name}`);
      else if (entry.isSocket()) listing.hidden.push(`${folder}/${name}`);
      else if (isProtected.get(name)) {
        listing.hidden.push(`${folder}/${name}`);
        if (!this.isProtected(name)) listing.pinned.push(...this.foldersDownTo(inner));
      } else if (entry.isDirectory() && !isDependency(inner)) listing.subfolders.push(`${folder}/${name}`);
    }
    return listing;
  }

  private foldersDownTo(inner: string): string[] {
    const names = inner.split("/").slice(0, -1);
    return names.map((_, index) => [this.root, ...names.slice(0, index + 1)].join("/"));
  }
}
