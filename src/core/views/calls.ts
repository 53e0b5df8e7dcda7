import type { Call, ResultEvent } from "../log/events";
import { editsOf } from "../log/queries";
import { isRecord, parseJson, unique } from "../util";

/** What a call is about: its command, pattern or paths. */
export function targetOf(call: Call): string {
  const args = parseJson(call.arguments);
  if (!isRecord(args)) return "";
  const { path, paths, edits, to, symbol, new_name } = args;
  if (typeof (to ?? new_name) === "string" && (symbol ?? path)) return `${symbol ?? path} → ${to ?? new_name}`;
  const patched =
    Array.from(String(args.patch ?? "").matchAll(/^\*\*\* \w+ File: (.*)/gm), ([, name]) => name).join(", ") ||
    undefined;
  const named = [path, paths, edits].flat().map((each) => (isRecord(each) ? each.path : each));
  const files = unique(named.filter((each) => typeof each === "string"));
  const listed = files.length ? files.join(", ") : undefined;
  const target = patched ?? args.command ?? args.pattern ?? symbol ?? args.question ?? listed ?? args.code ?? args.id;
  return typeof target === "string" ? target : Object.keys(args).length ? call.arguments : "";
}

/** The diffs of a call's files. Of several, each stands under its path. */
export function joinDiffs(files: { path: string; diff: string }[]): string {
  const shown = files.filter(({ diff }) => diff);
  return shown.map(({ path, diff }) => (shown.length > 1 ? `${path}\n${diff.trimEnd()}` : diff)).join("\n\n");
}

export const diffOf = (result: ResultEvent): string => joinDiffs(editsOf(result));
