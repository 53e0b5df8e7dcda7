import * as z from "zod";
import { installedFolders } from "../paths/dependencies";
import { oneLine, unique } from "../util";
import { entryName, notFound } from "./files";
import { defineTool } from "./tool";

export const listFiles = defineTool({
  name: "list_files",
  description: "List a folder.",
  kind: "read",
  schema: z.object({
    path: z.string().optional(),
    recursive: z.boolean().default(false),
    max_depth: z.int().min(1).default(3),
  }),
  unlisted: ["max_depth"],
  prepare({ path = ".", recursive, max_depth }, { workspace }) {
    const place = workspace.resolve(path);
    return {
      kind: "read",
      async run() {
        const kind = workspace.kindOf(place) ?? (await notFound(workspace, place));
        if (kind === "file") throw new Error(`${place.path} is a file. Use read_file.`);
        const { items, complete } = await workspace.list(place, recursive ? max_depth : 1);
        if (!items.length) return { text: `${place.path} is empty, or holds only ignored files.` };
        const folderOf = installedFolders(workspace);
        const closed = unique(items.flatMap(({ path }) => folderOf(path, place.path) ?? []));
        const own = items.filter(({ path }) => !folderOf(path, place.path));
        const notes = [
          !complete && `The listing stopped at ${items.length} entries. List a subfolder.`,
          closed.length && `Dependencies are not opened: ${oneLine(closed.sort().join(", "), 200)}.`,
        ].filter(Boolean);
        return {
          text: own.map(entryName).sort().join("\n"),
          footer: notes.length ? `[${notes.join(" ")}]` : undefined,
        };
      },
    };
  },
});
