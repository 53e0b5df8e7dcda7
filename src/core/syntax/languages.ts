/** Which files have a syntax that is known here. Any other takes only whole files and diffs. */
import { suffixOf } from "../paths/names";

/** `grammar` names a file of the parser's. JSON and INI are read without one. */
export interface Language {
  name: LanguageName;
  grammar?: string;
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
  javascript: { suffixes: "js jsx mjs cjs", grammar: "javascript", frames: SCRIPT_FRAMES },
  typescript: { suffixes: "ts mts cts", grammar: "typescript", frames: SCRIPT_FRAMES },
  tsx: { suffixes: "tsx", grammar: "tsx", frames: SCRIPT_FRAMES },
  python: { suffixes: "py pyi", grammar: "python" },
  go: { suffixes: "go", grammar: "go" },
  rust: { suffixes: "rs", grammar: "rust" },
  java: { suffixes: "java", grammar: "java", frames: [IN_CLASS, AS_IS] },
  c: { suffixes: "c", grammar: "c", hasMacros: true },
  cpp: {
    suffixes: "h cc cpp cxx hh hpp hxx",
    grammar: "cpp",
    hasMacros: true,
    frames: [AS_IS, around("class _ {", "};")],
  },
  csharp: { suffixes: "cs", grammar: "c_sharp", frames: [IN_CLASS, AS_IS] },
  kotlin: { suffixes: "kt kts", grammar: "kotlin", frames: [IN_CLASS, AS_IS] },
  ruby: { suffixes: "rb rake gemspec", grammar: "ruby" },
  php: {
    suffixes: "php",
    grammar: "php",
    frames: [{ before: "<?php\n", after: "" }, around("<?php class _ {", "}"), AS_IS],
  },
  lua: { suffixes: "lua", grammar: "lua" },
  shell: { suffixes: "sh bash", grammar: "bash" },
  css: { suffixes: "css", grammar: "css", isData: true },
  yaml: { suffixes: "yaml yml", grammar: "yaml", isData: true, hasMacros: true },
  toml: { suffixes: "toml", grammar: "toml", isData: true },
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
