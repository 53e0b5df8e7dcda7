/** The path in an import, such as `../lib/cart` or `@/lib/cart.js`, and how to write it once a file has moved. */
import { parentOf, stemOf, suffixOf } from "./names";

/** A file's workspace path before and after a move. They are the same for one that stays. */
export interface Whereabouts {
  from: string;
  to: string;
}

const partsOf = (path: string): string[] => path.split("/").filter((part) => part && part !== ".");
const withoutSuffix = (path: string): string => path.replace(/(?<=[^/])(\.d)?\.\w+$/, "");

function joined(folder: string, relative: string): string {
  const parts = partsOf(folder);
  for (const part of partsOf(relative)) {
    if (part === ".." && parts.length && parts.at(-1) !== "..") parts.pop();
    else parts.push(part);
  }
  return parts.join("/") || ".";
}

function relativeTo(folder: string, path: string): string {
  const [from, to] = [partsOf(folder), partsOf(path)];
  let shared = 0;
  while (shared < from.length && from[shared] === to[shared]) shared++;
  const ups = from.slice(shared).map(() => "..");
  return [...(ups.length ? ups : ["."]), ...to.slice(shared)].join("/");
}

/** The ways to name a file: in full, without its suffix, by the suffix that it is compiled to, or by its folder. */
function spellingsFor(specifier: string): ((path: string) => string)[] {
  return [
    (path) => path,
    withoutSuffix,
    (path) => `${withoutSuffix(path)}.${suffixOf(specifier)}`,
    (path) => (stemOf(path) === "index" ? parentOf(path) : withoutSuffix(path)),
  ];
}

/** `specifier` in the same style, for the new places. Undefined where it does not spell the way to `target`. */
export function movedSpecifier(specifier: string, importer: Whereabouts, target: Whereabouts): string | undefined {
  const spellings = spellingsFor(specifier);
  const spell = spellings.find((each) => each(target.from) === joined(parentOf(importer.from), specifier));
  if (spell) {
    if (joined(parentOf(importer.to), specifier) === spell(target.to)) return specifier;
    const path = relativeTo(parentOf(importer.to), spell(target.to));
    return specifier.startsWith(".") ? path : path.replace(/^\.\//, "");
  }
  if (specifier.startsWith(".")) return undefined;
  return target.from === target.to ? specifier : movedAlias(specifier, importer, target, spellings.slice(0, 3));
}

/** An alias stands for a folder, which is what remains of the target's path without the end that the two share. */
function movedAlias(
  specifier: string,
  importer: Whereabouts,
  target: Whereabouts,
  spellings: ((path: string) => string)[],
): string | undefined {
  const written = specifier.split("/");
  const spell = spellings.find((each) => partsOf(each(target.from)).at(-1) === written.at(-1));
  if (!spell || written.length < 2) return undefined;
  const old = partsOf(spell(target.from));
  let shared = 1;
  while (shared < written.length - 1 && written.at(-shared - 1) === old.at(-shared - 1)) shared++;
  const below = relativeTo(old.slice(0, -shared).join("/"), spell(target.to));
  if (below.startsWith("..")) return relativeTo(parentOf(importer.to), spell(target.to));
  return [...written.slice(0, -shared), ...partsOf(below)].join("/");
}
