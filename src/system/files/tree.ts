/** Walks the workspace as git would see it, without git. Links are listed and never followed. */
import fs from "node:fs";
import { setImmediate as breathe } from "node:timers/promises";
import ignore, { type Ignore } from "ignore";
import type { Entry, Listing, Place } from "../../core/ports";
import type { Folders } from "./folders";

const MOST_ENTRIES = 100_000;

export interface Tree extends Listing<Entry> {
  /** What .gitignore files left out. A folder stands for all that is in it. */
  ignored: string[];
}

interface Folder {
  root: string;
  prefix: string;
  /** From the root: empty, or ending in "/". */
  inner: string;
  depth: number;
  rules: { base: string; matcher: Ignore }[];
}

export async function walk(folders: Folders, place: Place, depth: number, withIgnored = false): Promise<Tree> {
  const tree: Tree = { items: [], ignored: [], complete: true };
  const queue = folders.expand(place).map(({ root, prefix, inner }): Folder => {
    if (prefix && place.path === ".") tree.items.push({ path: prefix, kind: "folder" });
    const rules = withIgnored ? [] : rulesAbove(root, inner);
    return { root, prefix: prefix && `${prefix}/`, inner: inner && `${inner}/`, depth, rules };
  });
  let nextBreath = 2000;
  // Breadth first, so that a limit cuts off the deepest files.
  for (const folder of queue) {
    const entries = quietly(() => fs.readdirSync(`${folder.root}/${folder.inner}`, { withFileTypes: true })) ?? [];
    const hasRules = !withIgnored && entries.some((entry) => entry.name === ".gitignore");
    const rules = hasRules ? [...folder.rules, ...rulesIn(folder.root, folder.inner)] : folder.rules;
    for (const entry of entries) {
      if (entry.name === ".git") continue;
      if (tree.items.length >= MOST_ENTRIES) return { ...tree, complete: false };
      const inner = folder.inner + entry.name;
      const kind = entry.isDirectory() ? "folder" : entry.isSymbolicLink() ? "link" : "file";
      if (isIgnored(kind === "folder" ? `${inner}/` : inner, rules)) {
        tree.ignored.push(folder.prefix + inner);
        continue;
      }
      tree.items.push({ path: folder.prefix + inner, kind });
      if (kind === "folder" && folder.depth > 1)
        queue.push({ ...folder, inner: `${inner}/`, depth: folder.depth - 1, rules });
    }
    if (tree.items.length > nextBreath) {
      nextBreath = tree.items.length + 2000;
      await breathe();
    }
  }
  return tree;
}

/** An unreadable folder or ignore file must not fail the whole walk. */
function quietly<Value>(action: () => Value): Value | undefined {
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
