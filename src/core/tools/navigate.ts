import * as z from "zod";
import { installedFolders } from "../paths/dependencies";
import type { NavigationQuery } from "../ports/language";
import type { SearchHit } from "../ports/workspace";
import { parentsOf } from "../syntax/item";
import { definitionsIn } from "../syntax/outline";
import { DECLARES, lastNameOf, wordPattern } from "../text/names";
import { notFound, readExisting } from "./files";
import { byPosition, hitLines } from "./search-results";
import { defineTool, type ToolContext } from "./tool";

const MAX_MATCHES = 50;
const TIMED_OUT = "The language server timed out; it may still be starting.";

export const navigate = defineTool({
  name: "navigate",
  description: "Ask the language server.",
  kind: "read",
  schema: z.object({
    find: z.enum(["outline", "definition", "references", "symbols", "problems"]),
    symbol: z.string().trim().optional(),
    path: z.string().optional(),
  }),
  prepare({ find, symbol = "", path = "." }, context) {
    const { workspace, navigator } = context;
    const place = workspace.resolve(path);
    if (!symbol && find !== "outline" && find !== "problems")
      throw new Error(`${find} needs symbol, a name such as parseConfig.`);
    return {
      kind: "read",
      places: [place],
      async run(signal) {
        const kind = workspace.kindOf(place) ?? (await notFound(workspace, place));
        if (find === "outline" && kind !== "file") throw new Error("outline needs the path of a file.");
        const query = { find, symbol, place };
        const answer = await navigator.find(query, signal);
        if (answer !== "timeout" && answer.length) return { text: answer.join("\n") };
        if (find === "problems")
          return {
            text: `${answer === "timeout" ? TIMED_OUT : "No language server reports a problem."} They see only some files, so this is no proof: run the project's checks, or use search_files.`,
          };
        const cause =
          answer === "timeout" ? TIMED_OUT : `No language server answered with the ${find} of ${symbol || place.path}.`;
        const guess = find === "outline" ? await outlineByText(query, context) : await matches(query, context, signal);
        return { text: `${cause} ${guess}` };
      },
    };
  },
});

async function outlineByText({ place }: NavigationQuery, { workspace, parser }: ToolContext): Promise<string> {
  const { text } = await readExisting(workspace, place);
  const lines = (await definitionsIn(parser, place.path, text)).map(
    ({ item, first, last }) => `${"  ".repeat(parentsOf(item).length)}${first}-${last}: ${item.name}`,
  );
  return lines.length ? `By its text:\n${lines.join("\n")}` : "Use read_file or search_files instead.";
}

/** Lines that seem to declare the name come first. A file only says which symbol is meant, so all are searched then. */
async function matches({ symbol, place }: NavigationQuery, context: ToolContext, signal: AbortSignal): Promise<string> {
  const { workspace, isProtected } = context;
  const name = lastNameOf(symbol);
  const scope = workspace.kindOf(place) === "file" ? workspace.resolve(".") : place;
  const folderOf = installedFolders(workspace);
  const accepts = (path: string): boolean => !isProtected(path) && !folderOf(path, scope.path);
  const { items } = await workspace.search({ pattern: name, regex: false, place: scope, accepts }, signal);
  const [word, declared] = ["", DECLARES].map((prefix) => new RegExp(prefix + wordPattern(name), "u"));
  const rank = ({ text }: SearchHit): number => Number(declared?.test(text));
  const hits = items.filter(({ text }) => word?.test(text)).sort((a, b) => rank(b) - rank(a) || byPosition(a, b));
  if (!hits.length) return `No file has the word ${name} either.`;
  const more = hits.length > MAX_MATCHES ? `\n[${hits.length - MAX_MATCHES} more. Use search_files.]` : "";
  return `These are text matches, which may be other things of that name:\n${hitLines(hits.slice(0, MAX_MATCHES))}${more}`;
}
