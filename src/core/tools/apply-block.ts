import * as z from "zod";
import { intentOf } from "../context/intent";
import { mergeBlock } from "../text/merge-block";
import { isNotebook } from "../text/notebook";
import { mergeIntoCell } from "../text/notebook-edit";
import { refusePlaceholder } from "../text/placeholder";
import { Unmergeable } from "../text/purpose";
import { fingerprint, unique } from "../util";
import { lastSeen } from "./files";
import { defineTool, editOf } from "./tool";

/** A reply's code blocks for one file become a call of this. Where two hold the same definition, the last one counts. */
export const applyBlock = defineTool({
  name: "apply_block",
  description: "Merge code blocks into a file.",
  kind: "edit",
  hidden: true,
  ruledAs: "edit_file",
  schema: z.object({ path: z.string(), blocks: z.array(z.string()).min(1), left_out: z.array(z.string()).optional() }),
  async prepare({ path, blocks, left_out: leftOut }, { workspace, events }) {
    const place = workspace.resolve(path);
    const file = await workspace.read(place);
    const seen = lastSeen(events, place.path);
    const last = events.findLast(({ type }) => type === "call" || type === "reply");
    // A block holds whole definitions as the model last saw them, so it would undo what has changed in them since.
    if (file && seen && seen !== fingerprint(file.text) && !(last?.type === "call" && last.by === "user"))
      throw new Error(`${place.path} changed since you saw it, so nothing was written. READ it again.`);
    const purpose = intentOf(events);
    const remarks = leftOut ? [`Not asked for, so not written: ${leftOut.join(", ")}.`] : [];
    let after = file?.text ?? "";
    try {
      for (const block of blocks) {
        const merged = (isNotebook(place.path) ? mergeIntoCell : mergeBlock)(place.path, after, block, purpose);
        after = merged.text;
        if (merged.remark) remarks.push(merged.remark);
      }
    } catch (error) {
      throw error instanceof Unmergeable
        ? new Error(`${place.path} is unchanged. The block could not be placed: ${error.message}.`)
        : error;
    }
    refusePlaceholder(file?.text ?? "", after);
    file?.checkWritable(after);
    return editOf({
      place,
      before: file?.text,
      after,
      whole: !file,
      remark: unique(remarks).join(" ") || undefined,
    });
  },
});
