/** Small JSON files that only stand in for what is in memory, until the next reload. */
import fs from "node:fs";
import { isRecord, parseJson } from "../../core/util";
import { ifPresent, writeAtomically } from "../files/disk";

const VERSION = 1;

/** Undefined for a file that is missing, damaged or from a later release. */
export function readVersioned<Value extends object>(file: string): Value | undefined {
  const stored = parseJson(ifPresent(() => fs.readFileSync(file, "utf8")) ?? "");
  return isRecord(stored) && stored.version === VERSION ? (stored as Value) : undefined;
}

/** Without a value, the file is removed. */
export function writeVersioned(
  file: string,
  value: object | undefined,
  redact: (text: string) => string = String,
): void {
  try {
    if (value) writeAtomically(file, redact(JSON.stringify({ version: VERSION, ...value })));
    else fs.rmSync(file, { force: true });
  } catch {
    // The window goes on with what it has in memory. The chat's own file reports a full disk.
  }
}
