import type { ChatEvent } from "../log/events";
import { lastOfType } from "../log/queries";

/**
 * Cost of each ASCII character. Digits and punctuation seldom share a token, which is why length / 4 undercounts code.
 * Letters that are rare in English stand for the text around them: base64, minified code, other languages.
 */
const ASCII_COST = Array.from({ length: 128 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (/[jqxz]/i.test(character)) return 2;
  if (/[kv]/.test(character)) return 0.8;
  if (/[a-z ]/.test(character)) return 0.25;
  if (/[A-Z]/.test(character)) return 0.6;
  return /[\d\n]/.test(character) ? 1 : 0.8;
});
const ALPHABETIC_COST = 0.55;
const IDEOGRAPHIC_COST = 1.3;
/** Half of an emoji or a rare ideograph. */
const SURROGATE_COST = 1.6;

export function costOf(code: number): number {
  if (code >= 0xd800 && code < 0xe000) return SURROGATE_COST;
  return ASCII_COST[code] ?? (code < 0x800 ? ALPHABETIC_COST : IDEOGRAPHIC_COST);
}

/** Errs high: an overrun costs a request, and spare room costs nothing. */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (let i = 0; i < text.length; i++) tokens += costOf(text.charCodeAt(i));
  return Math.ceil(tokens);
}

/** How far an estimate may be corrected downwards. The next result may have more tokens a character than the last request. */
const MIN_SCALE = 0.85;

/** Real tokens for each estimated one, from the latest usage that `origin` reported. */
export function calibration(events: readonly ChatEvent[], origin: string): number {
  const index = events.findLastIndex((event) => event.type === "reply" && event.origin === origin && event.usage);
  const reply = events[index];
  const request = lastOfType(events.slice(Math.max(0, index - 4), index), "request");
  if (reply?.type !== "reply" || !reply.usage || !request) return 1;
  return Math.min(4, Math.max(MIN_SCALE, reply.usage.prompt / request.estimate));
}

/** How much of a window a request may fill. The rest is for the reply. */
export function usable(window: number): number {
  return Math.floor(window - Math.min(window / 5, 16_000));
}
