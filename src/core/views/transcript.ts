/** The chat as a view shows it. */
import { type Attachment, type Call, type ChatEvent, type EventOf, REFUSED, type UserMessage } from "../log/events";
import { endAt, lastOfType } from "../log/queries";
import { oneLine } from "../util";
import { targetOf } from "./calls";

const LISTED_FILES = 300;
/** The label of the attachment whose text is the active file's path. */
export const ACTIVE_FILE = "active file";

/** The selection or active file that the editor added to a message, as against what is gathered afresh for its mentions. */
export function selectionOf({ attachments, heldBack = attachments }: UserMessage): Attachment[] {
  return heldBack.filter(
    ({ standing, seen, label }) => !standing && !seen && !/\/$|^https?:|^(problems|terminal|diff)$/.test(label),
  );
}

const labelOnly = (each: Attachment): Attachment => ({
  ...each,
  label: each.label === ACTIVE_FILE ? each.text : each.label,
  text: "",
});

/** An event without its bulk, which a view asks for only when the user opens it. */
export function slim(event: ChatEvent): ChatEvent {
  const slimCall = (call: Call): Call => ({
    id: call.id,
    name: call.name,
    arguments: JSON.stringify({ path: oneLine(targetOf(call), 300) }),
  });
  switch (event.type) {
    case "setup":
      return { ...event, system: "", tools: [] };
    case "task":
    case "steer":
      return { ...event, attachments: event.attachments.map(labelOnly), heldBack: event.heldBack?.map(labelOnly) };
    case "briefing":
    case "rules":
      return { ...event, attachments: event.attachments.map((each) => ({ ...each, text: "" })) };
    case "check":
      return { ...event, failure: undefined, tests: undefined };
    case "request":
      return { ...event, summaryPrompt: event.summaryPrompt && "…" };
    case "reply":
      return { ...event, calls: event.calls.map(slimCall), echo: undefined };
    case "call":
      return { ...event, call: slimCall(event.call) };
    case "result":
      return { ...slimProduct(event), text: "", images: undefined };
    case "note":
      return { ...event, text: "" };
    case "compaction":
      return { ...event, recap: "", summary: "", recut: {} };
    case "notice":
      return {
        ...event,
        unsent: event.unsent && { ...event.unsent, message: { ...event.unsent.message, attachments: [] } },
      };
    case "end":
    case "survey":
      return {
        ...event,
        changes: [],
        files: event.files.slice(0, LISTED_FILES),
        moreFiles: Math.max(0, event.files.length - LISTED_FILES),
      };
    default:
      return event;
  }
}

export interface CallItem {
  kind: "call";
  key: string;
  call: Call;
  by?: EventOf<"call">["by"];
  result?: EventOf<"result">;
  resultIndex?: number;
}

export interface EventItem {
  kind: "event";
  key: string;
  index: number;
  event: ChatEvent;
  /** For a message: the latest request did not carry its images. */
  areImagesLeftOut?: boolean;
  /** For the notice of an unsent message. */
  isSentSince?: boolean;
  /** For a guess that was taken back: the change that it named. Its edit and its check have no items. */
  discardedGuess?: string;
}

export type Item = CallItem | EventItem;

/** One item for each thing to show, with each call joined to its result. `first` is the position of `events[0]`. */
export function itemsOf(events: readonly ChatEvent[], first: number): Item[] {
  const items: Item[] = [];
  const calls = new Map<string, CallItem>();
  const addCall = (call: Call, by?: CallItem["by"]): void => {
    const item: CallItem = { kind: "call", key: call.id, call, by };
    calls.set(call.id, item);
    // A check that runs ahead of a reply's edits is shown ahead of them.
    let at = items.length;
    while (by === "verify" && isWaiting(items[at - 1])) at--;
    items.splice(at, 0, item);
  };
  let answer: number | undefined;
  for (const [offset, event] of events.entries()) {
    const index = first + offset;
    if (event.type === "result") Object.assign(calls.get(event.callId) ?? {}, { result: event, resultIndex: index });
    else if (event.type === "call") addCall(event.call, event.by);
    else items.push({ kind: "event", key: String(index), index, event: endAt(events, index, first) ?? event });
    if (event.type === "result" && event.inquiry) items.push({ kind: "event", key: String(index), index, event });
    if (event.type === "result" && event.finalAnswer)
      answer = items.push({ kind: "event", key: String(index), index, event }) - 1;
    // An answer that went back to the model was not the answer.
    if (event.type === "note" && event.sendsBack && answer !== undefined) items.splice(answer, 1);
    if (event.type === "reply" || event.type === "note") answer = undefined;
    if (event.type === "restart") foldGuess(items, event.from);
    if (event.type === "reply") for (const call of event.calls) addCall(call);
  }
  const imagesFrom = firstWithImages(events, first);
  for (const item of items)
    if (item.kind === "event" && "images" in item.event) item.areImagesLeftOut = item.index < imagesFrom;
  const sent = new Set<string>();
  for (const item of items.toReversed()) {
    if (item.kind !== "event") continue;
    if (item.event.type === "task" || item.event.type === "steer") sent.add(item.event.text);
    if (item.event.type === "notice" && item.event.unsent) item.isSentSince = sent.has(item.event.unsent.message.text);
  }
  return items;
}

const isWaiting = (item: Item | undefined): boolean => item?.kind === "call" && !item.result;

/** A guess without the words that every guess begins with. */
export const changeNamedIn = (guess: string): string => guess.replace(/^[^`]*/, "");

/** A task may make dozens of guesses, so each that was taken back gets one line. */
function foldGuess(items: Item[], replyIndex: number): void {
  const at = items.findLastIndex((item) => item.kind === "event" && item.index <= replyIndex);
  const item = items[at];
  if (item?.kind !== "event" || item.event.type !== "reply" || !item.event.isGuess) return;
  item.discardedGuess = changeNamedIn(item.event.text);
  items.push(...items.splice(at + 1).filter(({ kind }) => kind === "event"));
}

/** The position from which messages still have their images: a server may refuse all, and a compaction drops old ones. */
function firstWithImages(events: readonly ChatEvent[], first: number): number {
  const latest = events.findLastIndex((event) => event.type === "request" && !event.summaryPrompt);
  const request = events[latest];
  if (request?.type === "request" && request.omit.includes(REFUSED.images)) return first + latest;
  const refused = request?.type === "request" ? request.cuts?.imagesFrom : undefined;
  const compaction = lastOfType(events, "compaction");
  return Math.max(refused ?? 0, compaction?.dropBefore ?? 0, compaction?.shortenBefore ?? 0);
}

/** Where a page of about `size` events that ends at `end` starts. It never parts a call from its result. */
export function pageStart(events: readonly ChatEvent[], end: number, size: number): number {
  let start = Math.max(0, end - size);
  while (start > 0 && events[start]?.type !== "task" && events[start]?.type !== "reply") start--;
  return start;
}

export function titleOf(events: readonly ChatEvent[]): string {
  return oneLine(events.find((event) => event.type === "task")?.text ?? "", 80);
}

function slimProduct(result: EventOf<"result">): EventOf<"result"> {
  if (result.ran) return { ...result, ran: { ...result.ran, tests: undefined } };
  if (!result.edit) return result;
  const otherEdits = result.otherEdits?.map((edit) => ({ ...edit, diff: "" }));
  return { ...result, edit: { ...result.edit, diff: "" }, otherEdits };
}
