/** The way into this folder: a file's text in, its outline out. */
import type { Parse, Parser } from "../ports/parser";
import { withLf } from "../text/line-ends";
import { lineFinder } from "../text/positions";
import { definitionsOf, type Item, type Outline } from "./item";
import { type Language, languageOf } from "./languages";
import { readIni } from "./read-ini";
import { readJson } from "./read-json";
import { readTree } from "./read-tree";

/** Takes a text with LF line ends. Undefined for one that is too large to parse. */
export type ReadOutline = (text: string) => Outline | undefined;

/** The last two outlines. A file and its block are each read to choose the block's file, and again to merge it. */
const lastRead = new WeakMap<Parse, Outline[]>();

export async function readerFor(parser: Parser, { name, grammar, rules }: Language): Promise<ReadOutline> {
  if (!grammar || !rules) return name === "json" ? readJson : readIni;
  const parse = await parser.load(grammar);
  return (text) => {
    const recent = lastRead.get(parse) ?? [];
    const known = recent.find((each) => each.text === text);
    if (known) return known;
    const outline = parse(rules.mask?.(text) ?? text, (root) => readTree(root, text, rules));
    if (outline) lastRead.set(parse, [outline, ...recent.slice(0, 1)]);
    return outline;
  };
}

/** Undefined for a file in a language that has no grammar here, or one that is too large to parse. */
export async function outlineOf(parser: Parser, path: string, text: string): Promise<Outline | undefined> {
  const language = languageOf(path);
  return language && (await readerFor(parser, language))(withLf(text));
}

/** Each definition of a file with its first and last line, counted from 1. */
export async function definitionsIn(
  parser: Parser,
  path: string,
  text: string,
): Promise<{ item: Item; first: number; last: number }[]> {
  const outline = await outlineOf(parser, path, text);
  if (!outline) return [];
  const lineAt = lineFinder(outline.text);
  return definitionsOf(outline).map((item) => ({ item, first: lineAt(item.start) + 1, last: lineAt(item.end) + 1 }));
}
