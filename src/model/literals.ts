/** Reads values as Python writes them, and as Gemma does: bare keys, and strings between two special tokens. */
import type { Cursor } from "./cursor";

/** Deeper nesting is no call, and would overflow the stack. */
const DEEPEST = 64;
const WORDS = new Map<string, unknown>([
  ["true", true],
  ["false", false],
  ["none", null],
  ["null", null],
]);
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", a: "\x07", b: "\b", f: "\f", v: "\v", "\n": "" };

/** Undefined for anything but a literal: an expression is never evaluated. */
function readValue(cursor: Cursor, depth: number): unknown {
  if (depth > DEEPEST) return undefined;
  if (cursor.next(/\{/)) return readPairs(cursor, /\}/, depth + 1);
  const bracket = cursor.next(/[[(]/)?.[0];
  if (bracket) return readItems(cursor, bracket === "[" ? /\]/ : /\)/, () => readValue(cursor, depth + 1));
  const word = cursor.next(/-?\d+(?:\.\d*)?(?:[eE][+-]?\d+)?|(?:[Tt]rue|[Ff]alse|None|null)\b/)?.[0];
  if (!word) return readString(cursor);
  return WORDS.has(word.toLowerCase()) ? WORDS.get(word.toLowerCase()) : Number(word);
}

/** `key: value` or `key=value` pairs, up to and including `close`. */
export function readPairs(cursor: Cursor, close: RegExp, depth = 0): Record<string, unknown> | undefined {
  const pairs = readItems(cursor, close, (): [string, unknown] | undefined => {
    const key = cursor.next(/[\w$-]+/)?.[0] ?? readString(cursor);
    if (key === undefined || !cursor.next(/[:=]/)) return undefined;
    const value = readValue(cursor, depth);
    return value === undefined ? undefined : [key, value];
  });
  return pairs && Object.fromEntries(pairs);
}

function readItems<Item>(cursor: Cursor, close: RegExp, readItem: () => Item | undefined): Item[] | undefined {
  const items: Item[] = [];
  while (!cursor.next(close)) {
    const item = readItem();
    if (item === undefined) return undefined;
    items.push(item);
    if (!cursor.next(/,/)) return cursor.next(close) && items;
  }
  return items;
}

function readString(cursor: Cursor): string | undefined {
  if (cursor.next(/<\|"\|>/)) return cursor.until(/<\|"\|>/);
  if (cursor.next(/<escape>/)) return cursor.until(/<escape>/);
  const [, raw, quote] = cursor.next(/(r?)("""|'''|"|')/) ?? [];
  if (!quote) return undefined;
  const { text, at: start } = cursor;
  while (!cursor.isAtEnd && !text.startsWith(quote, cursor.at)) cursor.at += text[cursor.at] === "\\" ? 2 : 1;
  if (cursor.isAtEnd) return undefined;
  const written = text.slice(start, cursor.at);
  cursor.at += quote.length;
  return raw ? written : unescaped(written);
}

/** As in Python, an unknown escape such as `\d` keeps its backslash. */
function unescaped(text: string): string {
  const sequence =
    /\\(?:(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|([0-7]{1,3})|([\\'"ntrabfv\n]))/g;
  return text.replace(sequence, (_, hex?: string, octal?: string, letter = "") => {
    if (hex) return String.fromCodePoint(Number.parseInt(hex.slice(1), 16));
    return octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPES[letter] ?? letter);
  });
}
