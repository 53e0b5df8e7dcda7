/** The few ways in which a call's name and arguments are written between a format's markers. */
import type { Call } from "../core/log/events";
import { escapeRegExp, isRecord, parseJson } from "../core/util";
import { anyOf, Cursor } from "./cursor";
import { readPairs } from "./literals";

export interface Format {
  /** Its first group, if it has one, is the tool's name. */
  open: RegExp;
  body: Body;
  close?: RegExp;
  /** Tokens around calls, which are dropped with them. */
  wrapper?: RegExp;
  /** Ordinary text can look like it, so it counts only with the name of an offered tool. */
  isPlain?: boolean;
}

/** Reads from after the opening marker to after the closing one. Undefined unless all of the call is there. */
export type Body = (cursor: Cursor, format: Format, name: string) => Call[] | undefined;

function callOf(name: unknown, args: unknown): Call {
  return {
    id: "",
    name: typeof name === "string" ? name.replace(/^functions\./, "") : "",
    arguments: typeof args === "string" ? args : JSON.stringify(args ?? {}),
  };
}

/** The JSON object or array that starts here. Its strings may hold any marker, so its end is found by nesting. */
function readJson(cursor: Cursor): unknown {
  if (!cursor.next(/(?=[[{])/)) return undefined;
  const { text, at: start } = cursor;
  let [depth, inString] = [0, false];
  for (; !cursor.isAtEnd; cursor.at++) {
    const character = text.charAt(cursor.at);
    if (character === '"') inString = !inString;
    else if (inString) cursor.at += character === "\\" ? 1 : 0;
    else if (character === "<") return undefined;
    else if ("[{".includes(character)) depth++;
    else if ("]}".includes(character) && --depth === 0) return parseJson(text.slice(start, ++cursor.at));
  }
  return undefined;
}

/** A closed block whose JSON is broken is still a call: it gets an error, instead of passing for the answer. */
function brokenCall(cursor: Cursor, start: number, { close }: Format, name: string | undefined): Call[] | undefined {
  if (!close || !name) return undefined;
  // A string that never ends has swallowed the closing marker.
  const isClosed = cursor.isAtEnd ? new Cursor(cursor.text, start).find(close) : cursor.find(close);
  // The marker stays in the arguments, so that they can never pass for JSON.
  return isClosed && [callOf(name, cursor.text.slice(start, cursor.at).trim())];
}

/** Whole JSON shows that a call is complete, and servers often eat the closing marker as a stop token. */
function closed(cursor: Cursor, { close }: Format, calls: Call[]): Call[] {
  if (close) cursor.next(close);
  return calls;
}

function callIn(item: unknown): Call {
  const call = isRecord(item) ? (isRecord(item.function) ? item.function : item) : {};
  return callOf(call.name ?? call.tool_name, call.arguments ?? call.parameters ?? call.args ?? call.input);
}

/** `{"name", "arguments"}`, a list of them, or several in a row. */
export const json: Body = (cursor, format) => {
  const calls: Call[] = [];
  do {
    const start = cursor.at;
    const value = readJson(cursor);
    if (value === undefined) {
      const name = new Cursor(cursor.text, start).next(/(?:\[\s*)?\{\s*"name":\s*"([\w.-]+)"/)?.[1];
      return brokenCall(cursor, start, format, name);
    }
    for (const item of [value].flat()) calls.push(callIn(item));
  } while (cursor.next(/(?:[;,]\s*)?(?=\{\s*"name")/));
  return closed(cursor, format, calls);
};

/** `[{"tool": {arguments}}]` */
export const keyedJson: Body = (cursor, format) => {
  const entries = [readJson(cursor)].flat().flatMap((item) => (isRecord(item) ? Object.entries(item) : []));
  const calls = entries.map(([name, args]) => callOf(name, args));
  return closed(cursor, format, calls);
};

/** The name is in the opening marker, and the arguments follow as JSON. */
export const namedJson: Body = (cursor, format, name) => {
  const start = cursor.at;
  if (cursor.next(/(?=\*\*\* Begin Patch)/)) {
    const calls = patch(cursor, format, name);
    return calls && closed(cursor, format, calls);
  }
  const args = readJson(cursor);
  if (args !== undefined) return closed(cursor, format, [callOf(name, args)]);
  return cursor.at > start ? brokenCall(cursor, start, format, name) : undefined;
};

export const patch: Body = (cursor) => {
  const start = cursor.at;
  const end = cursor.find(/\n\*\*\* End Patch/);
  return end && [callOf("apply_patch", { patch: cursor.text.slice(start, cursor.at) })];
};

interface Tags {
  /** Its first group is the argument's name. A second one that matches marks the value as JSON. */
  open: RegExp;
  /** Text with `$1` stands for a tag that repeats the argument's name. */
  close: RegExp | string;
  /** The template puts each value on lines of its own, so one line break at each end is not part of it. */
  isPadded?: boolean;
  hasCdata?: boolean;
}

/** A tag for each argument. Values stay text, with no entities decoded, until the tool's schema types them. */
export function parameters({ open, close, isPadded, hasCdata }: Tags): Body {
  const valueEnd = (key: string, format: Format): RegExp => {
    const tag = typeof close === "string" ? escapeRegExp(close.replace("$1", key)) : close.source;
    // A value may hold its own closing tag. The real one is followed by more of the format.
    return new RegExp(`(?:${tag})(?=\\s*(?:${anyOf(open, format.close, format.open, format.wrapper).source}|$))`);
  };
  return (cursor, format, name) => {
    if (cursor.next(/(?=\{)/)) return namedJson(cursor, format, name);
    const args: [string, unknown][] = [];
    for (let tag = cursor.next(open); tag; tag = cursor.next(open)) {
      const [, key = "", isJson] = tag;
      const cdata = hasCdata && cursor.next(/<!\[CDATA\[/) ? cursor.until(/\]\]>(?=\s*<\/)/) : undefined;
      const written = cursor.until(valueEnd(key, format));
      if (written === undefined) return undefined;
      const value = cdata ?? (isPadded ? written.replace(/^\n|\n$/g, "") : written);
      const typed = isJson ? parseJson(value) : undefined;
      args.push([key, typed === undefined ? value : typed]);
    }
    return format.close && cursor.next(format.close) && [callOf(name, Object.fromEntries(args))];
  };
}

/** Gemma's `{key:value}`. */
export const braces: Body = (cursor, format, name) => {
  const args = cursor.next(/\{/) && readPairs(cursor, /\}/);
  return args && closed(cursor, format, [callOf(name, args)]);
};

/** `tool(key="value")`: in a list, or one after another, perhaps inside `print()`. */
export const python: Body = (cursor, { close }) => {
  const isList = cursor.next(/\[/);
  const calls: Call[] = [];
  const head = /(print\(\s*)?(?:default_api\.)?([A-Za-z_][\w.-]*)\(/;
  for (let call = cursor.next(head); call; call = cursor.next(head)) {
    const args = readPairs(cursor, /\)/);
    if (!args || (call[1] && !cursor.next(/\)/))) return undefined;
    calls.push(callOf(call[2], args));
    cursor.next(/[,;]/);
  }
  if (isList && !cursor.next(/\]/)) return undefined;
  // Without a list's bracket or the closing marker, more calls may have been meant to follow.
  return (close && cursor.next(close)) || isList ? calls : undefined;
};
