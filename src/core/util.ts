export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `slice` that never leaves half a surrogate pair, which strict servers refuse. */
export function sliceText(text: string, start: number, end?: number): string {
  return text.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
}

export function ellipsis(text: string, length: number): string {
  return text.length <= length ? text : `${sliceText(text, 0, length - 1)}…`;
}

export function oneLine(text: string, length: number): string {
  return ellipsis(
    text
      .slice(0, length * 4)
      .replace(/\s+/g, " ")
      .trim(),
    length,
  );
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** Two FNV-style hashes. It tells whether text changed; snapshots use SHA-256. */
export function fingerprint(text: string): string {
  let [low, high] = [0x811c9dc5, text.length];
  for (let i = 0; i < text.length; i++) {
    low = Math.imul(low ^ text.charCodeAt(i), 0x01000193);
    high = Math.imul(high ^ text.charCodeAt(i), 0x5bd1e995) ^ (high >>> 15);
  }
  return `${(low >>> 0).toString(36)}-${(high >>> 0).toString(36)}`;
}

/** The promise's value, or undefined as soon as the signal aborts. */
export function unlessAborted<Value>(promise: PromiseLike<Value>, signal: AbortSignal): Promise<Value | undefined> {
  return new Promise((resolve, reject) => {
    const abort = (): void => resolve(undefined);
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort, { once: true });
    Promise.resolve(promise)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", abort));
  });
}

/** The promise's value, or undefined after `ms`. */
export async function within<Value>(ms: number, promise: PromiseLike<Value>): Promise<Value | undefined> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), ms);
  try {
    return await unlessAborted(promise, deadline.signal);
  } finally {
    clearTimeout(timer);
  }
}

/** Ends early, without an error, when the signal aborts. */
export async function sleep(ms: number, signal: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const elapsed = new Promise((resolve) => {
    timer = setTimeout(resolve, ms);
  });
  await unlessAborted(elapsed, signal);
  clearTimeout(timer);
}

/** Both are workspace paths. A folder is under itself. */
export function isUnder(path: string, folder: string): boolean {
  return folder === "." || `${path}/`.startsWith(`${folder}/`);
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** What stands for the key in all that is stored, logged or shown to the model. */
export const HIDDEN_KEY = "[API key]";
/** Shorter keys are placeholders that local servers ask for, and hiding those would mangle ordinary text. */
export const SHORTEST_SECRET = 12;
/** What stands for the text of a protected file in a command's output. */
export const HIDDEN_LINE = "[protected]";

type KeysOf<Union> = Union extends unknown ? keyof Union : never;

/** A union in which a value of one kind cannot have another's fields, so that any field can be tested for. */
export type OneOf<Union, All = Union> = Union extends unknown
  ? Union & { [Key in Exclude<KeysOf<All>, keyof Union>]?: undefined }
  : never;
