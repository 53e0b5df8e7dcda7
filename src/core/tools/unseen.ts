/** Keeps a write from replacing text that the model has not seen. What it has seen is read from the chat itself. */
import type { ChatEvent } from "../log/events";
import { lastOfType } from "../log/queries";
import { minus, solidLines } from "../syntax/merge/likeness";
import { withLf } from "../text/line-ends";
import { readableText } from "../text/notebook";
import { similarity } from "../text/similarity";
import { isRecord, parseJson } from "../util";

/** A new line that is this much like an old one was written with that line in mind. */
const ALIKE = 0.7;
/** How far ahead among the new lines an old line's counterpart is looked for. */
const LOOK_AHEAD = 20;
/** So many more may be dropped than repeated, as when a short function gets a new body under its old first line. */
const SHORT_BODY = 1;
/** What a result puts before a line: its number, perhaps its file, or a diff's sign. */
const PREFIX = /^(?:(?:\S+?[:-])?\d+[:-] ?|[+-] ?)/;

const meaningfulLines = (text: string): string[] =>
  solidLines(withLf(text)).filter((line) => /[\p{L}\p{N}]/u.test(line));

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return Array.isArray(value) || isRecord(value) ? Object.values(value).flatMap(stringsIn) : [];
}

/** The lines that the model can still see: a compaction's summary does not hold a file's text. */
function linesSeenIn(events: readonly ChatEvent[]): Set<string> {
  const { dropBefore = 0, shortenBefore = 0 } = lastOfType(events, "compaction") ?? {};
  const written = new Set(events.flatMap((event) => (event.type === "result" && event.edit ? event.callId : [])));
  const texts = events.slice(Math.max(dropBefore, shortenBefore)).flatMap((event) => {
    if (event.type === "result") return event.text;
    const calls = event.type === "reply" ? event.calls : event.type === "call" ? [event.call] : [];
    const own = calls.filter(({ id }) => written.has(id)).flatMap((call) => stringsIn(parseJson(call.arguments)));
    const attached = "attachments" in event ? event.attachments.map(({ text }) => text) : [];
    return [...own, ...attached, ...(event.type === "task" || event.type === "steer" ? [event.text] : [])];
  });
  return new Set(texts.flatMap(meaningfulLines).flatMap((line) => [line, line.replace(PREFIX, "").trim()]));
}

interface Write {
  path: string;
  before: string;
  after: string;
  /** For a write of some definitions only: the code that the model gave. */
  part?: string;
}

/** Throws where lines would go that the model has not seen, and for which it gives no counterpart. */
export function refuseUnseenLoss({ path, before, after, part }: Write, events: readonly ChatEvent[]): void {
  const [old = [], next = []] = [before, after].map((text) => meaningfulLines(readableText(path, text)));
  const gone = minus(old, next);
  if (!gone.length) return;
  const seen = linesSeenIn(events);
  const added = minus(next, old);
  const unseen = new Set(old.filter((line) => !seen.has(line)));
  const repeated = meaningfulLines(part ?? after).filter((line) => unseen.has(line)).length;
  // The lines of a list are all alike, so likeness shows nothing unless the model has also got some of them right.
  const candidates = part === undefined && !repeated ? [] : added;
  let at = 0;
  const lost = gone.filter((line) => {
    const found = candidates.slice(at, at + LOOK_AHEAD).findIndex((each) => similarity(line, each) >= ALIKE);
    at += found + 1;
    return found < 0 && !seen.has(line);
  });
  // Definitions that repeat about as many of the unseen lines as they drop were written by a model that knows them.
  if (lost.length <= (part !== undefined && repeated ? repeated + SHORT_BODY : 0)) return;
  // It quotes none of them, since the file may be protected.
  throw new Error(
    `Nothing was written: this would remove ${lost.length} lines of ${path} that you have not seen. Read the file first, or change only a part of it.`,
  );
}
