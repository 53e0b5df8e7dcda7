/** The forms in which search hits are shown. */

import type { SearchHit } from "../ports/workspace";
import { isCallable } from "../syntax/item";
import { isCode } from "../syntax/languages";
import { definitionsIn } from "../syntax/outline";
import { linesOf, numbered } from "../text/lines";
import { readableText } from "../text/notebook";
import { ellipsis } from "../util";
import { fileBlock } from "./file-view";
import type { ToolContext } from "./tool";

/** With more hits than this, the model has yet to choose among them. */
const FEW_HITS = 4;
const LONGEST_DEFINITION = 60;
const LONGEST_OUTLINED = 300_000;
const LINE_CHARACTERS = 240;

export function byPosition(a: SearchHit, b: SearchHit): number {
  return a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1;
}

export function hitLines(hits: SearchHit[]): string {
  return hits.map((hit) => `${hit.path}:${hit.line}: ${hit.text}`).join("\n");
}

function byFile(hits: SearchHit[]): Map<string, SearchHit[]> {
  const files = new Map<string, SearchHit[]>();
  for (const hit of hits) files.get(hit.path)?.push(hit) ?? files.set(hit.path, [hit]);
  return files;
}

export function fileCounts(hits: SearchHit[]): string[] {
  return [...byFile(hits)].map(([path, { length }]) => `${path} (${length})`);
}

/** Empty for a file that has gone since the search, or leads to a protected one. */
async function textOf(path: string, { workspace, isProtected }: ToolContext): Promise<string> {
  try {
    const place = workspace.resolve(path);
    return isProtected(place) ? "" : readableText(path, (await workspace.read(place))?.text ?? "");
  } catch {
    return "";
  }
}

/** As grep shows it: `path:15:` before a hit, `path-14-` before a line near one, and `--` between runs. */
export async function withContext(hits: SearchHit[], count: number, context: ToolContext): Promise<string> {
  const runs: string[][] = [];
  for (const [path, own] of byFile(hits)) {
    const lines = (await textOf(path, context)).replace(/\r?\n$/, "").split(/\r?\n/);
    const hitAt = new Map(own.map((hit) => [hit.line, hit]));
    let last = 0;
    for (const { line } of own) {
      if (!last || line - count > last + 1) runs.push([]);
      for (
        let at = Math.max(last + 1, line - count);
        at <= Math.max(line, Math.min(line + count, lines.length));
        at++
      ) {
        const hit = hitAt.get(at);
        runs.at(-1)?.push(hit ? hitLines([hit]) : `${path}-${at}- ${ellipsis(lines[at - 1] ?? "", LINE_CHARACTERS)}`);
        last = at;
      }
    }
  }
  return runs.map((run) => run.join("\n")).join("\n--\n");
}

/** A few hits come with the function or class that each is in, which the model would read next. */
export async function withDefinitions(hits: SearchHit[], context: ToolContext): Promise<string> {
  const sections = new Set([hitLines(hits)]);
  for (const [path, own] of hits.length <= FEW_HITS ? byFile(hits) : []) {
    const text = isCode(path) ? await textOf(path, context) : "";
    if (text.length > LONGEST_OUTLINED) continue;
    const definitions = (await definitionsIn(context.parser, path, text)).filter(({ first, last }) => last > first);
    for (const { line } of own) {
      const around = definitions.filter(({ first, last }) => first <= line && line <= last);
      const found = around.findLast(({ item }) => isCallable(item)) ?? around[0];
      if (!found) continue;
      const { item, first, last } = found;
      const lines = linesOf(text).slice(first - 1, last);
      const range = `${item.name}, lines ${first}-${last}`;
      if (lines.length > LONGEST_DEFINITION || lines.some(({ length }) => length > LINE_CHARACTERS))
        sections.add(`${path} (${range}) is too long to show.`);
      else if (context.numbersLines) sections.add(`${path} (${range})\n${numbered(lines, first)}`);
      else sections.add(fileBlock(path, lines.join("\n"), range));
    }
  }
  return [...sections].join("\n\n");
}
