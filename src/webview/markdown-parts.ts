/** The Markdown parser can take the square of a text's length, so a long text is read in parts. */

/** A part ends at the first block that starts after this many characters. */
const PART = 4000;
/** A block that goes on for this long is ended at a line. */
const LONGEST_BLOCK = 16_000;
const FENCE = /^\s*(`{3,}|~{3,})(.*)/;

export interface Part {
  text: string;
  /** It has a line too long to parse in good time, and is shown as it is. */
  isPlain: boolean;
}

/** The parts' texts add up to `text`. No part ends inside a code block. */
export function partsOf(text: string): Part[] {
  const parts: Part[] = [];
  let [start, isPlain, followsBlank] = [0, false, false];
  let fence: string | undefined;
  for (let at = 0; at < text.length; ) {
    const end = text.indexOf("\n", at) + 1 || text.length;
    const line = text.slice(at, end);
    const isTooLong = !fence && line.length > LONGEST_BLOCK;
    const startsBlock = followsBlank && /^\S/.test(line);
    if (!fence && at > start && (isPlain || isTooLong || at - start > (startsBlock ? PART : LONGEST_BLOCK))) {
      parts.push({ text: text.slice(start, at), isPlain });
      start = at;
    }
    isPlain = isTooLong;
    const [, marks, rest = ""] = (!isTooLong && FENCE.exec(line)) || [];
    if (marks && !fence && !rest.includes("`")) fence = marks;
    else if (fence && marks?.startsWith(fence) && !rest.trim()) fence = undefined;
    followsBlank = !line.trim();
    at = end;
  }
  return [...parts, { text: text.slice(start), isPlain }];
}
