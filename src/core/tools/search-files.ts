import { Minimatch } from "minimatch";
import * as z from "zod";
import type { SearchHit } from "../ports";
import { notFound } from "./files";
import { defineTool } from "./tool";

export const searchFiles = defineTool({
  name: "search_files",
  description: "Find lines that contain a pattern.",
  kind: "read",
  schema: z.object({
    pattern: z.string().min(1),
    path: z.string().optional(),
    regex: z.boolean().default(false),
    max_results: z.int().min(1).default(50),
    file_pattern: z.string().describe("e.g. *.py").optional(),
  }),
  prepare({ pattern, path = ".", regex, max_results, file_pattern }, { workspace, isProtected }) {
    const place = workspace.resolve(path);
    const glob = file_pattern ? new Minimatch(`**/${file_pattern.replace(/^\.?\//, "")}`, { dot: true }) : undefined;
    const accepts = (file: string): boolean => !isProtected(file) && (glob?.match(file) ?? true);
    return {
      kind: "read",
      async run(signal) {
        if (!workspace.kindOf(place)) await notFound(workspace, place);
        const { items, complete } = await workspace.search({ pattern, regex, place, accepts }, signal);
        if (!items.length) {
          const hint =
            !regex && /[|*\\^$]/.test(pattern)
              ? " The pattern was taken literally; regex=true reads it as a regex."
              : "";
          const scope = complete
            ? "Ignored and protected files are not searched."
            : "The search ended early; narrow it with path.";
          return { text: `No matches. ${scope}${hint}` };
        }
        const shown = items.sort(byPosition).slice(0, max_results);
        const more = items.length - shown.length;
        const rest = complete ? `${more} more matches` : `${more} or more further matches`;
        return {
          text: shown.map((hit) => `${hit.path}:${hit.line}: ${hit.text}`).join("\n"),
          footer: more || !complete ? `[${rest}. Narrow the search, or raise max_results.]` : undefined,
        };
      },
    };
  },
});

function byPosition(a: SearchHit, b: SearchHit): number {
  return a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1;
}
