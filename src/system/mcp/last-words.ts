import { stripVTControlCharacters } from "node:util";

const NOISE = /^(at |File "|Traceback |Node\.js v|throw |note: run with|npm (warn|notice)|npm error A complete log)/;
const NAMES_ERROR = /^([\w.]*(Error|Exception)( \[\w+\])?:|panic:|thread .* panicked)/;
const SOUNDS_BAD = /\b(error|fatal|failed|missing|required|not (found|set)|cannot|denied|invalid)\b/i;

/** A crash ends in a stack trace or a version banner. The line that names its cause stands further up. */
export function causeIn(stderr: string): string {
  const lines = stderr
    .split("\n")
    .map((line) => stripVTControlCharacters(line).trim())
    .filter((line) => /\p{L}/u.test(line) && !NOISE.test(line));
  const named = lines.findLast((line) => NAMES_ERROR.test(line)) ?? lines.find((line) => SOUNDS_BAD.test(line));
  return named ?? lines.slice(-2).join(" ");
}
