/** The way into this folder: a file's text in, its outline out. */
import type { Parse, Parser } from "../ports/parser";
import { withLf } from "../text/line-ends";
import { lineFinder } from "../text/positions";
import { definitionsOf, type Item, type Outline } from "./item";
import { type Language, type LanguageName, languageOf } from "./languages";
import { readIni } from "./read-ini";
import { readJson } from "./read-json";
import { readTree } from "./read-tree";
import { C, CPP } from "./rules/c";
import { CSHARP } from "./rules/csharp";
import { GO } from "./rules/go";
import { JAVASCRIPT } from "./rules/javascript";
import { JAVA, KOTLIN } from "./rules/jvm";
import { PYTHON } from "./rules/python";
import { RUST } from "./rules/rust";
import { LUA, PHP, RUBY, SHELL } from "./rules/scripts";
import { CSS, TOML, YAML } from "./rules/settings";
import type { Rules } from "./rules/shape";

const RULES: Record<Exclude<LanguageName, "json" | "ini">, Rules> = {
  javascript: JAVASCRIPT,
  typescript: JAVASCRIPT,
  tsx: JAVASCRIPT,
  python: PYTHON,
  go: GO,
  rust: RUST,
  java: JAVA,
  c: C,
  cpp: CPP,
  csharp: CSHARP,
  kotlin: KOTLIN,
  ruby: RUBY,
  php: PHP,
  lua: LUA,
  shell: SHELL,
  css: CSS,
  yaml: YAML,
  toml: TOML,
};

/** Takes a text with LF line ends. Undefined for one that is too large to parse. */
export type ReadOutline = (text: string) => Outline | undefined;

/** The last two outlines. A file and its block are each read to choose the block's file, and again to merge it. */
const lastRead = new WeakMap<Parse, Outline[]>();

export async function readerFor(parser: Parser, { name, grammar = "" }: Language): Promise<ReadOutline> {
  if (name === "json") return readJson;
  if (name === "ini") return readIni;
  const rules = RULES[name];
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
