/** Walks the workspace as git would see it. Links are listed and never followed. */
// Not by ripgrep, which lists no links or empty folders and does not say what it ignored. A revert needs all three.
import fs from "node:fs";
import { isDependency } from "../../core/paths/dependencies";
import type { FolderListing, Place } from "../../core/ports/workspace";
import { Pace } from "../pace";
import { quietly } from "./disk";
import type { Folders } from "./folders";
import { IgnoreRules } from "./ignore-rules";

const MAX_ENTRIES = 100_000;
/** A top-level folder that has had this many entries waits until the others have had as many. */
const TURN_ENTRIES = 5000;
const LAST_TURN = MAX_ENTRIES / TURN_ENTRIES + 1;

export interface Tree extends Required<FolderListing> {
  /** What the ignore rules left out, and nested .git folders. A folder stands for all that is in it. */
  ignored: string[];
  /** Folders that the limit on entries left unfinished. */
  unlisted: string[];
  /** Folders that could not be opened. */
  unreadable: string[];
}

interface Folder {
  root: string;
  prefix: string;
  /** From the root: empty, or ending in "/". */
  inner: string;
  depth: number;
  /** Its own rules, from its entries. Undefined where nothing is to be left out. */
  rules(entries: fs.Dirent[]): Promise<IgnoreRules> | undefined;
  entries?: fs.Dirent[];
}

interface Options {
  withIgnored?: boolean;
  signal?: AbortSignal;
}

/** Breadth first, with crowded folders and dependencies last, so that the limit does not fall on the source. */
export async function walk(folders: Folders, place: Place, depth: number, options: Options = {}): Promise<Tree> {
  const { withIgnored, signal } = options;
  const tree: Tree = { items: [], repositories: [], ignored: [], unlisted: [], unreadable: [], complete: true };
  const turns = Array.from({ length: LAST_TURN + 1 }, (): Folder[] => []);
  for (const { root, real, prefix, inner } of folders.expand(place)) {
    if (prefix && place.path === ".") tree.items.push({ path: prefix, kind: "folder" });
    const rules: Folder["rules"] = () => (withIgnored ? undefined : IgnoreRules.at(real, inner, folders.memory));
    turns[0]?.push({ root, prefix: prefix && `${prefix}/`, inner: inner && `${inner}/`, depth, rules });
  }
  const pace = new Pace(signal);
  const used = new Map<string, number>();
  for (const [turn, queue] of turns.entries()) {
    for (const folder of queue) {
      if (pace.isRestDue) await pace.rest();
      const name = (folder.prefix + folder.inner).slice(0, -1) || ".";
      const top = folder.prefix + folder.inner.slice(0, folder.inner.indexOf("/") + 1);
      if (tree.items.length >= MAX_ENTRIES) {
        tree.unlisted.push(name);
        continue;
      }
      const entries =
        folder.entries ?? quietly(() => fs.readdirSync(`${folder.root}/${folder.inner}`, { withFileTypes: true }));
      if (!entries) {
        tree.unreadable.push(name);
        continue;
      }
      const wanted = (used.get(top) ?? 0) + entries.length;
      const due = isDependency(folder.inner) ? LAST_TURN : Math.min(LAST_TURN - 1, Math.floor(wanted / TURN_ENTRIES));
      if (due > turn && !folder.entries && folder.inner) {
        turns[due]?.push({ ...folder, entries });
        continue;
      }
      used.set(top, wanted);
      const rules = await folder.rules(entries);
      for (const entry of entries) {
        if (entries.length > TURN_ENTRIES && pace.isRestDue) await pace.rest();
        const inner = folder.inner + entry.name;
        if (entry.name === ".git") {
          tree.repositories.push(folder.prefix + folder.inner);
          // That of a nested repository must follow its folder when a move is reverted.
          if (folder.inner) tree.ignored.push(folder.prefix + inner);
          continue;
        }
        const kind = entry.isDirectory() ? "folder" : entry.isSymbolicLink() ? "link" : "file";
        if (rules?.hides(entry.name, kind === "folder")) tree.ignored.push(folder.prefix + inner);
        else if (tree.items.length >= MAX_ENTRIES) {
          tree.unlisted.push(name);
          break;
        } else {
          tree.items.push({ path: folder.prefix + inner, kind });
          if (kind === "folder" && folder.depth > 1)
            queue.push({
              ...folder,
              inner: `${inner}/`,
              depth: folder.depth - 1,
              rules: (own) => rules?.enter(entry.name, own),
              entries: undefined,
            });
        }
      }
    }
  }
  return { ...tree, complete: !tree.unlisted.length };
}
