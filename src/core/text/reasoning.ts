/** Reasoning that a server left in a reply's text, between the model's own markers. */
import { fencesIn, withoutFences } from "./fences";

const MARKERS: [open: string, close: string][] = [
  ["<think>", "</think>"],
  ["<seed:think>", "</seed:think>"],
  ["<mm:think>", "</mm:think>"],
  ["<|START_THINKING|>", "<|END_THINKING|>"],
  ["<|thought_start|>", "<|thought_end|>"],
  ["<|channel>thought", "<channel|>"],
  ["<|open|>think<|sep|>", "<|close|>think<|sep|>"],
  ["<|channel|>analysis<|message|>", "<|end|>"],
];

/** What opens and what closes the part of a reply that is meant for the user. */
export const ANSWER_OPEN =
  /^(?:(?:<\|start\|>assistant)?<\|channel\|>(?:final|commentary)<\|message\|>|<\|START_RESPONSE\|>|<\|open\|>response<\|sep\|>)/;
export const ANSWER_CLOSE = /(?:<\|return\|>|<\|END_RESPONSE\|>|(?:<\|close\|>(?:response|message)<\|sep\|>){1,2})$/;

interface Split {
  reasoning: string;
  text: string;
}

/**
 * Parts the reasoning with which a reply starts from the text after it. Until it is closed, there is no text.
 * `isInCall` says that an offset in the text lies in a call's arguments.
 */
export function splitReasoning(reply: string, isInCall: (text: string, at: number) => boolean = () => false): Split {
  const text = reply.trimStart().replace(/^<\|start\|>assistant(?=<\|channel\|>analysis<)/, "");
  const markers = MARKERS.find(([open]) => text.startsWith(open));
  if (markers) {
    const [open, close] = markers;
    const end = text.includes(close) ? text.indexOf(close) : text.length;
    return { reasoning: text.slice(open.length, end).trim(), text: text.slice(end + close.length) };
  }
  // Some templates open `<think>` in the prompt, so only the closing tag arrives.
  const end = text.search(/^<\/think>$/m);
  if (end < 0 || isQuoted(text, end) || isInCall(text, end)) return { reasoning: "", text: reply };
  return { reasoning: text.slice(0, end).trim(), text: text.slice(end + "</think>".length) };
}

/** The tag stands in a block, or the prose has opened something that it closes. A whole block before it is a draft. */
function isQuoted(text: string, at: number): boolean {
  const isInBlock = fencesIn(text).some(({ start, end }) => start < at && at < end);
  return isInBlock || /<think>|```\w*\r?$/m.test(withoutFences(text.slice(0, at)));
}
