import * as z from "zod";
import { changesFile, editOf, type FileEdit } from "../ports/action";
import { describeIssues } from "../settings/settings";
import { followLineEnds, withLf } from "../text/line-ends";
import { replaceIn } from "../text/matching";
import { isNotebook } from "../text/notebook";
import { replaceInCells } from "../text/notebook-edit";
import { refusePlaceholder } from "../text/placeholder";
import { messageOf, unique } from "../util";
import { readExisting } from "./files";
import { filesHolding, leftOver } from "./left-over";
import { defineTool, type ToolContext } from "./tool";

const MAX_SUGGESTIONS = 3;
const MAX_EDITS = 200;
const NAME = /^[A-Za-z_]\w*$/;

const replacement = z.object({
  path: z.string(),
  old_string: z.string().min(1, "must not be empty; write_file creates a file"),
  new_string: z.string(),
  replace_all: z.boolean().optional(),
});
const written = replacement.extend({ old_string: z.string() }).partial();
type Replacement = z.infer<typeof replacement>;

export const editFile = defineTool({
  name: "edit_file",
  description: "Replace exact, unique text. edits makes several, all or none.",
  kind: "edit",
  schema: written.extend({ edits: z.array(written).max(MAX_EDITS).optional() }),
  async prepare({ edits = [], ...own }, context) {
    const replacements = replacementsIn(own, edits);
    const places = replacements.map(({ path }) => context.workspace.resolve(path));
    try {
      return editOf(...(await workOut(replacements, context)));
    } catch (error) {
      // Which edit missed, and how, tells what the files hold. For a protected one that is a read that the user must allow.
      if (places.some(context.isProtected)) return { kind: "read", places, run: () => Promise.reject(error) };
      throw error;
    }
  },
});

/**
 * An edit in the list that names no file is to the call's own. Some models fill in every field, so a blank edit and a
 * repeated one are passed over.
 */
function replacementsIn(own: Partial<Replacement>, edits: Partial<Replacement>[]): Replacement[] {
  const isBlank = ({ old_string, new_string }: Partial<Replacement>): boolean => !old_string && !new_string;
  const replace_all = isBlank(own) ? own.replace_all : undefined;
  const listed = edits.map((edit, index) => ({
    edit: { replace_all, ...edit, path: edit.path || own.path },
    field: `edits.${index}.`,
  }));
  const given = [{ edit: own, field: "" }, ...listed].filter(({ edit }) => !isBlank(edit));
  const distinct = new Map(
    given.map((each) => [JSON.stringify([each.edit.path, each.edit.old_string, each.edit.new_string]), each]),
  );
  return (distinct.size ? [...distinct.values()] : [{ edit: own, field: "" }]).map(({ edit, field }) => {
    const parsed = replacement.safeParse(edit);
    if (parsed.success) return parsed.data;
    throw new Error(
      `Bad arguments. ${describeIssues(parsed.error, field)}. Call it as edit_file({path: string, old_string: string, new_string: string}), or with edits, a list of those.`,
    );
  });
}

/** One edit for each file. Each replacement sees the text as those before it leave it. */
async function workOut(replacements: Replacement[], context: ToolContext): Promise<FileEdit[]> {
  const { workspace } = context;
  const files = new Map<string, FileEdit>();
  const paths = replacements.map(({ path }) => workspace.resolve(path).path);
  for (const [index, each] of replacements.entries()) {
    try {
      const place = workspace.resolve(each.path);
      const file = await readExisting(workspace, place);
      const earlier = files.get(place.path);
      const { after, remarks } = await replace(place.path, earlier?.after ?? file.text, each, context);
      file.checkWritable(after);
      // Replacing every use of a name is usually one step of a rename, which a model may take for all of it.
      const isRename = each.replace_all && NAME.test(each.old_string);
      if (isRename && replacements.findLast(({ old_string }) => old_string === each.old_string) === each)
        remarks.push(await leftOver(each.old_string, paths, context));
      const remark = unique([earlier?.remark, ...remarks].filter(Boolean)).join(" ");
      files.set(place.path, { place, before: earlier?.before ?? file.text, after, whole: false, remark });
    } catch (error) {
      if (replacements.length === 1) throw error;
      const which = `Edit ${index + 1} of ${replacements.length} failed, so none was made. Send them all again.`;
      throw new Error(`${which} ${messageOf(error)}`);
    }
  }
  const changed = [...files.values()].filter(changesFile);
  if (!changed.length) throw new Error("Nothing was changed: the edits undo each other.");
  return changed;
}

async function replace(
  path: string,
  text: string,
  { old_string, new_string, replace_all = false }: Replacement,
  context: ToolContext,
): Promise<{ after: string; remarks: string[] }> {
  const replacing = isNotebook(path) ? replaceInCells : replaceIn;
  const replaced = replacing(withLf(text), withLf(old_string), withLf(new_string), replace_all);
  if ("miss" in replaced) {
    // A miss is often the right text in the wrong file, but text that is everywhere is no hint.
    const others = text.includes(old_string) ? [] : await filesHolding(old_string, context);
    const elsewhere = others.filter((other) => other !== path);
    const isHint = elsewhere.length > 0 && elsewhere.length <= MAX_SUGGESTIONS;
    const hint = isHint ? `\nold_string is in ${elsewhere.join(", ")}. Read the right file.` : "";
    throw new Error(`${path} is unchanged: ${replaced.miss}${hint}`);
  }
  const after = followLineEnds(text, replaced.text);
  if (after === text) throw new Error(`${path} is unchanged: new_string is the same as the text that it replaces.`);
  refusePlaceholder(text, after);
  const remarks = [
    replaced.count > 1 ? `${replaced.count} occurrences replaced.` : "",
    replaced.forgiven.length
      ? `old_string matched apart from ${replaced.forgiven.join(" and ")}; the file's own form was kept.`
      : "",
  ];
  return { after, remarks };
}
