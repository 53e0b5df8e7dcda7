import path from "node:path";

/** The file's path from the folder, with `/`. Undefined if it lies outside. A drive's letter may come in either case. */
export function pathInside(folder: string, file: string): string | undefined {
  const relative = path.relative(folder, file).replaceAll(path.sep, "/");
  return relative.startsWith("../") || path.isAbsolute(relative) ? undefined : relative;
}
