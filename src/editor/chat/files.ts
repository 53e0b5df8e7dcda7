/** Finds files for a chat view: to complete an @, and to open a reference. */

import * as vscode from "vscode";
import { findSkills } from "../../core/context/skills";
import { protectedBy } from "../../core/harness/protected-paths";
import { t } from "../../core/l10n";
import type { Entry } from "../../core/ports";
import { entryName } from "../../core/tools/list-files";
import type { Completion } from "../../core/views/protocol";
import { walk } from "../../system/files/tree";
import { notify } from "../dialogs";
import { EditorWorkspace, workspaceFolders } from "../documents/workspace";
import { setting } from "../settings";

const FRESH_MS = 5000;
const MOST_COMPLETIONS = 12;
const FROM_EDITOR = [
  { value: "selection", icon: "selection" },
  { value: "problems", icon: "warning" },
];

const SLASH_COMMANDS = [
  { value: "new", icon: "add" },
  { value: "summary", icon: "info" },
  { value: "compact", icon: "fold" },
];

let listing: { at: number; entries: Promise<Entry[]> } | undefined;

/** One walk serves a burst of keystrokes. */
function entries(): Promise<Entry[]> {
  if (!listing || Date.now() - listing.at > FRESH_MS) {
    listing = {
      at: Date.now(),
      entries: walk(workspaceFolders(), { path: ".", named: "." }, Number.POSITIVE_INFINITY).then(({ items }) => items),
    };
  }
  return listing.entries;
}

/** For when the agent may have changed the files. */
export function forgetFiles(): void {
  listing = undefined;
}

/** `query` starts with its @ or /. */
export async function completionsFor(query: string): Promise<Completion[]> {
  const wanted = query.slice(1).toLowerCase();
  const isProtected = protectedBy(setting("protectedPaths"));
  if (query.startsWith("/")) {
    const folders = workspaceFolders();
    const skills = await findSkills(
      folders.roots.map((root) => root.prefix),
      { workspace: new EditorWorkspace(folders), guards: ({ path }) => isProtected(path) },
    );
    const all = [...SLASH_COMMANDS, ...skills.map(({ name }) => ({ value: name, icon: "book" }))];
    return all.filter(({ value }) => value.toLowerCase().startsWith(wanted)).slice(0, MOST_COMPLETIONS);
  }
  const rank = ({ path }: Entry): number =>
    path.length -
    (path
      .slice(path.lastIndexOf("/") + 1)
      .toLowerCase()
      .startsWith(wanted)
      ? 1000
      : 0);
  const matches = (await entries())
    .filter((entry) => entryName(entry).toLowerCase().includes(wanted))
    .sort((a, b) => rank(a) - rank(b));
  const files = matches
    .slice(0, 200)
    .filter(({ path }) => !isProtected(path))
    .map((entry) => ({ value: entryName(entry), icon: entry.kind === "folder" ? "folder" : "file" }));
  return [...FROM_EDITOR.filter(({ value }) => value.startsWith(wanted)), ...files].slice(0, MOST_COMPLETIONS);
}

/** Only inside the workspace. Models often give a file's name without its folder. */
export async function openReference(named: string, line = 1): Promise<void> {
  const workspace = new EditorWorkspace(workspaceFolders());
  const place = workspace.resolve(named);
  const path = workspace.kindOf(place)
    ? place.path
    : (await entries()).find((entry) => entry.path.endsWith(`/${named}`))?.path;
  if (!path) return notify("info", t("{0} is not in the workspace.", named));
  if (workspace.kindOf(workspace.resolve(path)) === "folder")
    await vscode.commands.executeCommand("revealInExplorer", workspace.uriOf(path));
  else
    await vscode.commands.executeCommand("vscode.open", workspace.uriOf(path), {
      selection: new vscode.Range(Math.max(0, line - 1), 0, Math.max(0, line - 1), 0),
    });
}
