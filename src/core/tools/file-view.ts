import { suffixOf } from "../paths/names";
import type { Output } from "../ports/action";
import { fenced } from "../text/fences";
import { numbered } from "../text/lines";

/** A file as its path and a fenced block. A model answers in the form that it was shown, so there are no line numbers. */
export function fileBlock(path: string, text: string, remark?: string): string {
  return `${path}${remark ? ` (${remark})` : ""}\n${fenced(text, suffixOf(path))}`;
}

/** Up to `count` of a file's lines from line `first`, to be cut to size by `bound`. */
export function pageOf(path: string, lines: string[], first: number, count: number, numbersLines: boolean): Output {
  const shown = lines.slice(first - 1, first - 1 + count);
  const page = { first, total: lines.length };
  if (numbersLines) return { text: numbered(shown, first), page };
  return {
    text: shown.join("\n"),
    page,
    frame: (text) => fileBlock(path, text, first > 1 ? `from line ${first}` : undefined),
  };
}
