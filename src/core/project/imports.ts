/** Works out which paths a source file's imports could mean. */

import { parentOf } from "../paths/names";
import type { Imported, Item, Outline } from "../syntax/item";
import { unique } from "../util";

export const JS_FILE = /\.[cm]?[jt]sx?$/;
const JS_ENDINGS = ["", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".json", "/index.ts", "/index.js"];
const MAX_NAMES = 5;

/** For each import in a file, the paths that it could mean, likeliest first. */
export function importsIn(path: string, outline: Outline): string[][] {
  const folder = parentOf(path);
  const imports = importedBy(outline.items);
  if (JS_FILE.test(path))
    return unique([...imports.map(({ module }) => module), ...loadedInExpressions(outline)])
      .filter((module) => module.startsWith("."))
      .map((module) => [
        ...JS_ENDINGS.map((ending) => `${folder}/${module}${ending}`),
        `${folder}/${module.replace(/\.([cm]?)js$/, ".$1ts")}`,
      ]);
  if (path.endsWith(".py")) return imports.flatMap((each) => pythonPaths(folder, each));
  if (path.endsWith(".rs"))
    return unique(imports.flatMap(({ module, names }) => [...module.split("::"), ...names.slice(0, MAX_NAMES)])).map(
      (name) => [`${folder}/${name}.rs`, `${folder}/${name}/mod.rs`, `src/${name}.rs`],
    );
  return imports.map(({ module }) => [`${folder}/${module}`, `${folder}/${module}.rb`, `lib/${module}.rb`]);
}

function importedBy(items: Item[]): Imported[] {
  return items.flatMap(({ imported, members }) => imported ?? importedBy(members));
}

/** The outline has only statements, and so lacks `require("./a").b()`, `await import("./a")` and `export * from "./a"`. */
function loadedInExpressions({ text, comments, strings }: Outline): string[] {
  const prose = [...comments, ...strings];
  return [...text.matchAll(/\b(?:(?:require|import)\(|from )["'](\.[^"'\n]*)["']/g)]
    .filter(({ index }) => !prose.some(({ start, end }) => start <= index && index < end))
    .map(([, module = ""]) => module);
}

function pythonPaths(folder: string, { module, names }: Imported): string[][] {
  const dots = module.length - module.replace(/^\.+/, "").length;
  const roots = dots
    ? [folder + "/..".repeat(dots - 1)]
    : unique([folder, ".", "src", `${folder}/..`, `${folder}/../src`]);
  const base = module.slice(dots).replaceAll(".", "/");
  // In `from shop import cart`, cart may be a module.
  const modules = [base, ...names.slice(0, MAX_NAMES).map((name) => `${base}/${name}`)];
  return modules.map((each) => roots.flatMap((root) => [`${root}/${each}.py`, `${root}/${each}/__init__.py`]));
}

/** How one workspace file names another in an import. */
export function importPath(from: string, to: string): string {
  const [folders, target] = [from.split("/").slice(0, -1), to.split("/")];
  const differs = folders.findIndex((folder, index) => folder !== target[index]);
  const shared = differs < 0 ? folders.length : differs;
  return ("../".repeat(folders.length - shared) || "./") + target.slice(shared).join("/");
}
