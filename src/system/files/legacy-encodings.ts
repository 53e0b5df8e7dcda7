/** Code pages. With their tables and the detector this is over a megabyte, so it loads only for a file that needs it. */
import { isAscii, isUtf8 } from "node:buffer";
import iconv from "iconv-lite";
import { chardet } from "jschardet";
import { type Hunk, hunksOfArrays, splitLines } from "../../core/text/hunks";
import type { Decoded } from "./encoding";

/** The detector's name for each encoding that it may choose, and VS Code's. */
const ENCODINGS: Record<string, string> = {
  cp932: "shiftjis",
  "euc-jp": "eucjp",
  gb18030: "gbk",
  big5: "cp950",
  cp949: "euckr",
  "koi8-r": "koi8r",
  ibm866: "cp866",
  ...Object.fromEntries([0, 1, 2, 3, 4, 5, 6, 7, 8].map((n) => [`windows-125${n}`, `windows125${n}`])),
};

/** An encoding whose confidence is at least this share of the best one's could be the right one too. */
const RIVAL_SHARE = 0.75;

export function decodeLegacy(bytes: Buffer, preferred: string | undefined): Decoded | undefined {
  const chosen =
    preferred && iconv.encodingExists(preferred) && reads(bytes, preferred)
      ? { encoding: preferred, rivals: [] }
      : detect(bytes);
  if (!chosen) return undefined;
  const { encoding, rivals } = chosen;
  const text = iconv.decode(bytes, encoding);
  return {
    text,
    encoding,
    encode(next) {
      const known = new Set(text);
      for (const character of new Set(next)) if (!known.has(character)) checkCharacter(character, encoding, rivals);
      return iconv.encode(text, encoding).equals(bytes)
        ? iconv.encode(next, encoding)
        : splice(bytes, text, next, encoding);
    },
  };
}

function reads(bytes: Buffer, encoding: string): boolean {
  return !iconv.decode(bytes, encoding).includes("\ufffd");
}

const isInUtf8 = (line: string): boolean => isUtf8(Buffer.from(line, "latin1"));

function detect(bytes: Buffer): { encoding: string; rivals: string[] } | undefined {
  // Given a whole source file, the detector judges by its ASCII and misses a Japanese or Russian comment.
  const lines = bytes
    .toString("latin1")
    .split("\n")
    .filter((line) => /\P{ASCII}/u.test(line));
  // The detector rules Shift_JIS out where few kinds of first byte occur, which is so for all text in kana.
  if (reads(bytes, "shiftjis") && /[ぁ-ヿ]{3}/.test(iconv.decode(bytes, "shiftjis")) && !lines.some(isInUtf8))
    return { encoding: "shiftjis", rivals: [] };
  const options = { includeEncodings: Object.keys(ENCODINGS), ignoreThreshold: true };
  const [best, ...others] = chardet
    .detectAll(Buffer.from(lines.join("\n"), "latin1"), options)
    .map(({ encoding, confidence }) => ({ encoding: ENCODINGS[encoding?.toLowerCase() ?? ""] ?? "", confidence }))
    .filter(({ encoding }) => encoding && reads(bytes, encoding));
  const rivals = others.filter(({ confidence }) => confidence >= (best?.confidence ?? 0) * RIVAL_SHARE);
  // The detector rules out UTF-8 for one stray byte, but writing a code page into such a file would damage it.
  const mayBeUtf8 = lines.filter(isInUtf8).length * 2 >= lines.length;
  const names = [...rivals.map(({ encoding }) => encoding), ...(mayBeUtf8 ? ["utf8"] : [])];
  return best && { encoding: best.encoding, rivals: names };
}

/** A character that is new to the file must fit its encoding, and have the same bytes in every encoding that it might be. */
function checkCharacter(character: string, encoding: string, rivals: string[]): void {
  if (isAscii(Buffer.from(character))) return;
  const bytes = iconv.encode(character, encoding);
  if (iconv.decode(bytes, encoding) !== character) {
    throw new Error(
      `The file's encoding, ${encoding}, cannot hold "${character}". Use an escape or another character.`,
    );
  }
  const rival = rivals.find((other) => iconv.decode(bytes, other) !== character);
  if (rival)
    throw new Error(
      `The file could be ${encoding} or ${rival}, so writing "${character}" could damage it. Keep to ASCII, or ask the user to set files.encoding.`,
    );
}

/** For CP932's duplicate codes and the like, which change on a round trip: every kept character keeps its own bytes. */
function splice(bytes: Buffer, text: string, next: string, encoding: string): Buffer {
  const sources = splitLines(bytes.toString("latin1"));
  const encoded = (characters: string[]): string => iconv.encode(characters.join(""), encoding).toString("latin1");
  const spliced = replace(sources, hunksOfArrays(splitLines(text), splitLines(next)), ({ start, removed, added }) => {
    const characters = [...removed.join("")];
    const own = bytesOfEach(characters, sources.slice(start, start + removed.length).join(""), encoding);
    return replace(own, hunksOfArrays(characters, [...added.join("")]), (hunk) => encoded(hunk.added));
  });
  return Buffer.from(spliced, "latin1");
}

function replace(parts: string[], hunks: Hunk[], replacementOf: (hunk: Hunk) => string): string {
  let [result, at] = ["", 0];
  for (const hunk of hunks) {
    result += parts.slice(at, hunk.start).join("") + replacementOf(hunk);
    at = hunk.start + hunk.removed.length;
  }
  return result + parts.slice(at).join("");
}

function bytesOfEach(characters: string[], source: string, encoding: string): string[] {
  let at = 0;
  return characters.map((character) => {
    const own = [1, 2, 3, 4]
      .map((size) => source.slice(at, at + size))
      .find((part) => iconv.decode(Buffer.from(part, "latin1"), encoding) === character);
    if (own === undefined)
      throw new Error(`The file's bytes cannot be told apart as ${encoding}, so an edit could damage them.`);
    at += own.length;
    return own;
  });
}
