/** The patch format that gpt-oss and Codex are trained on: reading it, and finding its hunks in a file. */
import { linesOf } from "./lines";
import { replaceIn } from "./matching";

interface Hunk {
  /** The text of its `@@` lines: lines of the file that come before it, outermost first. */
  anchors: string[];
  /** From a header such as `@@ -12,3 +12,4 @@`. */
  line?: number;
  /** Each starts with a space, `-` or `+`. */
  lines: string[];
  atEnd: boolean;
}

type Operation = { kind: "Add"; content: string } | { kind: "Update"; hunks: Hunk[] } | { kind: "Delete" };

/** `body` holds the lines under the file's header, as they were written. */
export type FilePatch = Operation & { path: string; body: string[] };

const BEGIN = /^\*\*\* Begin Patch[\s*]*$/;
const END = /^\*\*\* End Patch[\s*]*$/;
const HEADER = /^\*\*\* (Add|Update|Delete) File:\s*(\S.*)$/;
const NO_NEWLINE = "\\ No newline at end of file";

export function writePatch(kind: FilePatch["kind"], path: string, body: string[]): string {
  return ["*** Begin Patch", `*** ${kind} File: ${path}`, ...body, "*** End Patch"].join("\n");
}

function refuse(cause: string): never {
  throw new Error(`Nothing was changed: ${cause}`);
}

/** Throws, with the cause, unless all of the patch can be read. */
export function parsePatch(text: string): FilePatch[] {
  const lines = linesOf(text.trim());
  if (!BEGIN.test(lines[0] ?? "")) refuse('a patch starts with the line "*** Begin Patch".');
  if (!END.test(lines.at(-1) ?? "")) refuse('the last line is not "*** End Patch", so the patch may be cut off.');
  const sections: { kind: string; path: string; body: string[] }[] = [];
  let body: string[] | undefined;
  for (const line of lines.slice(1)) {
    const [, kind, path] = HEADER.exec(line) ?? [];
    if (kind && path) {
      body = [];
      sections.push({ kind, path: path.trim(), body });
    } else if (END.test(line)) body = undefined;
    else if (body) body.push(line);
    else if (line.trim() && !BEGIN.test(line))
      refuse(`"${line}" is under no "*** Add File: ", "*** Update File: " or "*** Delete File: " line.`);
  }
  if (!sections.length) refuse("the patch names no file.");
  return sections.map(({ kind, path, body }) => {
    while (body.at(-1) === "") body.pop();
    return { ...operationOf(kind, path, body), path, body };
  });
}

function operationOf(kind: string, path: string, body: string[]): Operation {
  if (kind === "Update") return { kind, hunks: hunksOf(path, body) };
  if (kind === "Add") {
    const lines = body.filter((line) => line !== NO_NEWLINE && line !== "*** End of File");
    const stray = lines.find((line) => line && !line.startsWith("+"));
    if (stray) refuse(`each line of the new file ${path} must start with "+", and "${stray}" does not.`);
    const content = lines.map((line) => `${line.slice(1)}\n`).join("");
    return { kind, content: body.includes(NO_NEWLINE) ? content.slice(0, -1) : content };
  }
  if (body.length) refuse(`"*** Delete File: ${path}" takes no lines. "*** Update File: " removes part of a file.`);
  return { kind: "Delete" };
}

function hunksOf(path: string, body: string[]): Hunk[] {
  const hunks: Hunk[] = [];
  for (const line of body) {
    if (line.startsWith("*** Move to:")) {
      refuse(`"Move to" is not supported. Move ${path} with move_file, then patch it under its new name.`);
    }
    if (line === NO_NEWLINE || (!line && !hunks.at(-1)?.lines.length)) continue;
    let hunk = hunks.at(-1);
    if (!hunk || (line.startsWith("@@") && hunk.lines.length)) {
      hunk = { anchors: [], lines: [], atEnd: false };
      hunks.push(hunk);
    }
    const numbers = /^@@ -(\d+)(?:,\d+)? \+\d+(?:,\d+)? @@/.exec(line);
    if (numbers) hunk.line = Number(numbers[1]);
    else if (line.startsWith("@@")) hunk.anchors.push(...[line.slice(2).replace(/@@$/, "").trim()].filter(Boolean));
    else if (line.trimEnd() === "*** End of File") hunk.atEnd = true;
    // Models leave out the space before an empty line of context.
    else if (/^(?:[ +-]|$)/.test(line)) hunk.lines.push(line || " ");
    else refuse(`each line of a hunk must start with a space, "-" or "+", and "${line}" in ${path} does not.`);
  }
  if (!hunks.some(({ lines }) => lines.some(isChange))) refuse(`the update of ${path} has no "-" or "+" line.`);
  return hunks.filter(({ lines }) => lines.length);
}

const isChange = (line: string): boolean => !line.startsWith(" ");
const without = (sign: string, { lines }: Hunk): string[] =>
  lines.filter((line) => !line.startsWith(sign)).map((line) => line.slice(1));
const loosely = (line: string): string => line.trim().replace(/["‘’“”]/g, "'");

interface Placed {
  start: number;
  end: number;
  replacement: string[];
  /** Where the next place that fits as well would end, if nothing in the hunk chooses between them. */
  rivalEnd?: number;
  isLoose: boolean;
}

export type Patched = { text: string; isLoose: boolean } | { miss: string };

/** `text` has LF line ends. Hunks match whole lines, in order, and all of them or none are applied. */
export function applyHunksTo(text: string, hunks: Hunk[]): Patched {
  const lines = linesOf(text);
  const placed: Placed[] = [];
  for (const [index, hunk] of hunks.entries()) {
    const found = place(hunk, lines, placed.at(-1)?.end ?? 0);
    if (typeof found === "string") return { miss: `hunk ${index + 1} ${found}` };
    placed.push(found);
  }
  // A second place that lies beyond the next hunk is ruled out by their order.
  const unclear = placed.findIndex(
    ({ rivalEnd }, index) => rivalEnd && rivalEnd <= (placed[index + 1]?.start ?? Infinity),
  );
  if (unclear >= 0) return { miss: `hunk ${unclear + 1} ${AMBIGUOUS}` };
  const result = placed
    .flatMap(({ start, replacement }, index) => [...lines.slice(placed[index - 1]?.end ?? 0, start), ...replacement])
    .concat(lines.slice(placed.at(-1)?.end ?? 0));
  const ending = result.length && (!text || text.endsWith("\n")) ? "\n" : "";
  return { text: result.join("\n") + ending, isLoose: placed.some(({ isLoose }) => isLoose) };
}

const AMBIGUOUS = "fits several places. Add lines of context, or an @@ line that names its function.";

/** Where the hunk goes, from line `from` on, or why it goes nowhere. */
function place(hunk: Hunk, lines: string[], from: number): Placed | string {
  let anchored = -1;
  for (const anchor of hunk.anchors) {
    const at = findAnchor(anchor, lines, Math.max(from, anchored + 1));
    // Hunks in one function may each name it, though the first has passed its heading.
    if (at < 0 && findAnchor(anchor, lines.slice(0, from), 0) < 0) return `follows "@@ ${anchor}", which is not there.`;
    anchored = Math.max(anchored, at);
  }
  const [old, replacement] = [without("+", hunk), without("-", hunk)];
  if (!old.length) {
    const start = hunk.atEnd ? lines.length : anchored >= 0 ? anchored + 1 : (hunk.line ?? lines.length);
    if (start < from || start > lines.length) return `cannot go after line ${start}.`;
    return { start, end: start, replacement, isLoose: false };
  }
  const first = Math.max(from, anchored, hunk.atEnd ? lines.length - old.length : 0);
  const exact = startsOf(old, lines, first);
  const [start, rival] = hunk.line && exact.includes(hunk.line - 1) ? [hunk.line - 1] : exact;
  if (start !== undefined) {
    const rivalEnd = rival === undefined || anchored >= 0 ? undefined : rival + old.length;
    return { start, end: start + old.length, replacement, rivalEnd, isLoose: false };
  }
  const [near, another] = startsOf(old.map(loosely), lines.map(loosely), first);
  if (another !== undefined) return `is not there exactly, and apart from spaces and quotes it ${AMBIGUOUS}`;
  const adapted = near !== undefined && inFormOf(lines.slice(near, near + old.length), hunk);
  return adapted ? { start: near, end: near + old.length, replacement: adapted, isLoose: true } : missing(old, lines);
}

function findAnchor(anchor: string, lines: string[], from: number): number {
  const whole = lines.findIndex((line, index) => index >= from && line.trim() === anchor);
  // "def load" stands for "def load(path):", and not for "def load_all():".
  const holds = (line: string): boolean =>
    line.includes(anchor) && !/^\w\w/.test(line.slice(line.indexOf(anchor) + anchor.length - 1));
  return whole >= 0 ? whole : lines.findIndex((line, index) => index >= from && holds(line));
}

function startsOf(wanted: string[], lines: string[], from: number): number[] {
  const starts: number[] = [];
  for (let start = from; start + wanted.length <= lines.length; start++) {
    if (wanted.every((line, offset) => lines[start + offset] === line)) starts.push(start);
  }
  return starts;
}

/** The hunk's result with the indentation and quotes of `real`, whose context lines stay as they are. */
function inFormOf(real: string[], hunk: Hunk): string[] | undefined {
  // The line breaks around a block keep it from matching inside a line.
  const block = (lines: string[]): string => ["", ...lines, ""].join("\n");
  const trimmed = (lines: string[]): string => block(lines.map((line) => line.trimEnd()));
  const replaced = replaceIn(trimmed(real), trimmed(without("+", hunk)), block(without("-", hunk)), false);
  if ("miss" in replaced) return undefined;
  const adapted = replaced.text.split("\n").slice(1);
  let [read, written] = [0, 0];
  return hunk.lines.flatMap((line) => {
    const kept = line.startsWith("+") ? undefined : real[read++];
    if (line.startsWith("-")) return [];
    const added = adapted[written++];
    return kept ?? added ?? "";
  });
}

function missing(old: string[], lines: string[]): string {
  if (startsOf(old, lines, 0).length) {
    return "is in the file, but not where the patch puts it. Hunks go in the file's order, each after its @@ line.";
  }
  // A last line that no file holds makes sure of a miss, which comes with the nearest real lines.
  const replaced = replaceIn(lines.join("\n"), `${old.join("\n")}\n\0`, "", false);
  return "miss" in replaced ? replaced.miss.replace(/^old_string /, "") : "was not found.";
}
