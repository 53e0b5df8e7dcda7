/** Code pages. With their tables and the detector this is over a megabyte, so it loads only for a file that needs it. */
import { isAscii } from "node:buffer";
import iconv from "iconv-lite";
import { chardet } from "jschardet";
import { type Hunk, hunksOfArrays, splitLines } from "../../core/text/hunks";
import type { Decoded } from "./encoding";

/** The share of a text's non-ASCII characters that stand as they would in real writing. */
type Fit = (text: string, encoding: string) => number;

const PUNCTUATION = /[\u00a0€£¥©®™°±×÷µ§·•…–—‘’‚“”„«»¡¿№²³½ºª،؛؟]/g;
const ODD_CASE = /\p{Ll}(?![A-Z])\p{Lu}|(?:(?![A-Z])\p{Lu}){3}\p{Ll}/u;
const foreignIn = (text: string): string[] => text.match(/\P{ASCII}/gu) ?? [];

/** `everyday` matches the bytes, in hex, of punctuation, kana and the first-level characters of the national standard. */
function ideographic(everyday: RegExp): Fit {
  return (text, encoding) => {
    // So few half-width kana, and nothing else, are more likely two ideographs of another encoding.
    if (/^[｡-ﾟ]{1,4}$/.test(foreignIn(text).join(""))) return 0;
    // An accented letter inside a Latin word reads as a lone ideograph, and a symbol as a lone half-width kana.
    const natural = text.replace(
      /(?<=[A-Za-z])\p{Lo}(?!\P{ASCII})|(?<!\P{ASCII})(?:\p{Lo}(?=[a-z])|[｡-ﾟ](?![｡-ﾟ]))/gu,
      "",
    );
    const common = foreignIn(natural).filter((each) => everyday.test(iconv.encode(each, encoding).toString("hex")));
    return common.length / foreignIn(text).length;
  };
}

/** Each of `languages` matches a word of one language, in lower case. A text keeps to one of them. */
function alphabetic(...languages: RegExp[]): Fit {
  return (text) => {
    const unpunctuated = text.replace(PUNCTUATION, (mark, at) => {
      const isInWord = /^\p{L}.\p{L}$/u.test(text.slice(at - 1, at + 2)) && !/[\u00a0’–—…]/.test(mark);
      return isInWord ? mark : " ";
    });
    const words = unpunctuated.match(/[A-Za-z\P{ASCII}]+/gu) ?? [];
    const odd = (language: RegExp): string[] =>
      words.filter((word) => !language.test(word.toLowerCase()) || ODD_CASE.test(word));
    return (
      1 - Math.min(...languages.map((language) => foreignIn(odd(language).join("")).length)) / foreignIn(text).length
    );
  };
}

const latin = (...accents: string[]): Fit =>
  alphabetic(...accents.map((own) => new RegExp(`^(?!.*[${own}]{4})(?![${own}]{2,}$)[a-z${own}]+$`)));
const CYRILLIC = alphabetic(/^(?![ьы])[а-яё]+$/, /^(?!ь)[а-щьюяєіїґ]+$/, /^[а-ик-шђјљњћџѓќѕ]+$/);

/** VS Code's name, the detector's name, and what real text in it is like. Commonest first. */
const CANDIDATES: [string, string, Fit][] = [
  [
    "windows1252",
    "windows-1252",
    latin("àâæçéèêëîïôœùûüÿ", "äöüßé", "áéíóúüñ", "áàâãçéêíóôõú", "àèéìòù", "åäöæøé", "áðéíóúýþæö"),
  ],
  ["shiftjis", "cp932", ideographic(/^(8[1-37-9a-f]..|9[0-8]..|f[ab]..|e[de]..|a[6-f]|[b-d].)$/)],
  ["windows1251", "windows-1251", CYRILLIC],
  ["eucjp", "euc-jp", ideographic(/^(a[1-5d]|[bc].|8e)..$/)],
  ["gbk", "gb18030", ideographic(/^(a[1-3]|[bc].|d[0-7])[a-f].$/)],
  [
    "windows1250",
    "windows-1250",
    latin("ąćęłńóśźż", "áčďéěíňóřšťúůýž", "áäčďéíĺľňóôŕšťúýž", "áéíóöőúüű", "ăâîşţ", "čćđšž"),
  ],
  ["euckr", "cp949", ideographic(/^(a[13]|b.|c[0-8])[a-f].$/)],
  ["cp950", "big5", ideographic(/^(a[14-9a-f]|b.|c[0-6])..$/)],
  ["windows1254", "windows-1254", latin("âçğıîöşûü\u0307")],
  ["windows1257", "windows-1257", latin("ąčęėįšųūž", "āčēģīķļņšūž", "äöõüšž")],
  ["windows1258", "windows-1258", latin("àáâăèéêíóôơùúưđ\u0300\u0301\u0303\u0309\u0323")],
  ["windows1253", "windows-1253", alphabetic(/^(?!.*ς.)[ά-ώΐ]+$/)],
  ["windows1255", "windows-1255", alphabetic(/^(?!.*[ךםןףץ].)(?:[\u05d0-\u05f4]\p{M}{0,2})+$/u)],
  ["windows1256", "windows-1256", alphabetic(/^[\u0621-\u06d2]+$/)],
  ["koi8r", "koi8-r", CYRILLIC],
  ["cp866", "cp866", CYRILLIC],
];

/** How far a guess must lead every rival that reads the file differently. */
const CLEAR_LEAD = 1.3;
/** A reading that fits this much worse than the best is not considered. */
const FIT_MARGIN = 0.15;
/** With fewer non-ASCII bytes than this, the detector's confidence means nothing. */
const FEWEST_TELLING_BYTES = 6;
const IDEOGRAPH_NOISE = 0.07;
const SAMPLE_BYTES = 4000;

export function decodeLegacy(bytes: Buffer, preferred: string | undefined): Decoded | undefined {
  const chosen =
    preferred && iconv.encodingExists(preferred) && reads(bytes, preferred)
      ? { encoding: preferred, rivals: [] }
      : guess(bytes);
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

function guess(bytes: Buffer): { encoding: string; rivals: string[] } | undefined {
  // ASCII lines say nothing about the encoding, and drown out the lines that do.
  const telling = bytes
    .toString("latin1")
    .split("\n")
    .filter((line) => /\P{ASCII}/u.test(line));
  const sample = Buffer.from(
    telling
      .join("\n")
      .replace(/([\t -~]{40})[\t -~]+([\t -~]{40})/g, "$1$2")
      .slice(0, SAMPLE_BYTES),
    "latin1",
  );
  const possible = CANDIDATES.filter(([encoding]) => reads(bytes, encoding)).map(([encoding, name, fitOf]) => ({
    encoding,
    name,
    fit: fitOf(iconv.decode(sample, encoding), encoding) || 0,
  }));
  const bestFit = Math.max(...possible.map(({ fit }) => fit));
  const isTelling = foreignIn(sample.toString("latin1")).length >= FEWEST_TELLING_BYTES;
  const ranked = possible
    .filter(({ fit }) => fit >= bestFit - FIT_MARGIN)
    .map(({ encoding, name }) => ({ encoding, confidence: isTelling ? confidenceIn(sample, name) : 1 }))
    .sort((a, b) => b.confidence - a.confidence);
  const [best, ...others] = ranked;
  if (!best) return undefined;
  const rivals = others.filter(({ confidence }) => confidence * CLEAR_LEAD >= best.confidence);
  return { encoding: best.encoding, rivals: rivals.map(({ encoding }) => encoding) };
}

function confidenceIn(sample: Buffer, name: string): number {
  const [found] = chardet.detectAll(sample, {
    includeEncodings: [name],
    noMatchEncoding: name,
    emptyInputEncoding: name,
    ignoreThreshold: true,
  });
  const confidence = (found?.confidence ?? 0) * (name === "windows-1252" ? 1.25 : 1);
  // Kanji without kana score no better as Japanese than as Chinese, so a lead among such low scores is noise.
  return /^(euc-jp|gb18030)$/.test(name) ? Math.max(confidence, IDEOGRAPH_NOISE) : confidence;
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
