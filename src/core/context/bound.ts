/** The one place where text is cut for the model. Every cut says what is missing and how to get it. */
import type { Output } from "../ports/action";
import type { Outputs } from "../ports/shell";
import { sliceText } from "../util";
import { costOf, estimateTokens } from "./tokens";

export interface Room {
  tokens: number;
  characters: number;
  /** More tokens, for text that then needs no cut. What is cut anyway saves no request by being longer. */
  ifWhole?: number;
}

export interface Observation {
  text: string;
  savedAs?: string;
}

const MARKER_TOKENS = 45;

export function bound(output: Output, room: Room, outputs: Outputs): Observation {
  if (output.parts) return boundParts(output, output.parts, room, outputs);
  const reserved = MARKER_TOKENS + estimateTokens(output.footer ?? "");
  const larger = { ...room, tokens: (room.ifWhole ?? 0) - reserved };
  const fitsLarger = larger.tokens > 0 && fitting(output.text, larger, "start") === output.text.length;
  const tokens = fitsLarger ? larger.tokens : Math.max(20, room.tokens - reserved);
  const cut = output.page
    ? cutPage(output, output.page, { ...room, tokens }, outputs)
    : cutMiddle(output, { ...room, tokens }, outputs);
  const text = [cut.text.trim() ? cut.text : "", output.footer].filter(Boolean).join("\n");
  return { ...cut, text: text.toWellFormed() || "(no output)" };
}

/** Equal shares, with what a short part does not need going to the longer ones. */
function boundParts({ text: lead, footer = "" }: Output, parts: Output[], room: Room, outputs: Outputs): Observation {
  const sized = parts.map((part) => ({ part, tokens: estimateTokens(part.text), text: "" }));
  let left = (room.ifWhole ?? room.tokens) - estimateTokens(lead + footer);
  for (const [index, each] of sized.toSorted((a, b) => a.tokens - b.tokens).entries()) {
    const ifWhole = left / (parts.length - index);
    const share = { tokens: Math.min(ifWhole, room.tokens), ifWhole, characters: room.characters / parts.length };
    each.text = bound(each.part, share, outputs).text;
    left -= estimateTokens(each.text) + 2;
  }
  return { text: lead + [...sized.map(({ text }) => text), footer].filter(Boolean).join("\n\n") };
}

/** How many characters, from the start or the end, fit. */
function fitting(text: string, room: Room, from: "start" | "end"): number {
  const most = Math.min(text.length, Math.floor(room.characters));
  let tokens = 0;
  for (let count = 0; count < most; count++) {
    tokens += costOf(text.charCodeAt(from === "start" ? count : text.length - 1 - count));
    if (tokens > room.tokens) return count;
  }
  return most;
}

/** Whole lines where it can. */
export function headOf(text: string, room: Room): string {
  const count = fitting(text, room, "start");
  if (count === text.length) return text;
  const lineEnd = text.lastIndexOf("\n", count);
  return sliceText(text, 0, lineEnd > 0 ? lineEnd : count);
}

function tailOf(text: string, room: Room): string {
  const start = text.length - fitting(text, room, "end");
  if (start === 0) return text;
  const lineEnd = text.indexOf("\n", start - 1);
  return sliceText(text, lineEnd >= 0 && lineEnd < text.length - 1 ? lineEnd + 1 : start);
}

/** A final newline ends the last line; it does not start another. */
const withoutFinalNewline = (text: string): string => (text.endsWith("\n") ? text.slice(0, -1) : text);

function countLines(text: string): number {
  let count = 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

function howToGet(savedAs: string | undefined, offset: number): string {
  return savedAs ? `read_output id="${savedAs}" offset=${offset} shows them` : "they could not be saved";
}

function cutMiddle(output: Output, room: Room, outputs: Outputs): Observation {
  const { gap } = output;
  if (!gap && fitting(output.text, room, "start") === output.text.length) return { text: output.text };
  const text = withoutFinalNewline(output.text);
  const half = { tokens: room.tokens / 2, characters: room.characters / 2 };
  const head = headOf(text, half);
  const tail = tailOf(gap ? withoutFinalNewline(gap.tail) : text.slice(head.length), half);
  const savedAs = output.savedAs ?? outputs.save(output.text);
  const total = countLines(text) + (gap ? gap.skipped + countLines(withoutFinalNewline(gap.tail)) : 0);
  const shown = countLines(head);
  const omitted = total - shown - countLines(tail);
  const endsWholeLine = head.length === text.length || text[head.length] === "\n";
  const marker =
    omitted > 0 && endsWholeLine
      ? `[${omitted} of ${total} lines omitted; ${howToGet(savedAs, shown + 1)}]`
      : `[Characters omitted from very long lines; ${howToGet(savedAs, shown)}]`;
  return { text: `${head}\n${marker}\n${tail}`, savedAs };
}

function cutPage(output: Output, page: { first: number; total: number }, room: Room, outputs: Outputs): Observation {
  const head = headOf(output.text, room);
  const last = page.first + countLines(head) - 1;
  const isCut = head.length < output.text.length;
  const savedAs = isCut ? outputs.save(output.text) : undefined;
  const lines = [output.frame?.(head) ?? head];
  if (isCut && output.text[head.length] !== "\n") {
    // Paging goes by lines, so the rest of this one is saved by itself: its start would only be cut here again.
    const [rest = ""] = output.text.slice(head.length).split("\n", 1);
    lines.push(`[${rest.length} more characters of line ${last} omitted; ${howToGet(outputs.save(rest), 1)}]`);
  }
  if (last < page.total)
    lines.push(`[Lines ${page.first}-${last} of ${page.total}. Continue with offset=${last + 1}.]`);
  return { text: lines.join("\n"), savedAs };
}
