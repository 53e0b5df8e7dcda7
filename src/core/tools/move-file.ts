import * as z from "zod";
import { baseName, parentOf, stemOf } from "../paths/names";
import type { Place, Workspace } from "../ports/workspace";
import { isNotebook } from "../text/notebook";
import { checkNotebook } from "../text/notebook-check";
import { isUnder } from "../util";
import { notFound } from "./files";
import { leftOver } from "./left-over";
import { importEdits } from "./moved-imports";
import { defineTool } from "./tool";

const MAX_FILES = 200;
const IMPORTS = /\b(import|from|require|include|use|mod|src|href)\b/;

export const moveFile = defineTool({
  name: "move_file",
  description: "Move a file or folder.",
  kind: "edit",
  ruledAs: "edit_file",
  schema: z.object({ path: z.string(), to: z.string().min(1) }),
  async prepare({ path, to: target }, context) {
    const { workspace, isProtected } = context;
    const from = workspace.resolve(path);
    const kind = workspace.kindOf(from) ?? (await notFound(workspace, from));
    if (from.named !== from.path) throw new Error(`${from.named} is reached through a link. Move it with a command.`);
    const name = baseName(from.path);
    const isInto = target.endsWith("/") && kind === "file";
    const to = workspace.resolve(
      isInto || workspace.kindOf(workspace.resolve(target)) === "folder" ? `${target}/${name}` : target,
    );
    if (isUnder(to.path, from.path)) throw new Error(`${from.path} cannot be moved to or into itself.`);
    if (workspace.kindOf(to)) throw new Error(`${to.path} exists already, so nothing was moved. Delete it first.`);
    if (kind === "file" && isNotebook(to.path) && !isNotebook(from.path) && !isProtected(from))
      checkNotebook(to.path, undefined, (await workspace.read(from))?.text ?? "");

    const files = kind === "file" ? [{ from, to }] : await filesIn(from, to, workspace);
    const { edits, missed } = await importEdits(from, files, context);
    const handled = [...files.map((file) => file.from.path), ...edits.map(({ place }) => place.path)];
    const users = await leftOver(
      stemOf(from.path),
      handled.filter((each) => !missed.includes(each)),
      context,
      IMPORTS,
    );
    const isElsewhere = parentOf(from.path) !== parentOf(to.path);
    const outcome = edits.length
      ? "The imports that the language server knows were updated."
      : "Imports were not updated.";
    const remark = edits.length || users || isElsewhere ? `${outcome} ${users}`.trim() : undefined;
    return { kind: "move", from, to, files, edits, remark };
  },
});

async function filesIn(from: Place, to: Place, workspace: Workspace): Promise<{ from: Place; to: Place }[]> {
  const { items, complete } = await workspace.list(from, Number.POSITIVE_INFINITY, { ignored: true });
  const files = items.filter(({ kind }) => kind !== "folder");
  const holdsRepository = [from, ...items.filter(({ kind }) => kind === "folder")].some(({ path }) =>
    workspace.kindOf(workspace.resolve(`${path}/.git`)),
  );
  const obstacle =
    (!complete || files.length > MAX_FILES ? `more than ${MAX_FILES} files` : "") ||
    (holdsRepository ? "a git repository" : "") ||
    (files.some(({ kind }) => kind === "link") ? "a link" : "") ||
    (files.length ? "" : "no file") ||
    // Only files are moved and reverted, so it would be lost.
    (items.some(({ kind, path }) => kind === "folder" && !files.some((file) => isUnder(file.path, path)))
      ? "an empty folder"
      : "");
  if (obstacle) throw new Error(`${from.path} holds ${obstacle}, so nothing was moved. Move it with a command.`);
  return files.map(({ path }) => ({
    from: workspace.resolve(path),
    to: workspace.resolve(to.path + path.slice(from.path.length)),
  }));
}
