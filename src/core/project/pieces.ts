/** Cuts a file into the pieces that are ranked and shown: definitions and methods, or paragraphs where there is no grammar. */
import type { LineRange } from "../log/events";
import { isTestFile } from "../paths/file-kinds";
import type { Parser } from "../ports/parser";
import { type Item, isCallable, type Outline, type Range, shortName } from "../syntax/item";
import { isCode } from "../syntax/languages";
import { outlineOf } from "../syntax/outline";
import { linesOf } from "../text/lines";
import { lineFinder } from "../text/positions";

export interface Piece extends LineRange {
  path: string;
  /** A `container` is a class up to its first member, or all of a type without methods. */
  kind: Item["kind"];
  /** Empty for a statement or a paragraph. */
  name: string;
  /** The name of the class that holds it. */
  owner: string;
  /** The first line of the comment above it, or `first`. */
  lead: number;
  docstring?: LineRange;
  /** It stands in a test file, or is marked as a test inside a source file, as in Rust. */
  isTest: boolean;
  /** The opening and closing lines of all that holds it. */
  frames: LineRange[];
}

export interface Source {
  lines: string[];
  /** In the file's order. */
  pieces: Piece[];
  outline?: Outline;
}

/** A longer function is cut into the functions inside it, if it has any. */
const MAX_FUNCTION_LINES = 150;
const TEST_ATTRIBUTE = /#\[(cfg\(test\)|(\w+::)?test\b)/;
const PARAGRAPH_LINES = { min: 8, max: 30 };
/** Parsing more would hold the thread for too long. */
export const MAX_PARSED_CHARACTERS = 400_000;

export const keyOf = ({ path, first }: Piece): string => `${path}:${first}`;
export const lengthOf = ({ first, last }: LineRange): number => last - first + 1;
export const textOf = (lines: string[], { first, last }: LineRange): string => lines.slice(first - 1, last).join("\n");

export function pieceAt({ pieces }: Source, line: number): Piece | undefined {
  return pieces.findLast(({ lead, last }) => lead <= line && line <= last);
}

export async function sourceOf(parser: Parser, path: string, text: string): Promise<Source> {
  const outline =
    isCode(path) && text.length <= MAX_PARSED_CHARACTERS ? await outlineOf(parser, path, text) : undefined;
  const lines = linesOf(text);
  return { lines, outline, pieces: outline ? definitionPieces(path, outline) : paragraphs(path, lines) };
}

function definitionPieces(path: string, outline: Outline): Piece[] {
  const lineIndexAt = lineFinder(outline.text);
  const lineAt = (offset: number): number => lineIndexAt(offset) + 1;
  const rangeOf = ({ start, end }: Range): LineRange => ({
    first: lineAt(start),
    last: lineAt(Math.max(start, end - 1)),
  });
  const isTest = ({ start, head, parent }: Item): boolean =>
    TEST_ATTRIBUTE.test(outline.text.slice(start, head)) || (parent ? isTest(parent) : isTestFile(path));
  const cut = (item: Item, holder: string, frames: LineRange[]): Piece[] => {
    const range = rangeOf(item);
    const name = shortName(item).replace(/!$/, "");
    // Go and C++ define a method outside its class, under a name such as `Cart.Save`.
    const owner = /(\w+)(?:\.prototype)?(?:\.|::)\w+$/.exec(item.name)?.[1] ?? holder;
    const kind = item.isPrototype ? "value" : item.kind;
    const docstring = item.doc && rangeOf(item.doc);
    const whole: Piece = {
      ...range,
      path,
      kind,
      name,
      owner,
      lead: lineAt(item.lead),
      docstring,
      frames,
      isTest: isTest(item),
    };
    const [firstMember, lastMember] = [item.members[0], item.members.at(-1)];
    const isDivisible =
      item.members.some((member) => isCallable(member) && !member.isPrototype) &&
      ((item.body && kind !== "function") || lengthOf(range) > MAX_FUNCTION_LINES);
    if (!isDivisible || !firstMember || !lastMember || lineAt(firstMember.lead) <= range.first) return [whole];

    const headEnd = lineAt(firstMember.lead) - 1;
    const heading = outline.text.slice(item.head, item.doc?.start ?? item.body?.start ?? item.head).trimEnd();
    const opening = { first: range.first, last: Math.min(headEnd, lineAt(item.head + heading.length)) };
    // Python's classes have no closing line.
    const closing = rangeOf(lastMember).last < range.last ? [{ first: range.last, last: range.last }] : [];
    const inner = [...frames, opening, ...closing];
    const members = item.members.flatMap((member, at) => {
      const next = item.members[at + 1];
      const gap = { first: rangeOf(member).last + 1, last: next ? lineAt(next.lead) - 1 : range.last - 1 };
      // A function's own statements are not among its members.
      const hasCode = !item.body && lengthOf(gap) > 1;
      const between: Piece[] = hasCode
        ? [{ ...whole, ...gap, lead: gap.first, docstring: undefined, frames: inner }]
        : [];
      return [...cut(member, name, inner), ...between];
    });
    return [{ ...whole, last: headEnd, frames: [...frames, ...closing] }, ...members];
  };
  return outline.items.flatMap((item) => cut(item, "", []));
}

/** Lines that are no definition. */
export function plainPiece(path: string, range: LineRange): Piece {
  return {
    ...range,
    path,
    kind: "other",
    name: "",
    owner: "",
    lead: range.first,
    frames: [],
    isTest: isTestFile(path),
  };
}

function paragraphs(path: string, lines: string[]): Piece[] {
  const pieces: Piece[] = [];
  let first = 1;
  for (let last = 1; last <= lines.length; last++) {
    const length = lengthOf({ first, last });
    const endsHere = length >= PARAGRAPH_LINES.min && !lines[last - 1]?.trim() && /^\S/.test(lines[last] ?? "");
    if (!endsHere && length < PARAGRAPH_LINES.max && last < lines.length) continue;
    pieces.push(plainPiece(path, { first, last }));
    first = last + 1;
  }
  return pieces;
}

/** The file's lines with comments and long strings blanked out, so that only names in the code remain. */
export function codeLinesOf({ lines, outline }: Source): string[] {
  if (!outline) return lines;
  const parts: string[] = [];
  let done = 0;
  for (const { start, end } of [...outline.comments, ...outline.strings].sort((a, b) => a.start - b.start)) {
    if (start < done) continue;
    // What stands in braces may be interpolated code.
    const blanked = outline.text.slice(start, end).replace(/(\{[^{}\n]*\})|[^\n{]+/g, " $1");
    parts.push(outline.text.slice(done, start), blanked);
    done = end;
  }
  return linesOf(parts.join("") + outline.text.slice(done));
}
