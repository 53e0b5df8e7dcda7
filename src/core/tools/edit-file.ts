import * as z from "zod";
import { followLineEnds, withLf } from "../text/line-ends";
import { replaceIn } from "../text/matching";
import { refusePlaceholder } from "../text/placeholder";
import { unique } from "../util";
import { readExisting } from "./files";
import { defineTool, type ToolContext } from "./tool";

const SEARCH_MS = 1000;
const MOST_SUGGESTIONS = 3;
const MOST_LEFT_OVER = 10;
const NAME = /^[A-Za-z_]\w*$/;

export const editFile = defineTool({
  name: "edit_file",
  description: "Replace exact text, which must occur once unless replace_all.",
  kind: "edit",
  schema: z.object({
    path: z.string(),
    old_string: z.string().min(1, "must not be empty; write_file creates a file"),
    new_string: z.string(),
    replace_all: z.boolean().default(false),
  }),
  async prepare({ path, old_string, new_string, replace_all }, context) {
    const { workspace, isProtected } = context;
    const place = workspace.resolve(path);
    const file = await readExisting(workspace, place);
    const replaced = replaceIn(withLf(file.text), withLf(old_string), withLf(new_string), replace_all);
    if ("miss" in replaced) {
      const miss = new Error(`${place.path} is unchanged: ${replaced.miss}`);
      // A miss shows the file's lines, so for a protected file it is a read that the user must allow.
      if (isProtected(place)) return { kind: "read", place, run: () => Promise.reject(miss) };
      // A miss is often the right text in the wrong file, but text that is everywhere is no hint.
      const others = file.text.includes(old_string) ? [] : await filesHolding(old_string, context);
      throw others.length && others.length <= MOST_SUGGESTIONS
        ? new Error(`${miss.message}\nold_string is in ${others.join(", ")}. Read the right file.`)
        : miss;
    }
    const after = followLineEnds(file.text, replaced.text);
    if (after === file.text)
      throw new Error(`${place.path} is unchanged: new_string is the same as the text that it replaces.`);
    refusePlaceholder(file.text, after);
    file.checkWritable(after);
    const remarks = [
      replaced.count > 1 ? `${replaced.count} occurrences replaced.` : "",
      replaced.forgiven.length
        ? `old_string matched apart from ${replaced.forgiven.join(" and ")}; the file's own form was kept.`
        : "",
      replace_all && NAME.test(old_string) ? await leftOver(old_string, place.path, context) : "",
    ];
    return { kind: "edit", place, before: file.text, after, whole: false, remark: remarks.filter(Boolean).join(" ") };
  },
});

/** Replacing every use of a name is usually one step of a rename, which a model may take for all of it. */
async function leftOver(name: string, edited: string, context: ToolContext): Promise<string> {
  const word = new RegExp(`\\b${name}\\b`);
  const others = (await filesHolding(name, context, (line) => word.test(line))).filter((file) => file !== edited);
  const more = others.length > MOST_LEFT_OVER ? " and more" : "";
  return others.length ? `${name} is still in ${others.slice(0, MOST_LEFT_OVER).join(", ")}${more}.` : "";
}

/** Search goes by lines, so text of several is never found. */
async function filesHolding(
  text: string,
  { workspace, isProtected }: ToolContext,
  holds = (line: string): boolean => line.includes(text),
): Promise<string[]> {
  if (/[\r\n]/.test(text)) return [];
  const query = {
    pattern: text,
    regex: false,
    place: workspace.resolve("."),
    accepts: (file: string) => !isProtected(file),
  };
  const found = await workspace.search(query, AbortSignal.timeout(SEARCH_MS)).catch(() => undefined);
  return unique(found?.items.filter((hit) => holds(hit.text)).map((hit) => hit.path) ?? []).sort();
}
