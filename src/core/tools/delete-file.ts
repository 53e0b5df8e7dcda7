import * as z from "zod";
import { editOf } from "../ports/action";
import { notFound } from "./files";
import { defineTool } from "./tool";

export const deleteFile = defineTool({
  name: "delete_file",
  description: "Delete a file.",
  kind: "edit",
  ruledAs: "edit_file",
  schema: z.object({ path: z.string() }),
  async prepare({ path }, { workspace }) {
    const place = workspace.resolve(path);
    const kind = workspace.kindOf(place) ?? (await notFound(workspace, place));
    if (kind === "folder") throw new Error(`${place.path} is a folder. Delete its files, or use a command.`);
    if (place.named !== place.path) throw new Error(`${place.named} is reached through a link, so it was not deleted.`);
    const file = await workspace.read(place).catch(() => undefined);
    // What is not text has no lines to show.
    if (!file) return { kind: "move", from: place, files: [{ from: place }] };
    return editOf({ place, before: file.text, after: "", whole: false, deletes: true });
  },
});
