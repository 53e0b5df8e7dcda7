/** Finds files for a chat view: to complete an @, and to open a reference. */

import os from "node:os";
import * as vscode from "vscode";
import { PathFinder, skillsIn } from "../../agent/offers";
import { t } from "../../core/l10n";
import type { Completion } from "../../core/views/protocol";
import { notify } from "../dialogs";
import { savedWorkspace, uriOf } from "../documents/workspace";
import { setting } from "../settings";

const MAX_COMPLETIONS = 12;
const FROM_EDITOR = [
  { value: "selection", icon: "selection" },
  { value: "problems", icon: "warning" },
  { value: "diff", icon: "git-compare" },
  { value: "terminal", icon: "terminal" },
];

const SLASH_COMMANDS = [
  { value: "new", icon: "add" },
  { value: "summary", icon: "info" },
  { value: "compact", icon: "fold" },
  { value: "review", icon: "checklist" },
  { value: "commit", icon: "git-commit" },
];

export async function skillNames(): Promise<string[]> {
  const skills = await skillsIn(savedWorkspace(), setting("protectedPaths"), os.homedir());
  return skills.map(({ name }) => name);
}

export class FileFinder {
  private readonly paths = new PathFinder(savedWorkspace);

  /** For when a task may have changed the files. */
  forget(): void {
    this.paths.forget();
  }

  /** `query` starts with its @ or /. */
  async completionsFor(query: string): Promise<Completion[]> {
    const wanted = query.slice(1).toLowerCase();
    if (query.startsWith("/")) {
      const skills = await skillNames();
      const all = [
        ...SLASH_COMMANDS.filter(({ value }) => !skills.includes(value)),
        ...skills.map((value) => ({ value, icon: "book" })),
      ];
      return all.filter(({ value }) => value.toLowerCase().startsWith(wanted)).slice(0, MAX_COMPLETIONS);
    }
    const paths = await this.paths.matching(wanted, setting("protectedPaths"));
    const files = paths.map((value) => ({ value, icon: value.endsWith("/") ? "folder" : "file" }));
    return [...FROM_EDITOR.filter(({ value }) => value.startsWith(wanted)), ...files].slice(0, MAX_COMPLETIONS);
  }

  /** Only inside the workspace. Models often give a file's name without its folder. */
  async open(named: string, line = 1): Promise<void> {
    const workspace = savedWorkspace();
    const place = workspace.resolve(named);
    const path = workspace.kindOf(place)
      ? place.path
      : (await this.paths.entries()).find((entry) => entry.path.endsWith(`/${named}`))?.path;
    if (!path) return notify("info", t("{0} is not in the workspace.", named));
    const uri = uriOf(workspace, path);
    const selection = new vscode.Range(Math.max(0, line - 1), 0, Math.max(0, line - 1), 0);
    if (workspace.kindOf(workspace.resolve(path)) === "folder")
      await vscode.commands.executeCommand("revealInExplorer", uri);
    else await vscode.commands.executeCommand("vscode.open", uri, { selection });
  }
}
