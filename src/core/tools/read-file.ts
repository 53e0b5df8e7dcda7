import * as z from "zod";
import { fingerprint } from "../util";
import { linesOf, numbered, readExisting } from "./files";
import { defineTool } from "./tool";

export const readFile = defineTool({
  name: "read_file",
  description: "Read a file's numbered lines, from line offset.",
  kind: "read",
  schema: z.object({ path: z.string(), offset: z.int().min(0).optional(), limit: z.int().min(1).optional() }),
  prepare({ path, offset, limit = 2000 }, { workspace }) {
    const place = workspace.resolve(path);
    return {
      kind: "read",
      place,
      async run() {
        const { text } = await readExisting(workspace, place);
        const seen = { path: place.path, hash: fingerprint(text) };
        const lines = linesOf(text);
        const first = offset || 1;
        if (!lines.length) return { text: `${place.path} is empty.`, seen };
        if (first > lines.length)
          throw new Error(`offset ${first} is past the end: ${place.path} has ${lines.length} lines.`);
        return {
          text: numbered(lines.slice(first - 1, first - 1 + limit), first),
          page: { first, total: lines.length },
          seen,
        };
      },
    };
  },
});
