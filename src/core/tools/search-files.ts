import { Minimatch } from "minimatch";
import * as z from "zod";
import { dependencyFolderOf, installedFolders } from "../paths/dependencies";
import type { SearchHit, SearchQuery, SearchResult } from "../ports/workspace";
import { unique } from "../util";
import { notFound } from "./files";
import { byPosition, fileCounts, hitLines, withContext, withDefinitions } from "./search-results";
import { defineTool, type ToolContext } from "./tool";

const MAX_CONTEXT = 50;
const MAX_NAMED = 5;
/** Signs that plain code seldom has without their meaning: a lone dot or bracket is not one. */
const LOOKS_LIKE_REGEX = /[^|]\|[^|]|\\[bdswW.([]|\.[*+]|^\^|\$$|\[\^?\w-\w|\(\?/;

export const searchFiles = defineTool({
  name: "search_files",
  description: "Search file contents.",
  kind: "read",
  schema: z.object({
    pattern: z.string().min(1),
    path: z.string().optional(),
    regex: z.boolean().default(false),
    max_results: z.int().min(1).default(50),
    file_pattern: z.string().optional(),
    context: z.int().min(0).optional(),
    ignore_case: z.boolean().default(false),
    files_only: z.boolean().default(false),
  }),
  unlisted: ["max_results"],
  prepare({ pattern, path = ".", regex, max_results, file_pattern, context: lines, ignore_case, files_only }, context) {
    const { workspace, isProtected } = context;
    const place = workspace.resolve(path);
    const glob = file_pattern ? new Minimatch(`**/${file_pattern.replace(/^\.?\//, "")}`, { dot: true }) : undefined;
    const accepts = (file: string): boolean => !isProtected(file) && (glob?.match(file) ?? true);
    return {
      kind: "read",
      async run(signal) {
        if (!workspace.kindOf(place)) await notFound(workspace, place);
        const found = await find({ pattern, regex, ignoreCase: ignore_case, place, accepts }, context, signal);
        const { items, complete, tooLarge = [], unreadable = [], remark } = found;
        const notes = [
          remark,
          tooLarge.length && `Not searched, being over 16 MB: ${named(tooLarge)}.`,
          unreadable.length && `Not searched, being unreadable: ${named(unreadable)}.`,
        ];
        if (unreadable.includes(place.path)) throw new Error(`${place.path} cannot be read, so it was not searched.`);
        if (!items.length && !complete)
          throw new Error("The search ended early, with no match so far. Narrow it with path.");
        if (!items.length) {
          const scope = "Ignored, protected and binary files are not searched.";
          return { text: ["No matches.", scope, ...notes].filter(Boolean).join(" ") };
        }

        const installedIn = installedFolders(workspace);
        const folderOf = (hit: SearchHit): string | undefined => installedIn(hit.path, place.path);
        const doubt = (hit: SearchHit): number => (dependencyFolderOf(hit.path, place.path) ? 1 : 0);
        const [own, installed] = [items.filter((hit) => !folderOf(hit)), items.filter(folderOf)];
        const isCrowded = own.length > 0 && installed.length > MAX_NAMED;
        const hits = [
          ...own.sort((a, b) => doubt(a) - doubt(b) || byPosition(a, b)),
          ...(isCrowded ? [] : installed.sort(byPosition)),
        ];
        const files = files_only ? fileCounts(hits) : undefined;
        const more = (files ?? hits).length - max_results;
        const unit = files ? "files" : "matches";
        const rest = complete ? `${more} more ${unit}` : `${Math.max(0, more)} or more further ${unit}`;
        const footer = [
          (more > 0 || !complete) && `${rest}. Narrow the search, or raise max_results.`,
          isCrowded &&
            `Matches in dependencies are left out: ${named(installed.flatMap((hit) => folderOf(hit) ?? []))}. Give one as path to see them.`,
          ...notes,
        ].filter(Boolean);
        const shown = hits.slice(0, max_results);
        const isAll = complete && more <= 0;
        const text =
          files?.slice(0, max_results).join("\n") ??
          (lines
            ? await withContext(shown, Math.min(lines, MAX_CONTEXT), context)
            : lines === 0 || !isAll
              ? hitLines(shown)
              : await withDefinitions(shown, context));
        return { text, footer: footer.length ? `[${footer.join(" ")}]` : undefined };
      },
    };
  },
});

/** Models often write a regex and leave the flag out. */
async function find(
  query: SearchQuery,
  { workspace }: ToolContext,
  signal: AbortSignal,
): Promise<SearchResult & { remark?: string }> {
  const found = await workspace.search(query, signal);
  if (found.items.length || query.regex || !found.complete || !LOOKS_LIKE_REGEX.test(query.pattern)) return found;
  const again = await workspace.search({ ...query, regex: true }, signal).catch(() => undefined);
  if (!again) return { ...found, remark: "The pattern was taken literally; it is not a valid regex." };
  const remark = again.items.length
    ? "The pattern is not there literally, so it was read as a regex."
    : "The pattern was tried literally and as a regex.";
  return { ...again, remark };
}

function named(paths: string[]): string {
  const all = unique(paths).sort();
  return all.slice(0, MAX_NAMED).join(", ") + (all.length > MAX_NAMED ? ` and ${all.length - MAX_NAMED} more` : "");
}
