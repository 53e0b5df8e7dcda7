/** Reads a call's arguments however they are spelled. Lists of names are words with spaces between them. */
import { isRecord, parseJson } from "../../util";

export type Args = Record<string, unknown>;
export type Step = [tool: string, args: Args];

export const keyOf = (name: string): string => name.toLowerCase().replace(/[_-]/g, "");
export const wordsOf = (list: string): string[] => list.split(/\s+/).filter(Boolean);
export const has = (list: string, name: string): boolean => wordsOf(list).map(keyOf).includes(keyOf(name));
/** Formats that are like XML give every value as text. */
export const isOn = (value: unknown): boolean =>
  !/^(?:|null|false|0|"(?:false|0|)"|\{\}|\[\])$/i.test(JSON.stringify(value) ?? "");

export const flagOf = (value: unknown): boolean | undefined => (value === undefined ? undefined : isOn(value));

/** The value of the first of `names` that is given. Its exact spelling wins. */
export function lookUp(args: Args, names: string): unknown {
  const spelled = (name: string): unknown => Object.entries(args).find(([key]) => keyOf(key) === keyOf(name))?.[1];
  return wordsOf(names).reduce<unknown>((found, name) => found ?? args[name] ?? spelled(name) ?? undefined, undefined);
}

export function listOf(value: unknown): unknown[] | undefined {
  const parsed = typeof value === "string" ? parseJson(value) : value;
  return Array.isArray(parsed) ? parsed : isRecord(parsed) ? [parsed] : undefined;
}

/** All of the items' steps, or none. */
export function each(items: unknown[], stepsOf: (item: unknown) => Step[] | undefined): Step[] | undefined {
  const steps = items.map(stepsOf);
  return steps.length && steps.every((some) => some !== undefined) ? steps.flat() : undefined;
}

export function within(folder: unknown, path: string): string {
  const isRooted = typeof folder !== "string" || /^\.?\/?$/.test(folder) || /^(?:[\\/]|\w:)/.test(path);
  return isRooted ? path : `${folder.replace(/\/$/, "")}/${path}`;
}
