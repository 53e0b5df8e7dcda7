/** A command's output as text. A program writes in whatever encoding it likes, and is read as a file would be. */
import { isUtf8 } from "node:buffer";
import type { Readable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { decode } from "../files/encoding";

/** Until so much of it has been seen, the encoding is judged anew, from all of it. */
const SAMPLE_BYTES = 4096;
/** A few words say little, so the lines that follow at once are waited for. */
const GATHER_MS = 50;
const LONGEST_HELD = 64 * 1024;

export async function readText(stream: Readable, onText: (text: string) => void): Promise<void> {
  let held: Buffer = Buffer.alloc(0);
  let sample = "";
  let encoding: string | undefined;
  /** Only the lines that are not UTF-8: a build tool's own lines may stand among its compiler's. */
  const decodeLines = async (bytes: Buffer): Promise<string> => {
    if (isUtf8(bytes) || bytes.includes(0)) return bytes.toString();
    const lines = bytes.toString("latin1").split("\n");
    const isLegacy = lines.map((line) => !isUtf8(Buffer.from(line, "latin1")));
    const own = lines.filter((_, index) => isLegacy[index]);
    const isSettled = sample.length >= SAMPLE_BYTES;
    const judged = (isSettled ? "" : sample) + own.join("\n");
    const decoded = await decode(Buffer.from(judged, "latin1"), isSettled ? encoding : undefined);
    encoding = decoded?.encoding;
    if (!isSettled) sample = `${judged}\n`;
    const texts = decoded?.text.split("\n").slice(-own.length).reverse() ?? [];
    return lines
      .map((line, index) => (isLegacy[index] && texts.pop()) || Buffer.from(line, "latin1").toString())
      .join("\n");
  };
  for await (const chunk of stream) {
    let bytes: Buffer = held.length ? Buffer.concat([held, chunk]) : chunk;
    // The last character may be cut in two.
    let end = [0, 1, 2, 3]
      .map((cut) => bytes.length - cut)
      .find((length) => length >= 0 && isUtf8(bytes.subarray(0, length)));
    if (end === undefined) {
      if (sample.length < SAMPLE_BYTES && !bytes.includes(0))
        bytes = Buffer.concat([bytes, (await delay(GATHER_MS).then(() => stream.read())) ?? Buffer.alloc(0)]);
      end = bytes.lastIndexOf(10) + 1 || (bytes.length > LONGEST_HELD ? bytes.length : 0);
    }
    held = bytes.subarray(end);
    if (end) onText(await decodeLines(bytes.subarray(0, end)));
  }
  if (held.length) onText(await decodeLines(held));
}
