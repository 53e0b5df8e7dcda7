/** Recovers calls and reasoning that a server left in the text, at no extra request. */
import type { Call } from "../core/log/events";
import type { Completion } from "../core/ports/model";
import { leadingFence } from "../core/text/fences";
import { ANSWER_CLOSE, ANSWER_OPEN, splitReasoning } from "../core/text/reasoning";
import { isKnownName } from "../core/tools/aliases";
import type { Format } from "./call-bodies";
import { BARE_FORMATS, FORMATS } from "./call-formats";
import { anyOf, Cursor } from "./cursor";

/** A stretch of the text that is calls, with their wrappers. */
interface Block {
  start: number;
  end: number;
  calls: Call[];
}

const ROWS = Object.values(FORMATS);
const CANDIDATE = anyOf(...ROWS.map(({ open }) => open), /`+|~+/);
const CODE_SPAN = /(`{2,})(?!`)[^\n]*?\1|`[^`\n]+`/;
const LONGEST_WRAPPER = 64;
const LONGEST_MARGIN = 40;

export function recoverFromText(completion: Completion, offered: readonly string[]): Completion {
  const split = splitReasoning(completion.text.trimStart(), (text, at) =>
    callBlocksIn(text, offered).some(({ start, end }) => start < at && at < end),
  );
  const reasoning = completion.reasoning + split.reasoning;
  // gpt-oss leaks channel tokens into the name, too.
  const native = completion.calls.map((call) => ({
    ...call,
    name: call.name.replace(/^functions\.|<\|.*$/g, "").trim(),
  }));
  const { text, calls } = native.length ? { text: split.text, calls: native } : callsInText(split.text, offered);
  const answer = text.trim().replace(ANSWER_OPEN, "").replace(ANSWER_CLOSE, "").trim();
  const recovered = { ...completion, text: answer, calls, reasoning };
  // Reasoning that was cut off only happens to end where it does.
  return answer || calls.length || completion.hitLimit
    ? recovered
    : { ...recovered, ...callsEnding(reasoning, offered) };
}

function callsInText(text: string, offered: readonly string[]): { text: string; calls: Call[] } {
  for (const format of BARE_FORMATS) {
    const cursor = new Cursor(text.trim());
    const calls = read(cursor, format, offered);
    if (calls && cursor.isAtEnd) return { text: "", calls };
  }
  const blocks = callBlocksIn(text, offered);
  const kept = blocks.map(({ start }, index) => text.slice(blocks[index - 1]?.end ?? 0, start));
  const rest = kept.join("") + text.slice(blocks.at(-1)?.end ?? 0);
  // With no tools sent there are no names to go by, so only a reply that is nothing else counts as calls.
  if (!offered.length && rest.trim()) return { text, calls: [] };
  return { text: rest, calls: blocks.flatMap(({ calls }) => calls) };
}

/** A model may act without closing its reasoning. A call that it went on to think about was only considered. */
function callsEnding(reasoning: string, offered: readonly string[]): { reasoning: string; calls: Call[] } {
  const blocks = callBlocksIn(reasoning, offered);
  const first = 1 + blocks.findLastIndex(({ end }, index) => reasoning.slice(end, blocks[index + 1]?.start).trim());
  const last = blocks.slice(first);
  return {
    reasoning: last[0] ? reasoning.slice(0, last[0].start).trimEnd() : reasoning,
    calls: last.flatMap(({ calls }) => calls),
  };
}

/**
 * The search goes on from the furthest point that any format reached. So no text is read over and over, and what
 * stands inside an argument, even of a call that is cut off or unknown, is never taken for a call.
 */
function callBlocksIn(text: string, offered: readonly string[]): Block[] {
  const blocks: Block[] = [];
  const search = new Cursor(text);
  for (let match = search.find(CANDIDATE); match; match = search.find(CANDIDATE)) {
    const start = match.index;
    search.at = Math.max(search.at, start + 1, endOfQuotation(text, start));
    if (/^[`~]+$/.test(match[0])) continue;
    for (const format of ROWS) {
      const cursor = new Cursor(text, start);
      const calls = read(cursor, format, offered);
      if (calls) {
        const block = withWrappers(text, { start, end: cursor.at, calls }, format, blocks.at(-1)?.end ?? 0);
        blocks.push(block);
        search.at = block.end;
        break;
      }
      search.at = Math.max(search.at, cursor.at);
    }
  }
  return blocks;
}

/** Where the code block or span that opens at `start` ends. A block may be left open, or open after other words. */
function endOfQuotation(text: string, start: number): number {
  if (!/[`~]/.test(text.charAt(start)) || /[`~]/.test(text.charAt(start - 1))) return start;
  const margin = /(?:^|\n)([ \t>]*)$/.exec(text.slice(Math.max(0, start - LONGEST_MARGIN), start))?.[1] ?? "";
  const fence = leadingFence(text.slice(start - margin.length));
  if (fence) return start - margin.length + fence.end;
  const span = new Cursor(text, start);
  span.take(CODE_SPAN);
  return span.at;
}

function read(cursor: Cursor, format: Format, offered: readonly string[]): Call[] | undefined {
  const opening = cursor.take(format.open);
  const calls = opening && format.body(cursor, format, opening[1] ?? "");
  const counts = ({ name }: Call): boolean =>
    offered.length ? isKnownName(name, [...offered, "apply_patch"]) : name !== "" && !format.isPlain;
  return calls?.length && calls.every(counts) ? calls : undefined;
}

/** Widens a block over the wrappers on both sides of it, back to `floor` at most. */
function withWrappers(text: string, block: Block, { wrapper }: Format, floor: number): Block {
  if (!wrapper) return block;
  const trailing = new RegExp(`(?:${wrapper.source})$`);
  let { start } = block;
  for (;;) {
    const before = text.slice(floor, start).trimEnd();
    const found = trailing.exec(before.slice(-LONGEST_WRAPPER));
    if (!found) break;
    start = floor + before.length - found[0].length;
  }
  // A wrapper may also be the opening marker of the next call.
  const after = new Cursor(text, block.end);
  while (!new Cursor(text, after.at).next(CANDIDATE) && after.next(wrapper));
  return { start, end: after.at, calls: block.calls };
}
