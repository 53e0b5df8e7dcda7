/** Reasoning that a server left in a reply's text, between the model's own markers. */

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

/** The reasoning with which a reply starts, if it does, and the text after it. Until it is closed, there is no text. */
export function leadingReasoning(reply: string): { reasoning: string; text: string } | undefined {
  const text = reply.trimStart().replace(/^<\|start\|>assistant(?=<\|channel\|>analysis<)/, "");
  const markers = MARKERS.find(([open]) => text.startsWith(open));
  if (!markers) return undefined;
  const [open, close] = markers;
  const end = text.includes(close) ? text.indexOf(close) : text.length;
  return { reasoning: text.slice(open.length, end).trim(), text: text.slice(end + close.length) };
}
