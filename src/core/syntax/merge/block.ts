/** Parses a code block, which may be a part that is no valid file by itself, such as one method. */
import { definitionsOf, type Item, type Outline } from "../item";
import type { Frame, Language } from "../languages";
import type { ReadOutline } from "../outline";

export interface Block extends Outline {
  /** It parsed only inside a frame, so its items are not from a file's top level. */
  isFramed: boolean;
}

/** `...` for omitted code, alone on its line or in a pair of braces. */
const DOTS = /(?<=^[ \t]*)(?:\.\.\.|…),?(?=[ \t]*$)|(?<=\{ ?)(?:\.\.\.|…)(?= ?\})/gm;

/** The reading with the fewest errors. Undefined for a block that is too large to parse. */
export function parseBlock(code: string, language: Language, read: ReadOutline): Block | undefined {
  // In Python the dots are a statement.
  const parsed = language.name === "python" ? code : code.replace(DOTS, (dots) => " ".repeat(dots.length));
  let best: Block | undefined;
  for (const frame of language.frames) {
    if (!suits(frame, code, language)) continue;
    const outline = read(frame.before + parsed + frame.after);
    if (!outline) return undefined;
    const items = itemsIn(outline, frame, code.length);
    const reading = { ...outline, items, text: frame.before + code + frame.after, isFramed: frame.before !== "" };
    if (!best || reading.errors < best.errors) best = reading;
    if (!best.errors) break;
  }
  return best;
}

/** Without its opening tag, PHP is all text and never has an error. */
const suits = ({ before }: Frame, code: string, { name }: Language): boolean =>
  name !== "php" || code.includes("<?") === (before === "");

function itemsIn(outline: Outline, { before, holdsMembers }: Frame, length: number): Item[] {
  const frame = holdsMembers ? definitionsOf(outline)[0] : undefined;
  const items = [...(frame?.members ?? []), ...outline.items];
  const own = items.filter(({ start }) => start >= before.length && start < before.length + length);
  for (const item of own) item.parent = undefined;
  return own;
}
