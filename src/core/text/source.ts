/** Tells a file's code from its strings and comments, which is all the parsing that an outline needs. */
import { linesOf } from "../tools/files";

export type Language = "javascript" | "python" | "go" | "rust" | "braces" | "css" | "script" | "lua";

export interface Source {
  language: Language;
  lines: string[];
  /** The same lines, with comments blanked and the inside of each string replaced by quotes. */
  code: string[];
  /** For each line, the brackets that are open at its start. All zero when the file's brackets do not pair up. */
  depth: number[];
  /** For each line, whether it starts inside a string. */
  inString: boolean[];
  isBalanced: boolean;
}

const SUFFIXES: Record<Language, string> = {
  javascript: "js jsx mjs cjs ts tsx mts cts",
  python: "py pyi",
  go: "go",
  rust: "rs",
  braces: "c h cc cpp cxx hpp cs java kt kts scala swift php dart groovy",
  css: "css scss less",
  script: "rb sh bash zsh pl r",
  lua: "lua",
};

const QUOTED = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const TRIPLE = String.raw`"""[\s\S]*?"""|'''[\s\S]*?'''`;
const BACKTICKS = "`(?:\\\\[\\s\\S]|[^`\\\\])*`";
const REGEX = String.raw`(?<=(?:[(,=:[!&|?;]|=>|\breturn) ?)/(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\\n[])+/`;
const BLOCK_COMMENT = String.raw`/\*[\s\S]*?\*/`;
const SLASHES = `${BLOCK_COMMENT}|//.*`;

const SYNTAX: Record<Language, [comments: string, strings: string]> = {
  javascript: [SLASHES, `${BACKTICKS}|${QUOTED}|${REGEX}`],
  python: ["#.*", `${TRIPLE}|${QUOTED}`],
  go: [SLASHES, `\`[^\`]*\`|${QUOTED}`],
  // A lifetime has one quote, so only a single character counts as quoted.
  rust: [SLASHES, String.raw`r#"[\s\S]*?"#|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.|[^'\\\n])'`],
  braces: [SLASHES, `${TRIPLE}|${QUOTED}`],
  css: [BLOCK_COMMENT, QUOTED],
  script: ["(?<![{$])#.*", String.raw`<<[-~]?['"]?(?<tag>[A-Z_]+)\b[\s\S]*?\n\s*\k<tag>\b|${QUOTED}`],
  lua: [String.raw`--\[\[[\s\S]*?\]\]|--.*`, String.raw`\[\[[\s\S]*?\]\]|${QUOTED}`],
};

export function suffixOf(path: string): string {
  return /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
}

/** Undefined for prose, data and languages whose definitions are not recognised. */
export function languageOf(path: string): Language | undefined {
  const suffix = suffixOf(path);
  return (Object.keys(SUFFIXES) as Language[]).find((language) => SUFFIXES[language].split(" ").includes(suffix));
}

/** Marks a line that starts inside a string, until `scan` has noted it. */
const CONTINUED = "\0";

export function scan(text: string, language: Language): Source {
  const lines = linesOf(text);
  const [comments, strings] = SYNTAX[language];
  const masked = lines
    .join("\n")
    .replace(new RegExp(`(${comments})|${strings}`, "g"), (match, comment?: string) =>
      comment ? match.replace(/[^\n]/g, " ") : match.replace(/[^\n]/g, '"').replaceAll("\n", `\n${CONTINUED}`),
    )
    .split("\n")
    .slice(0, lines.length);
  let open = 0;
  let isBalanced = true;
  const depth = masked.map((line) => {
    const atStart = open;
    for (const bracket of line.match(/[()[\]{}]/g) ?? []) open += "([{".includes(bracket) ? 1 : -1;
    if (open < 0) isBalanced = false;
    return atStart;
  });
  isBalanced &&= open === 0;
  return {
    language,
    lines,
    code: masked.map((line) => line.replace(CONTINUED, "")),
    depth: isBalanced ? depth : depth.fill(0),
    inString: masked.map((line) => line.startsWith(CONTINUED)),
    isBalanced,
  };
}

export function indentOf(line = ""): string {
  return /^[ \t]*/.exec(line)?.[0] ?? "";
}
