import type { Workspace } from "../ports/workspace";
import { unique } from "../util";

export interface Reference {
  written: string;
  line?: number;
}

/** A name with a suffix, or a dot file, and then perhaps `:12`, `(12,5)` or Python's `", line 12`. */
const PATH =
  /(?:file:\/\/)?((?:[A-Za-z]:[\\/])?[\p{L}\p{N}_@~%./\\-]*\.[A-Za-z]\w*|(?<![\w.])(?:[\w-]+\/)*(?:Makefile|Dockerfile|README|LICEN[CS]E))(?:(?::|\(|", line )(\d+))?/gu;
const MAX_REFERENCES = 60;
const MAX_WORD = 300;

export function referencesIn(text: string): Reference[] {
  const words = text.replace(new RegExp(`\\S{${MAX_WORD},}`, "g"), " ");
  // Japanese puts no space between a name and the next word, so its ASCII runs are read by themselves as well.
  const readings = unique([
    words,
    words.replace(/\p{Script=Hiragana}(?!\.)/gu, " "),
    words.replace(/[\u3000-\u9fff]/g, " "),
  ]);
  const matches = readings.flatMap((reading) => [...reading.matchAll(PATH)].slice(0, MAX_REFERENCES));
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
