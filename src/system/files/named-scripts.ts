/** The workspace's scripts that a command line would run. Consent to a hook or a server covers what they hold. */
import fs from "node:fs";
import path from "node:path";
import { quietly, sha256 } from "./disk";
import type { Folders } from "./folders";

const LIMITS = { files: 200, folders: 16, bytes: 16 * 1024 * 1024, followedBytes: 256 * 1024 };
const SCRIPT = /\.(sh|bash|zsh|ps1|bat|cmd|[cm]?[jt]s|py|rb|php|pl|lua|go|jar|exe)$|(^|[\\/])(Makefile|justfile)$/i;
/** How a command or an import may leave a name unfinished. */
const ENDINGS = ["", ".js", ".ts", ".py", ".rb", "/index.js", "/__main__.py", "/__init__.py"];
const ROOT_VARIABLE =
  /\$(\{(CLAUDE_PROJECT_DIR|workspaceFolder|workspaceRoot|PWD)[^}]*\}|(env:)?CLAUDE_PROJECT_DIR|PWD)|%CLAUDE_PROJECT_DIR%/g;
/** In a script, the lines that bring in or start another. */
const LOADS = /^.*(\b(require|import|source|exec|spawn|run|node|python3?|bash|sh)\b|(^|\s)\.[\s/]|\$).*$/gm;

/** Each script's workspace path with its SHA-256, and the same for the scripts that those name in turn. */
export function scriptsNamedBy(commandLine: string, bases: string[], folders: Folders): string[] {
  const found = new Map<string, string>();
  const queue = [{ text: commandLine, bases }];
  const add = (file: string, bytes: Buffer | string, text: string): void => {
    found.set(file, sha256(bytes));
    queue.push({ text, bases: [path.dirname(file), ...bases] });
  };
  const isFolder = (file: string): boolean =>
    Boolean(folders.relative(file) && quietly(() => fs.statSync(file, { throwIfNoEntry: false }))?.isDirectory());
  for (const { text, bases: own } of queue) {
    const words = wordsOf(text.replace(ROOT_VARIABLE, "."));
    // A name may be meant in a folder that is named too, as in `cd tools && sh a.sh` and `from tools import a`.
    const named = words.flatMap((word) => candidatesFor(word, own, [""])).filter(isFolder);
    const from = [...new Set([...own, ...named])].slice(0, LIMITS.folders);
    if (words.includes("make")) words.push("Makefile");
    const runsPackage = words.some((word) => /^(npm|pnpm|yarn|bun)$/.test(word));
    for (const manifest of runsPackage ? from.map((folder) => path.join(folder, "package.json")) : []) {
      const scripts = !found.has(manifest) && scriptsIn(manifest);
      if (!scripts) continue;
      const called = Object.entries(scripts).filter(([name]) => words.includes(name));
      add(manifest, JSON.stringify(scripts), called.map(([, command]) => command).join("\n"));
    }
    for (const file of new Set(words.flatMap((word) => candidatesFor(word, from)))) {
      if (found.size >= LIMITS.files || found.has(file)) continue;
      const stat = quietly(() => fs.statSync(file, { throwIfNoEntry: false }));
      if (!stat?.isFile() || stat.size > LIMITS.bytes || !folders.relative(file)) continue;
      const bytes = quietly(() => fs.readFileSync(file));
      // A file that is only handed to a program, such as a log, changes all the time.
      if (
        !bytes ||
        !(SCRIPT.test(file) || (!path.extname(file) && stat.mode & 0o100) || bytes.subarray(0, 2).toString() === "#!")
      )
        continue;
      add(file, bytes, stat.size > LIMITS.followedBytes ? "" : (bytes.toString().match(LOADS) ?? []).join("\n"));
    }
  }
  return [...found].map(([file, hash]) => `${folders.relative(file) ?? file} ${hash}`);
}

/** What is quoted counts whole too, since a path may hold spaces. */
function wordsOf(text: string): string[] {
  const quoted = text.match(/(?:"[^"\n]*"|'[^'\n]*'|\\ |[^\s"';&|()<>=,])+/g) ?? [];
  const parts = text.replace(/["']/g, "").split(/[\s;&|()<>=,`[\]{}]+/);
  return [...new Set([...parts, ...quoted.map((word) => word.replace(/["']|\\(?= )/g, ""))])].filter(Boolean);
}

function candidatesFor(word: string, bases: string[], endings = ENDINGS): string[] {
  // As in `$(dirname $0)/lib.sh`, `$DIR/lib.sh` and `python -m tools.hook`.
  const names = [
    word,
    word.replace(/^(\$\w+)?\//, ""),
    ...(/^\.?\w+(\.\w+)*$/.test(word) ? [word.replace(/^\./, "").replaceAll(".", "/")] : []),
  ];
  return word.length > 255
    ? []
    : bases.flatMap((base) => names.flatMap((name) => endings.map((end) => path.resolve(base, name + end))));
}

/** The rest of the file changes with each new package. */
function scriptsIn(manifest: string): Record<string, unknown> | undefined {
  return quietly(() => JSON.parse(new TextDecoder().decode(fs.readFileSync(manifest))).scripts);
}
