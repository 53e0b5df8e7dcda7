import * as z from "zod";
import type { ChatEvent } from "../log/events";
import { currentTask, ofType } from "../log/queries";
import { lastSeen } from "../log/shown";
import { parentOf } from "../paths/names";
import { editOf } from "../ports/action";
import { followLineEnds, withLf } from "../text/line-ends";
import { refusePlaceholder } from "../text/placeholder";
import { fingerprint, isRecord, parseJson } from "../util";
import { defineTool } from "./tool";
import { refuseUnseenLoss } from "./unseen";

export const writeFile = defineTool({
  name: "write_file",
  description: "Create a file, or replace all of one.",
  kind: "edit",
  schema: z.object({ path: z.string(), content: z.string(), create_dirs: z.boolean().default(true) }),
  unlisted: ["create_dirs"],
  async prepare({ path, content, create_dirs }, { workspace, events }) {
    const place = workspace.resolve(path);
    const file = await workspace.read(place);
    if (!file) {
      const parent = parentOf(place.path);
      if (!create_dirs && !workspace.kindOf(workspace.resolve(parent))) {
        throw new Error(`The folder ${parent} does not exist, and create_dirs is false.`);
      }
      return editOf({ place, before: undefined, after: content, whole: true });
    }
    const seen = lastSeen(events, place.path);
    if (seen && seen !== fingerprint(file.text)) {
      throw new Error(
        `${place.path} changed since you read it, so nothing was written. Read it again, or use edit_file.`,
      );
    }
    const given = content.replace(/^\ufeff/, "");
    const kept = followLineEnds(file.text, followFinalNewline(withLf(file.text), withLf(given)));
    const after = kept === file.text && !isRepeated(events, path, content) ? withOwnLineEnds(file.text, given) : kept;
    refusePlaceholder(file.text, after);
    refuseUnseenLoss({ path: place.path, before: file.text, after }, events);
    file.checkWritable(after);
    const remark = after === kept ? undefined : "Only line ends or the final newline changed.";
    return editOf({ place, before: file.text, after, whole: true, remark });
  },
});

/** Models often make one call twice. The second is no request for other line ends. */
function isRepeated(events: readonly ChatEvent[], path: string, content: string): boolean {
  const task = currentTask(events);
  const done = new Set(ofType(task, "result").flatMap(({ edit, callId }) => (edit ? callId : [])));
  const calls = [
    ...ofType(task, "reply").flatMap((reply) => reply.calls),
    ...ofType(task, "call").map(({ call }) => call),
  ];
  return calls.some((call) => {
    const args = done.has(call.id) && parseJson(call.arguments);
    return isRecord(args) && args.path === path && args.content === content;
  });
}

/** For a write that changes nothing but line ends or the final newline, which must then be what it is for. */
function withOwnLineEnds(original: string, content: string): string {
  // Models write LF whatever the file has, so LF beside a new final newline asks for no conversion.
  return content.includes("\r") || content === withLf(original) ? content : followLineEnds(original, content);
}

/** Numbered lines do not show whether a file ends in a newline, so the model cannot be left to keep it. */
function followFinalNewline(original: string, content: string): string {
  if (!original || !content) return content;
  if (!original.endsWith("\n")) return content.replace(/\n$/, "");
  return content.endsWith("\n") ? content : `${content}\n`;
}
