import * as z from "zod";
import { lastSeen } from "../log/shown";
import { editOf } from "../ports/action";
import { type Merged, mergeBlocks } from "../syntax/merge/merge";
import { mergeIntoCell } from "../syntax/merge/notebook";
import { Unmergeable } from "../syntax/merge/unmergeable";
import { isNotebook } from "../text/notebook";
import { refusePlaceholder } from "../text/placeholder";
import { fingerprint } from "../util";
import { mentionsOf } from "../wording/intent";
import { defineTool } from "./tool";
import { refuseUnseenLoss } from "./unseen";

/** A reply's code blocks for one file become a call of this. */
export const applyBlock = defineTool({
  name: "apply_block",
  description: "Merge code blocks into a file.",
  kind: "edit",
  hidden: true,
  ruledAs: "edit_file",
  schema: z.object({
    path: z.string(),
    blocks: z.array(z.string()),
    whole: z.boolean().optional(),
    line: z.number().int().positive().optional(),
    remove: z.array(z.string()).optional(),
    rival: z.string().optional(),
  }),
  async prepare({ path, blocks, whole, line, remove, rival }, { workspace, parser, events, isProtected }) {
    const place = workspace.resolve(path);
    if (rival)
      throw new Error(
        `Nothing was written: ${path} does not exist. To change ${rival}, write that path. For a new file, write "${path} (whole file)".`,
      );
    const file = await workspace.read(place);
    const seen = lastSeen(events, place.path);
    const last = events.findLast(({ type }) => type === "call" || type === "reply");
    const isUsers = last?.type === "call" && last.by === "user";
    // A block holds whole definitions as the model last saw them, so it would undo what has changed in them since.
    if (file && seen && seen !== fingerprint(file.text) && !isUsers)
      throw new Error(`${place.path} changed since you saw it, so nothing was written. READ it again.`);
    const merge = isNotebook(place.path) ? mergeIntoCell : mergeBlocks;
    let merged: Merged;
    try {
      merged = await merge(
        parser,
        place.path,
        file?.text ?? "",
        { blocks, isWhole: whole, line, remove },
        mentionsOf(events),
      );
    } catch (error) {
      if (!(error instanceof Unmergeable)) throw error;
      const refusal = new Error(`${place.path} is unchanged. The block could not be placed: ${error.message}.`);
      // The reason may quote the file, so for a protected one it is a read that the user must allow.
      if (isProtected(place)) return { kind: "read", places: [place], run: () => Promise.reject(refusal) };
      throw refusal;
    }
    refusePlaceholder(file?.text ?? "", merged.text);
    if (file && !isUsers && !remove?.length && !line)
      refuseUnseenLoss(
        { path: place.path, before: file.text, after: merged.text, part: whole ? undefined : blocks.join("\n") },
        events,
      );
    file?.checkWritable(merged.text);
    const edit = editOf({ place, before: file?.text, after: merged.text, whole: !file });
    return { ...edit, remark: merged.remarks.join(" ") || undefined };
  },
});
