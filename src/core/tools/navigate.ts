import * as z from "zod";
import { notFound } from "./files";
import { defineTool } from "./tool";

export const navigate = defineTool({
  name: "navigate",
  description: "Ask the language server.",
  kind: "read",
  schema: z.object({
    find: z.enum(["outline", "definition", "references", "symbols", "problems"]),
    symbol: z.string().trim().optional(),
    path: z.string().optional(),
  }),
  prepare({ find, symbol = "", path = "." }, { workspace, navigator }) {
    const place = workspace.resolve(path);
    if (!symbol && find !== "outline" && find !== "problems")
      throw new Error(`${find} needs symbol, a name such as parseConfig.`);
    return {
      kind: "read",
      place,
      async run(signal) {
        const kind = workspace.kindOf(place) ?? (await notFound(workspace, place));
        if (find === "outline" && kind !== "file") throw new Error("outline needs the path of a file.");
        const lines = await navigator.find({ find, symbol, place }, signal);
        if (lines.length) return { text: lines.join("\n") };
        if (find === "problems")
          return {
            text: "No language server reports a problem. They see only some files, so this is no proof: run the project's checks, or use search_files.",
          };
        return {
          text: `No language server answered with the ${find} of ${symbol || place.path}. Use search_files instead.`,
        };
      },
    };
  },
});
