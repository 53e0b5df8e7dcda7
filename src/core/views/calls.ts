import type { Call } from "../events";
import { isRecord, parseJson } from "../util";

/** What a call is about: its command, pattern or path. */
export function targetOf(call: Call): string {
  const args = parseJson(call.arguments);
  if (!isRecord(args)) return "";
  const patched = typeof args.patch === "string" ? /^\*\*\* \w+ File: (.*)/m.exec(args.patch)?.[1] : undefined;
  const target =
    patched ?? args.command ?? args.pattern ?? args.symbol ?? args.question ?? args.path ?? args.code ?? args.id;
  return typeof target === "string" ? target : Object.keys(args).length ? call.arguments : "";
}
