/** Which files have a syntax that is known here. Any other takes only whole files and diffs. */

import { suffixOf } from "../paths/names";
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

/** `grammar` names a file of the parser's. JSON and INI are read without one. */
export interface Language {
  name: LanguageName;
  grammar?: string;
  /** How that grammar's nodes are read. */
  rules?: Rules;
  /** It holds settings, and no code. */
  isData?: boolean;
  /** Text before and after a block, with which a part of a file parses by itself. The likeliest comes first. */
  frames: Frame[];
  /** Macros or templates can make a right file look broken. */
  hasMacros?: boolean;
}

export interface Frame {
  before: string;
  after: string;
  /** The block is the members of what the frame defines. */
  holdsMembers?: boolean;
}

const AS_IS: Frame = { before: "", after: "" };
const around = (before: string, after: string): Frame => ({
  before: `${before}\n`,
  after: `\n${after}\n`,
  holdsMembers: true,
});
const IN_CLASS = around("class _ {", "}");
const SCRIPT_FRAMES = [AS_IS, IN_CLASS, around("_ = {", "}")];

type Entry = Partial<Omit<Language, "name">> & { suffixes: string };

const TABLE = {
  javascript: { suffixes: "js jsx mjs cjs", grammar: "javascript", rules: JAVASCRIPT, frames: SCRIPT_FRAMES },
  typescript: { suffixes: "ts mts cts", grammar: "typescript", rules: JAVASCRIPT, frames: SCRIPT_FRAMES },
  tsx: { suffixes: "tsx", grammar: "tsx", rules: JAVASCRIPT, frames: SCRIPT_FRAMES },
  python: { suffixes: "py pyi", grammar: "python", rules: PYTHON },
  go: { suffixes: "go", grammar: "go", rules: GO },
  rust: { suffixes: "rs", grammar: "rust", rules: RUST },
  java: { suffixes: "java", grammar: "java", rules: JAVA, frames: [IN_CLASS, AS_IS] },
  c: { suffixes: "c", grammar: "c", rules: C, hasMacros: true },
  cpp: {
    suffixes: "h cc cpp cxx hh hpp hxx",
    grammar: "cpp",
    rules: CPP,
    hasMacros: true,
    frames: [AS_IS, around("class _ {", "};")],
  },
  csharp: { suffixes: "cs", grammar: "c_sharp", rules: CSHARP, frames: [IN_CLASS, AS_IS] },
  kotlin: { suffixes: "kt kts", grammar: "kotlin", rules: KOTLIN, frames: [IN_CLASS, AS_IS] },
  ruby: { suffixes: "rb rake gemspec", grammar: "ruby", rules: RUBY },
  php: {
    suffixes: "php",
    grammar: "php",
    rules: PHP,
    frames: [{ before: "<?php\n", after: "" }, around("<?php class _ {", "}"), AS_IS],
  },
  lua: { suffixes: "lua", grammar: "lua", rules: LUA },
  shell: { suffixes: "sh bash", grammar: "bash", rules: SHELL },
  css: { suffixes: "css", grammar: "css", rules: CSS, isData: true },
  yaml: { suffixes: "yaml yml", grammar: "yaml", rules: YAML, isData: true, hasMacros: true },
  toml: { suffixes: "toml", grammar: "toml", rules: TOML, isData: true },
  json: { suffixes: "json jsonc", isData: true, frames: [AS_IS, around("{", "}")] },
  ini: { suffixes: "ini cfg properties env editorconfig gitignore dockerignore npmignore npmrc", isData: true },
} satisfies Record<string, Entry>;

export type LanguageName = keyof typeof TABLE;

const BY_SUFFIX = new Map(
  (Object.entries(TABLE) as [LanguageName, Entry][]).flatMap(([name, { suffixes, frames = [AS_IS], ...facts }]) => {
    const language: Language = { name, frames, ...facts };
    return suffixes.split(" ").map((suffix) => [suffix, language] as const);
  }),
);

export function languageOf(path: string): Language | undefined {
  return BY_SUFFIX.get(suffixOf(path));
}

export function isCode(path: string): boolean {
  const language = languageOf(path);
  return language !== undefined && !language.isData;
}
