import * as z from "zod";
import { pageOf } from "../context/file-view";
import { fingerprint } from "../util";
import { linesOf, readExisting } from "./files";
import { defineTool } from "./tool";

export const readFile = defineTool({
  name: "read_file",
  description: "Read a file's numbered lines, from line offset.",
  kind: "read",
  schema: z.object({ path: z.string(), offset: z.int().min(0).optional(), limit: z.int().min(1).optional() }),
  prepare({ path, offset, limit = 2000 }, { workspace, numbersLines }) {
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
        return { ...pageOf(place.path, lines, first, limit, numbersLines), seen };
      },
    };
  },
});
