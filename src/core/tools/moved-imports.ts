/** The edits that keep imports working when files move. A path is changed only where a language server says what it names. */
import { baseName, stemOf } from "../paths/names";
import { movedSpecifier } from "../paths/specifiers";
import type { FileEdit } from "../ports/action";
import type { Place } from "../ports/workspace";
import { unique } from "../util";
import { filesHolding } from "./left-over";
import type { ToolContext } from "./tool";

const MAX_FILES = 400;
const QUOTED_PATH = /(?<=["'])[\p{L}\p{N}_.@~#$][^\s"'`<>|*?]*(?=["'])/gu;

/**
 * `moved` is the file or folder that `files` make up. An edit of a moved file is to its new place.
 * `missed` are the files with an import of a moved file whose new spelling is not known.
 */
export async function importEdits(
  moved: Place,
  files: { from: Place; to: Place }[],
  context: ToolContext,
): Promise<{ edits: FileEdit[]; missed: string[] }> {
  const { workspace, navigator, isProtected, signal } = context;
  if (!navigator.targetsOf) return { edits: [], missed: [] };
  const newPaths = new Map(files.map(({ from, to }) => [from.path, to.path]));
  const whereabouts = (from: string): { from: string; to: string } => ({ from, to: newPaths.get(from) ?? from });
  // An index file goes by its folder's name, and from inside that folder by dots alone.
  const isIndex = stemOf(moved.path) === "index";
  const names = [stemOf(moved.path), ...(isIndex ? [baseName(moved.path.replace(/\/[^/]*$/, "")), '".', "'."] : [])];
  const users = (await Promise.all(names.map((name) => filesHolding(name, context)))).flat();
  const edits: FileEdit[] = [];
  const missed: string[] = [];
  for (const path of unique([...newPaths.keys(), ...users]).slice(0, MAX_FILES)) {
    const file = isProtected(path) ? undefined : await workspace.read(workspace.resolve(path)).catch(() => undefined);
    if (!file || signal.aborted) continue;
    const mayChange = (specifier: string): boolean =>
      (specifier.startsWith(".") && (newPaths.has(path) || /^[./]+$/.test(specifier))) ||
      names.some((name) => specifier.includes(name));
    const found = [...file.text.matchAll(QUOTED_PATH)].filter(([specifier]) => mayChange(specifier));
    const targets = found.length
      ? await navigator.targetsOf(
          path,
          file.text,
          found.map(({ index }) => index),
          signal,
        )
      : [];
    const after = found.reduceRight((text, { 0: specifier, index }, position) => {
      const target = targets[position];
      const next = target && movedSpecifier(specifier, whereabouts(path), whereabouts(target));
      if (target && !next && newPaths.has(target)) missed.push(path);
      return next ? text.slice(0, index) + next + text.slice(index + specifier.length) : text;
    }, file.text);
    if (after === file.text) continue;
    file.checkWritable(after);
    edits.push({ place: workspace.resolve(whereabouts(path).to), before: file.text, after, whole: false });
  }
  return { edits, missed };
}
