/** Finds the files that a text refers to: a task, a failure, or a source file's imports. */
import type { Workspace } from "../../ports";
import { languageOf } from "../../text/source";
import { parentOf } from "../../tools/files";
import { unique } from "../../util";

export interface Reference {
  written: string;
  line?: number;
}

/** A name with a suffix, or a dot file, and then perhaps `:12`, `(12,5)` or Python's `", line 12`. */
const PATH =
  /(?:file:\/\/)?((?:[A-Za-z]:[\\/])?[\p{L}\p{N}_@~%./\\-]*\.[A-Za-z]\w*|(?<![\w.])(?:[\w-]+\/)*(?:Makefile|Dockerfile|README|LICEN[CS]E))(?:(?::|\(|", line )(\d+))?/gu;
const MOST_REFERENCES = 60;
const LONGEST_WORD = 300;

export function referencesIn(text: string): Reference[] {
  const words = text.replace(new RegExp(`\\S{${LONGEST_WORD},}`, "g"), " ");
  // Japanese puts no space between a name and the next word, so its ASCII runs are read by themselves as well.
  const readings = unique([
    words,
    words.replace(/\p{Script=Hiragana}(?!\.)/gu, " "),
    words.replace(/[\u3000-\u9fff]/g, " "),
  ]);
  const matches = readings.flatMap((reading) => [...reading.matchAll(PATH)].slice(0, MOST_REFERENCES));
  const references = matches.map(([whole, path = "", line]) => {
    const written = whole.startsWith("file:") ? path.replace(/(%[\da-f]{2})+/gi, decoded) : path;
    return { written: written.replaceAll("\\", "/"), line: Number(line) || undefined };
  });
  return [...new Map(references.map((each) => [`${each.written}:${each.line}`, each])).values()];
}

/** Unlike decodeURI, this does not throw on bytes that are not UTF-8. */
const decoded = (escapes: string): string => new URLSearchParams(`=${escapes}`).get("") ?? escapes;

/** The workspace path of the file with this name. Undefined if there is none, or it lies outside. */
export function existingFile(workspace: Workspace, name: string): string | undefined {
  try {
    const place = workspace.resolve(name);
    return workspace.kindOf(place) === "file" ? place.path : undefined;
  } catch {
    return undefined;
  }
}

export const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const stemOf = (path: string): string => baseName(path).replace(/(?<=.)\.\w+$/, "");

const JS_ENDINGS = ["", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".json", "/index.ts", "/index.js"];

/** For each import in a file, the paths that it could mean, likeliest first. */
export function importsIn(path: string, text: string): string[][] {
  const folder = parentOf(path);
  const all = (pattern: RegExp): string[][] => [...text.matchAll(pattern)].map((match) => match.slice(1));
  switch (languageOf(path)) {
    case "javascript":
      return all(/(?:\bfrom|\bimport|\brequire)\s*\(?\s*["'](\.[^"'\n]*)["']/g).map(([name = ""]) => [
        ...JS_ENDINGS.map((ending) => `${folder}/${name}${ending}`),
        `${folder}/${name.replace(/\.([cm]?)js$/, ".$1ts")}`,
      ]);
    case "python":
      return all(/^[ \t]*(?:from\s+(\.*)([\w.]*)\s+import\s+\(?([\w, ]*)|import\s+([\w.]+))/gm).flatMap(
        ([dots = "", from, names = "", plain]) => {
          const roots = dots
            ? [folder + "/..".repeat(dots.length - 1)]
            : unique([folder, ".", "src", `${folder}/..`, `${folder}/../src`]);
          const module = (from ?? plain ?? "").replaceAll(".", "/");
          // In `from shop import cart`, cart may be a module.
          const modules = [module, ...(names.match(/\w+/g) ?? []).slice(0, 5).map((name) => `${module}/${name}`)];
          return modules.map((each) => roots.flatMap((root) => [`${root}/${each}.py`, `${root}/${each}/__init__.py`]));
        },
      );
    case "rust":
      return all(/^\s*(?:pub )?(?:mod |use \w+::)(\w+)/gm).map(([name]) => [
        `${folder}/${name}.rs`,
        `${folder}/${name}/mod.rs`,
        `src/${name}.rs`,
      ]);
    default:
      return all(/^\s*(?:#include|require_relative|source)\s*["']([^"'\n]+)["']/gm).map(([name]) => [
        `${folder}/${name}`,
        `${folder}/${name}.rb`,
      ]);
  }
}

/** How one workspace file names another in an import. */
export function importPath(from: string, to: string): string {
  const [folders, target] = [from.split("/").slice(0, -1), to.split("/")];
  const differs = folders.findIndex((folder, index) => folder !== target[index]);
  const shared = differs < 0 ? folders.length : differs;
  return ("../".repeat(folders.length - shared) || "./") + target.slice(shared).join("/");
}

const TEST_FILE =
  /(^|\/)(tests?|specs?|__tests__)\/|(^|\/)(test_[^/]*|conftest|test)\.\w+$|[._-](test|spec)\.\w+$|Tests?\.\w+$/;

export const isTestFile = (path: string): boolean => TEST_FILE.test(path);

/** `cart_test.go` and `CartTest.java` import nothing from the file that they test, but are named after it. */
export function subjectOf(testPath: string): string {
  return baseName(testPath).replace(/^test_|[._-](test|spec)(?=\.\w+$)|Tests?(?=\.\w+$)/, "");
}
