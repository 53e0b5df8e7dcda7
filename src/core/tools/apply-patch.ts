import * as z from "zod";
import { followLineEnds, withLf } from "../text/line-ends";
import { isNotebook } from "../text/notebook";
import { patchCells } from "../text/notebook-edit";
import { applyHunksTo, parsePatch } from "../text/patch";
import { refusePlaceholder } from "../text/placeholder";
import { readExisting } from "./files";
import { type Action, defineTool, editOf } from "./tool";

/** `resolveCall` has split a patch of several files before it gets here. */
export const applyPatch = defineTool({
  name: "apply_patch",
  description: "Add, update or delete one file.",
  kind: "edit",
  hidden: true,
  ruledAs: "edit_file",
  schema: z.object({ patch: z.string() }),
  async prepare({ patch }, { workspace, isProtected }) {
    const [change, ...others] = parsePatch(patch);
    if (!change || others.length) throw new Error("Nothing was changed: send one patch for each file.");
    const place = workspace.resolve(change.path);
    const miss = (cause: string): Action => {
      const error = new Error(`${place.path} is unchanged: ${cause}`);
      // A miss tells what the file holds, so for a protected file it is a read that the user must allow.
      if (isProtected(place)) return { kind: "read", places: [place], run: () => Promise.reject(error) };
      throw error;
    };

    if (change.kind === "Add") {
      const file = await workspace.read(place);
      if (file?.text && withLf(file.text) !== change.content) {
        return miss('it exists already, with other content. Use "*** Update File: ", or write_file to replace it.');
      }
      const after = file?.text || change.content;
      file?.checkWritable(after);
      return editOf({ place, before: file?.text, after, whole: true });
    }

    const file = await readExisting(workspace, place);
    if (change.kind === "Delete") {
      file.checkWritable("");
      return editOf({ place, before: file.text, after: "", whole: false, deletes: true });
    }

    const text = withLf(file.text);
    const patched = isNotebook(place.path)
      ? patchCells(place.path, text, change.hunks)
      : applyHunksTo(text, change.hunks);
    if ("miss" in patched) return miss(patched.miss);
    const after = followLineEnds(file.text, patched.text);
    if (after === file.text) return miss("the patch adds the same lines that it removes.");
    refusePlaceholder(file.text, after);
    file.checkWritable(after);
    const remark = patched.isLoose
      ? "The patch matched apart from spaces or quotes; the file's own form was kept."
      : "";
    return editOf({ place, before: file.text, after, whole: false, remark });
  },
});
