/** Decides which file a block is meant for, when the model gave a wrong path or none. */

import type { ChatEvent } from "../log/events";
import { filesShownIn } from "../log/shown";
import { baseName, stemOf, suffixOf } from "../paths/names";
import { existingFile, referencesIn } from "../paths/references";
import { languageOf } from "../syntax/languages";
import type { Mentions } from "../syntax/merge/left-out";
import { relationOf } from "../syntax/merge/relation";
import { unique } from "../util";
import { looksLikeFile, withoutLeadingWords } from "./named-files";
import type { ReadContext } from "./protocol";
import type { Block } from "./text-reply";

type Context = Pick<ReadContext, "events" | "workspace" | "parser" | "read">;

export interface Target {
  path: string;
  /** The file's definitions that the block has a version of. */
  matched: string[];
  /** The path leads nowhere, and this shown file could be meant as well as a new one. */
  rival?: string;
}

const MAX_SHOWN = 40;
const SUFFIX_OF: Record<string, string> = {
  python: "py",
  javascript: "js",
  typescript: "ts",
  ruby: "rb",
  rust: "rs",
  golang: "go",
  markdown: "md",
  csharp: "cs",
  kotlin: "kt",
  "c++": "cpp",
  shell: "sh",
};

/** The files that the model has been shown, newest first. */
function shownFiles(events: readonly ChatEvent[]): string[] {
  const paths = events.flatMap(filesShownIn).map(({ path }) => path);
  return unique(paths.reverse()).slice(0, MAX_SHOWN);
}

/** Undefined for a block that is no edit: an example, a quotation, or code that could belong to several files. */
export async function targetOf(
  block: Block,
  all: Block[],
  mentions: Mentions,
  context: Context,
): Promise<Target | undefined> {
  const { workspace, events } = context;
  const given = block.path ?? block.lead.replace(/[:：]$/, "").trim();
  // A name with spaces counts as a path only if that file exists.
  const asWritten = existingFile(workspace, given) ?? existingFile(workspace, withoutLeadingWords(given));
  // Models take the workspace for the disk's root.
  const existing = asWritten ?? shownFiles(events).find((file) => `/${file}` === given);
  if (existing) return { path: existing, matched: block.path ? [] : await matchedIn(existing, block, context) };

  const shown = shownFiles(events).filter((file) => suits(block, file));
  const definers: Target[] = [];
  for (const path of shown) {
    const matched = await matchedIn(path, block, context);
    if (matched.length) definers.push({ path, matched });
  }
  // `math.pi` above a block of Python is a heading.
  const isPath = block.path && (!familyOf(`.${suffixFor(block)}`) || suits(block, block.path) || !suffixOf(block.path));
  if (isPath) return targetOfNewPath(withoutLeadingWords(given), block, { all, mentions, shown, definers });

  const inLead = unique(referencesIn(block.lead).map(({ written }) => withoutLeadingWords(written)));
  const definer =
    onlyOf(definers) ?? onlyOf(definers.filter(({ path }) => inLead.includes(baseName(path)) || inLead.includes(path)));
  if (definers.length) return definer;
  // "Here is the new .gitignore:" gives a path too, and a new file takes nothing away.
  const path = onlyOf(inLead.filter((name) => mentions(name) && suits(block, name)));
  const isNew =
    path && !existingFile(workspace, path) && !shown.some((file) => baseName(file) === path) && looksLikeFile(path);
  return isNew && !block.code.includes(stemOf(path)) ? { path, matched: [] } : undefined;
}

interface Evidence {
  all: Block[];
  mentions: Mentions;
  shown: string[];
  definers: Target[];
}

/** Models shorten paths, and make them up from a function's name. */
function targetOfNewPath(path: string, block: Block, { all, mentions, shown, definers }: Evidence): Target {
  const asWritten = { path, matched: [] };
  // A file that has a block of its own is not also meant by this one.
  const isFree = (file: string): boolean => !all.some((each) => each.path === file);
  if (block.isWhole) return asWritten;
  const isSample = /^\/?path\//.test(path);
  const namesake = onlyOf(
    shown.filter((file) => isFree(file) && (isSample ? baseName(file) === baseName(path) : file.endsWith(`/${path}`))),
  );
  if (namesake)
    return (
      definers.find((each) => each.path === namesake) ??
      (isSample ? { path: namesake, matched: [] } : { ...asWritten, rival: namesake })
    );
  const definer = onlyOf(definers.filter((each) => isFree(each.path)));
  if (!definer || mentions(baseName(path))) return asWritten;
  const isMadeUp = isSample || definer.matched.includes(stemOf(path)) || baseName(definer.path) === baseName(path);
  return isMadeUp ? definer : { ...asWritten, rival: definer.path };
}

async function matchedIn(path: string, block: Block, { read, parser }: Context): Promise<string[]> {
  const text = await read(path);
  return text === undefined ? [] : (await relationOf(parser, path, text, block.code)).matched;
}

const onlyOf = <Item>(items: Item[]): Item | undefined => (items.length === 1 ? items[0] : undefined);

const suffixFor = ({ language }: Block): string => SUFFIX_OF[language.toLowerCase()] ?? language.toLowerCase();

/** Models mark TypeScript as JavaScript, and C as C++. */
const familyOf = (path: string): string | undefined =>
  languageOf(path)
    ?.name.replace(/typescript|tsx/, "javascript")
    .replace("cpp", "c");

/** A block that names its language is not meant for a file in another. */
function suits(block: Block, path: string): boolean {
  const suffix = suffixFor(block);
  const family = familyOf(`.${suffix}`);
  if (family && family !== "ini") return family === familyOf(path);
  return (
    /^(|text|txt|plaintext|plain|ini|conf)$/.test(suffix) ||
    [suffixOf(path), baseName(path).toLowerCase()].includes(suffix)
  );
}
