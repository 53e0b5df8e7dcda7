/** Where else a text stands, for results that tell the model what its change has not reached. */
import { wordPattern } from "../text/names";
import { unique } from "../util";
import type { ToolContext } from "./tool";

const SEARCH_MS = 1000;
const MAX_NAMED = 10;

/** Search goes by lines, so text of several is never found. */
export async function filesHolding(
  text: string,
  { workspace, isProtected }: ToolContext,
  holds = (line: string): boolean => line.includes(text),
): Promise<string[]> {
  if (/[\r\n]/.test(text)) return [];
  const query = {
    pattern: text,
    regex: false,
    place: workspace.resolve("."),
    accepts: (file: string) => !isProtected(file),
  };
  const found = await workspace.search(query, AbortSignal.timeout(SEARCH_MS)).catch(() => undefined);
  return unique(found?.items.filter((hit) => holds(hit.text)).map((hit) => hit.path) ?? []).sort();
}

/** A sentence that names the files, apart from `edited`, that have `name` as a word in a line that is `wanted`. */
export async function leftOver(name: string, edited: string[], context: ToolContext, wanted = /^/): Promise<string> {
  const word = new RegExp(wordPattern(name), "u");
  const all = await filesHolding(name, context, (line) => word.test(line) && wanted.test(line));
  const others = all.filter((file) => !edited.includes(file));
  const more = others.length > MAX_NAMED ? " and more" : "";
  return others.length ? `${name} is still in ${others.slice(0, MAX_NAMED).join(", ")}${more}.` : "";
}
