/** Walks the workspace as git would see it, without git. Links are listed and never followed. */
import fs from "node:fs";
import ignore, { type Ignore } from "ignore";
import type { Entry, Listing, Place } from "../../core/ports";
import { Pace } from "../pace";
import type { Folders } from "./folders";

const MOST_ENTRIES = 100_000;
/** A top-level folder that has had this many entries waits until the others have had as many. */
const TURN_ENTRIES = 5000;
const LAST_TURN = MOST_ENTRIES / TURN_ENTRIES + 1;
const DEPENDENCIES =
  /(^|\/)(node_modules|bower_components|\.yarn|\.pnpm-store|\.?venv|site-packages|__pycache__|vendor|Pods|target)(?=\/)/;

/** Installed or built, and so the first to be left out when there is no room for everything. */
export function isDependency(path: string): boolean {
  return DEPENDENCIES.test(path);
}

export interface Tree extends Listing<Entry> {
  /** What .gitignore files left out, and nested .git folders. A folder stands for all that is in it. */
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
  rules: { base: string; matcher: Ignore }[];
  entries?: fs.Dirent[];
}

interface Options {
  withIgnored?: boolean;
  signal?: AbortSignal;
}

/** Breadth first, with crowded folders and dependencies last, so that the limit does not fall on the source. */
export async function walk(folders: Folders, place: Place, depth: number, options: Options = {}): Promise<Tree> {
  const { withIgnored, signal } = options;
  const tree: Tree = { items: [], ignored: [], unlisted: [], unreadable: [], complete: true };
  const turns = Array.from({ length: LAST_TURN + 1 }, (): Folder[] => []);
  for (const { root, prefix, inner } of folders.expand(place)) {
    if (prefix && place.path === ".") tree.items.push({ path: prefix, kind: "folder" });
    const rules = withIgnored ? [] : rulesAbove(root, inner);
    turns[0]?.push({ root, prefix: prefix && `${prefix}/`, inner: inner && `${inner}/`, depth, rules });
  }
  const pace = new Pace(signal);
  const used = new Map<string, number>();
  for (const [turn, queue] of turns.entries()) {
    for (const folder of queue) {
      if (pace.isRestDue) await pace.rest();
      const name = (folder.prefix + folder.inner).slice(0, -1) || ".";
      const top = folder.prefix + folder.inner.slice(0, folder.inner.indexOf("/") + 1);
      if (tree.items.length >= MOST_ENTRIES) {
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
      const hasRules = !withIgnored && entries.some((entry) => entry.name === ".gitignore");
      const rules = hasRules ? [...folder.rules, ...rulesIn(folder.root, folder.inner)] : folder.rules;
      for (const entry of entries) {
        if (entries.length > TURN_ENTRIES && pace.isRestDue) await pace.rest();
        const inner = folder.inner + entry.name;
        if (entry.name === ".git") {
          // That of a nested repository must follow its folder when a move is reverted.
          if (folder.inner) tree.ignored.push(folder.prefix + inner);
          continue;
        }
        const kind = entry.isDirectory() ? "folder" : entry.isSymbolicLink() ? "link" : "file";
        if (isIgnored(kind === "folder" ? `${inner}/` : inner, rules)) tree.ignored.push(folder.prefix + inner);
        else if (tree.items.length >= MOST_ENTRIES) {
          tree.unlisted.push(name);
          break;
        } else {
          tree.items.push({ path: folder.prefix + inner, kind });
          if (kind === "folder" && folder.depth > 1)
            queue.push({ ...folder, inner: `${inner}/`, depth: folder.depth - 1, rules, entries: undefined });
        }
      }
    }
  }
  return { ...tree, complete: !tree.unlisted.length };
}

/** An unreadable folder or ignore file must not fail the whole walk. */
export function quietly<Value>(action: () => Value): Value | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function rulesIn(root: string, base: string, name = ".gitignore"): Folder["rules"] {
  const text = quietly(() => fs.readFileSync(`${root}/${base}${name}`, "utf8"));
  return text ? [{ base, matcher: ignore({ ignorecase: false, allowRelativePaths: true }).add(text) }] : [];
}

/** None for a folder that is itself ignored: whoever names it wants to see inside. */
function rulesAbove(root: string, inner: string): Folder["rules"] {
  const parts = inner ? inner.split("/") : [];
  const bases = parts.map((_, index) =>
    parts
      .slice(0, index)
      .map((part) => `${part}/`)
      .join(""),
  );
  const rules = [...rulesIn(root, "", ".git/info/exclude"), ...bases.flatMap((base) => rulesIn(root, base))];
  return inner && isIgnored(`${inner}/`, rules) ? [] : rules;
}

function isIgnored(inner: string, rules: Folder["rules"]): boolean {
  for (const { base, matcher } of rules.toReversed()) {
    const { ignored, unignored } = matcher.test(inner.slice(base.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}
