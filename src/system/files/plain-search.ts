/** Search without ripgrep, for a computer that has none or will not start it. It is slower, and its regexes are JavaScript's. */
import vm from "node:vm";
import type { SearchHit, SearchQuery, SearchResult } from "../../core/ports/workspace";
import { withLf } from "../../core/text/line-ends";
import { readableText } from "../../core/text/notebook";
import { escapeRegExp, messageOf } from "../../core/util";
import { Pace } from "../pace";
import { excerpt, MAX_HITS, type SearchSources } from "./search";

const TIME_LIMIT_MS = 30_000;
/** For one file. Unlike ripgrep's, a JavaScript regex can take for ever. */
const MATCH_MS = 1000;
const FIND = new vm.Script("find()");

export async function plainSearch(
  query: SearchQuery,
  sources: SearchSources,
  signal: AbortSignal,
): Promise<SearchResult> {
  const pattern = regexOf(query);
  const listed = await sources.filesIn(query.place);
  const [pace, deadline, context] = [new Pace(), Date.now() + TIME_LIMIT_MS, vm.createContext()];
  const items: SearchHit[] = [];
  const unreadable: string[] = [];
  for (const path of listed.items.filter(query.accepts)) {
    if (pace.isRestDue) await pace.rest();
    if (signal.aborted || Date.now() > deadline || items.length >= MAX_HITS)
      return { items, complete: false, unreadable };
    const text = await sources.textOf(path);
    if (text === undefined) {
      if (sources.isUnreadable(path)) unreadable.push(path);
      continue;
    }
    context.find = () => hitsIn(path, withLf(readableText(path, text)), pattern, query.pattern.includes("\n"));
    try {
      items.push(...FIND.runInContext(context, { timeout: MATCH_MS }));
    } catch {
      throw new Error(`The pattern takes too long in ${path}. Use a simpler one.`);
    }
  }
  return { items, complete: listed.complete && items.length < MAX_HITS, unreadable };
}

function regexOf({ pattern, regex, ignoreCase }: SearchQuery): RegExp {
  // These would match less than in ripgrep, and "No matches" would be wrong.
  const differs =
    /\[\[:|(?<!\\)\\[Az]/.test(pattern) || (/(?<!\\)\\[bBwW]/.test(pattern) && /(?!\p{ASCII})\p{L}/u.test(pattern));
  if (regex && differs)
    throw new Error(
      "Without ripgrep, a regex has no [[:class:]], \\A or \\z, and \\w and \\b know only ASCII. Use \\p{L}, or plain text.",
    );
  const source = regex ? pattern.replace(/^\(\?i\)/, "") : escapeRegExp(pattern);
  const flags = `gm${ignoreCase || (regex && source !== pattern) ? "i" : ""}${/\\[pP]\{/.test(source) && regex ? "u" : ""}`;
  try {
    return new RegExp(source, flags);
  } catch (error) {
    throw new Error(`The pattern is not valid: ${messageOf(error)}`);
  }
}

function hitsIn(path: string, text: string, pattern: RegExp, spansLines: boolean): SearchHit[] {
  const hits: SearchHit[] = [];
  const starts = spansLines ? Array.from(text.matchAll(pattern), ({ index }) => index) : [];
  let [offset, next] = [0, 0];
  for (const [index, line] of text.replace(/\n$/, "").split("\n").entries()) {
    while ((starts[next] ?? offset) < offset) next++;
    const at = spansLines ? (starts[next] ?? -1) - offset : line.search(pattern);
    if (at >= 0 && at <= line.length) hits.push({ path, line: index + 1, text: excerpt(line, at) });
    if (hits.length >= MAX_HITS) break;
    offset += line.length + 1;
  }
  return hits;
}
