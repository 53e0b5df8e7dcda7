/** Finds files for a chat view: to complete an @, and to open a reference. */

import os from "node:os";
import * as vscode from "vscode";
import { findSkills } from "../../core/context/skills";
import { t } from "../../core/l10n";
import { protectedBy } from "../../core/paths/protected-paths";
import type { Entry } from "../../core/ports/workspace";
import { entryName } from "../../core/tools/files";
import type { Completion } from "../../core/views/protocol";
import { homeSkillsIn } from "../../system/files/home-skills";
import { notify } from "../dialogs";
import { savedWorkspace, uriOf } from "../documents/workspace";
import { setting } from "../settings";

const FRESH_MS = 5000;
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
  const workspace = savedWorkspace();
  const prefixes = workspace.folders.roots.map((root) => root.prefix);
  const skills = await findSkills(prefixes, {
    workspace,
    isProtected: protectedBy(setting("protectedPaths")),
    homeSkills: homeSkillsIn(os.homedir()),
  });
  return skills.map(({ name }) => name);
}

export class FileFinder {
  private listing?: { at: number; entries: Promise<Entry[]> };

  /** For when a task may have changed the files. */
  forget(): void {
    this.listing = undefined;
  }

  /** `query` starts with its @ or /. */
  async completionsFor(query: string): Promise<Completion[]> {
    const wanted = query.slice(1).toLowerCase();
    const isProtected = protectedBy(setting("protectedPaths"));
    if (query.startsWith("/")) {
      const skills = await skillNames();
      const all = [
        ...SLASH_COMMANDS.filter(({ value }) => !skills.includes(value)),
        ...skills.map((value) => ({ value, icon: "book" })),
      ];
      return all.filter(({ value }) => value.toLowerCase().startsWith(wanted)).slice(0, MAX_COMPLETIONS);
    }
    const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1).toLowerCase();
    const rank = ({ path }: Entry): number => path.length - (nameOf(path).startsWith(wanted) ? 1000 : 0);
    const matches = (await this.entries())
      .filter((entry) => entryName(entry).toLowerCase().includes(wanted))
      .sort((a, b) => rank(a) - rank(b));
    const files = matches
      .slice(0, 200)
      .filter(({ path }) => !isProtected(path))
      .map((entry) => ({ value: entryName(entry), icon: entry.kind === "folder" ? "folder" : "file" }));
    return [...FROM_EDITOR.filter(({ value }) => value.startsWith(wanted)), ...files].slice(0, MAX_COMPLETIONS);
  }

  /** Only inside the workspace. Models often give a file's name without its folder. */
  async open(named: string, line = 1): Promise<void> {
    const workspace = savedWorkspace();
    const place = workspace.resolve(named);
    const path = workspace.kindOf(place)
      ? place.path
      : (await this.entries()).find((entry) => entry.path.endsWith(`/${named}`))?.path;
    if (!path) return notify("info", t("{0} is not in the workspace.", named));
    const uri = uriOf(workspace, path);
    const selection = new vscode.Range(Math.max(0, line - 1), 0, Math.max(0, line - 1), 0);
    if (workspace.kindOf(workspace.resolve(path)) === "folder")
      await vscode.commands.executeCommand("revealInExplorer", uri);
    else await vscode.commands.executeCommand("vscode.open", uri, { selection });
  }

  /** One walk serves a burst of keystrokes. */
  private entries(): Promise<Entry[]> {
    if (!this.listing || Date.now() - this.listing.at > FRESH_MS) {
      const walked = savedWorkspace().list({ path: ".", named: "." }, Number.POSITIVE_INFINITY);
      this.listing = { at: Date.now(), entries: walked.then(({ items }) => items) };
    }
    return this.listing.entries;
  }
}
