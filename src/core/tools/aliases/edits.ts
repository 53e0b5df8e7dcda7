/** Reads the forms in which other agents' tools take an edit: marked blocks, insertions, and patches inside a command. */

import { linesOf } from "../../text/lines";
import { writePatch } from "../../text/patch";
import { type Args, type Step, within } from "./arguments";

/** Cline's and Roo's SEARCH/REPLACE blocks. None unless each is whole. */
export function replacementsIn(diff: unknown): Args[] | undefined {
  if (typeof diff !== "string") return undefined;
  const block = /^(?::\w+_line:.*\n)*(?:-{7}\n)?([\s\S]*?\n)={7}\n((?:[\s\S]*?\n)??)[>+]{7} REPLACE\s*$/;
  const [, ...parts] = diff.split(/^[<-]{7} SEARCH>?\n/m).map((part) => block.exec(part));
  if (!parts.length || parts.includes(null)) return [];
  // The last line of a file may lack its line break, so one is matched only to delete whole lines.
  return parts.map((part) => {
    const [, old = "", next = ""] = part ?? [];
    return next ? { old_string: old.slice(0, -1), new_string: next.slice(0, -1) } : { old_string: old, new_string: "" };
  });
}

/** A hunk with no context adds lines at the end of the file, or after the line that its header numbers. */
export function insertion(path: unknown, text: unknown, header: string): Step[] | undefined {
  if (typeof path !== "string" || /[\r\n]/.test(path) || typeof text !== "string") return undefined;
  return [["apply_patch", { patch: writePatch("Update", path, [header, ...linesOf(text).map((line) => `+${line}`)]) }]];
}

interface PatchText {
  text: string;
  folder?: string;
}

export function patchIn(value: unknown): PatchText | undefined {
  return typeof value === "string" ? (heredocIn(value) ?? { text: value }) : undefined;
}

export function heredocIn(command: unknown): PatchText | undefined {
  const start =
    /^\s*(?:cd +(["']?)([^"'\n&;|$`~]+?)\1 *&& *)?apply_?patch *(?:<<-? *(["']?)(\w+)\3 *\r?\n|'(?=[^']*'\s*$))/;
  const match = typeof command === "string" && start.exec(command);
  if (!match) return undefined;
  const [opening, , folder, , end = "'"] = match;
  const text = command.slice(opening.length).trimEnd();
  return { text: text.endsWith(end) ? text.slice(0, -end.length) : text, folder };
}

/** `folder` is where the patch's paths start. */
export function patchCall(patch: string, folder: unknown): Step[] {
  const moved = patch.replace(
    /^(\*\*\* (?:Add|Update|Delete) File:)[ \t]*(\S.*?)[ \t\r]*$/gm,
    (_, header: string, path: string) => `${header} ${within(folder, path)}`,
  );
  return [["apply_patch", { patch: (folder ? moved : patch).trim() }]];
}
