import * as z from "zod";
import { editOf, type FileEdit } from "../ports/action";
import { followLineEnds, withLf } from "../text/line-ends";
import { isNotebook } from "../text/notebook";
import { patchCells } from "../text/notebook-edit";
import { applyHunksTo, type FilePatch, parsePatch } from "../text/patch";
import { refusePlaceholder } from "../text/placeholder";
import { notFound } from "./files";
import { defineTool } from "./tool";

export const applyPatch = defineTool({
  name: "apply_patch",
  description: "Add, update or delete files, all or none.",
  kind: "edit",
  hidden: true,
  ruledAs: "edit_file",
  schema: z.object({ patch: z.string() }),
  async prepare({ patch }, { workspace, isProtected }) {
    const changes = parsePatch(patch);
    const edits = new Map<string, FileEdit>();
    for (const change of changes) {
      const place = workspace.resolve(change.path);
      const [file, earlier] = [await workspace.read(place), edits.get(place.path)];
      const text = earlier ? (earlier.deletes ? undefined : earlier.after) : file?.text;
      if (text === undefined && change.kind !== "Add") await notFound(workspace, place);
      const outcome = applied(change, place.path, text);
      if ("miss" in outcome) {
        const others = changes.length > 1 ? " No file of the patch was changed. Send all of it again." : "";
        const error = new Error(`${place.path} is unchanged: ${outcome.miss}${others}`);
        // A miss tells what the file holds, so for a protected file it is a read that the user must allow.
        if (isProtected(place)) return { kind: "read", places: [place], run: () => Promise.reject(error) };
        throw error;
      }
      file?.checkWritable(outcome.after);
      if (outcome.deletes && !file) edits.delete(place.path);
      else edits.set(place.path, { place, before: file?.text, ...outcome });
    }
    return editOf(...edits.values());
  },
});

function applied(change: FilePatch, path: string, text = ""): Omit<FileEdit, "place" | "before"> | { miss: string } {
  if (change.kind === "Delete") return { after: "", whole: false, deletes: true };
  if (change.kind === "Add") {
    if (text && withLf(text) !== change.content)
      return { miss: 'it exists already, with other content. Use "*** Update File: ", or write_file to replace it.' };
    return { after: text || change.content, whole: true };
  }
  const patched = isNotebook(path)
    ? patchCells(path, withLf(text), change.hunks)
    : applyHunksTo(withLf(text), change.hunks);
  if ("miss" in patched) return patched;
  const after = followLineEnds(text, patched.text);
  if (after === text) return { miss: "the patch adds the same lines that it removes." };
  refusePlaceholder(text, after);
  const remark = patched.isLoose ? "The patch matched apart from spaces or quotes; the file's own form was kept." : "";
  return { after, whole: false, remark };
}
