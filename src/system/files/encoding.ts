/** Bytes to text and back, so that an edit changes the bytes that it names and no others. */
import { isAscii, isUtf8 } from "node:buffer";

export interface Decoded {
  text: string;
  /** VS Code's name for it. */
  encoding: string;
  /** The file's bytes if it held `text` instead. Throws, with the reason, where that would do damage. */
  encode(text: string): Buffer;
}

const UTF8_BOM = Buffer.from([0xef, 0xbb, 0xbf]);

/** `preferred` is the user's choice for this file. Undefined for a binary file. */
export async function decode(data: Uint8Array, preferred = "utf8"): Promise<Decoded | undefined> {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  const order = utf16Order(bytes);
  if (order) return utf16(bytes, order);
  if (bytes.includes(0) && bytes.length % 2 === 0 && (preferred === "utf16le" || preferred === "utf16be"))
    return utf16(bytes, preferred);
  if (bytes.subarray(0, 8000).includes(0)) return undefined;
  const wantsLegacy = !preferred.startsWith("utf");
  // Text in a code page is hardly ever valid UTF-8, while most code pages accept any bytes and would garble it.
  if (isUtf8(bytes) && !(wantsLegacy && isAscii(bytes))) return utf8(bytes);
  if (bytes.subarray(0, 3).equals(UTF8_BOM)) return damaged(bytes.toString(), "UTF-8");
  const { decodeLegacy } = await import("./legacy-encodings");
  return (
    decodeLegacy(bytes, wantsLegacy ? preferred : undefined) ??
    damaged(bytes.toString(), "any encoding that MyAgent knows")
  );
}

/** For a file that does not exist yet. */
export async function encodeNew(text: string, preferred: string): Promise<Buffer> {
  const marks: Record<string, number[]> = { utf8bom: [...UTF8_BOM], utf16le: [0xff, 0xfe], utf16be: [0xfe, 0xff] };
  const empty = await decode(Buffer.from(marks[preferred] ?? []), preferred);
  return empty?.encode(text) ?? Buffer.from(text);
}

function utf8(bytes: Buffer): Decoded {
  const bom = bytes.subarray(0, bytes.subarray(0, 3).equals(UTF8_BOM) ? 3 : 0);
  return {
    text: bytes.toString("utf8", bom.length),
    encoding: bom.length ? "utf8bom" : "utf8",
    encode(text) {
      if (!text.isWellFormed())
        throw new Error("The new text holds half of a surrogate pair, which UTF-8 cannot store.");
      return Buffer.concat([bom, Buffer.from(text)]);
    },
  };
}

function utf16Order(bytes: Buffer): "utf16le" | "utf16be" | undefined {
  if (bytes.length < 2 || bytes.length % 2) return undefined;
  const mark = bytes.readUInt16BE(0);
  if (mark === 0xfffe && !(bytes[2] === 0 && bytes[3] === 0)) return "utf16le";
  return mark === 0xfeff ? "utf16be" : undefined;
}

function utf16(bytes: Buffer, encoding: "utf16le" | "utf16be"): Decoded {
  const ordered = (buffer: Buffer): Buffer => (encoding === "utf16be" ? Buffer.from(buffer).swap16() : buffer);
  const whole = ordered(bytes).toString("utf16le");
  const bom = whole.startsWith("\ufeff") ? "\ufeff" : "";
  return { text: whole.slice(bom.length), encoding, encode: (text) => ordered(Buffer.from(bom + text, "utf16le")) };
}

function damaged(text: string, encoding: string): Decoded {
  return {
    text,
    encoding: "utf8",
    encode() {
      throw new Error(
        `The file holds bytes that are not valid in ${encoding}, and an edit would destroy them. Set files.encoding, or repair the file.`,
      );
    },
  };
}
