import { indentOf, lineStart, marginAt } from "../../text/positions";
import type { Item, Outline } from "../item";
import type { Language } from "../languages";
import type { Block } from "./block";

/** The two texts of one merge. */
export interface Sides {
  path: string;
  language: Language;
  file: Outline;
  block: Block;
}

/** The indentation of the line on which an item starts. */
export function marginOf({ text }: Outline, { start }: Item): string {
  return marginAt(text, start) ?? indentOf(text.slice(lineStart(text, start), start));
}

export function groupBy<Value, Key>(values: readonly Value[], keyOf: (value: Value) => Key): Map<Key, Value[]> {
  const groups = new Map<Key, Value[]>();
  for (const value of values) {
    const key = keyOf(value);
    groups.get(key)?.push(value) ?? groups.set(key, [value]);
  }
  return groups;
}

/** Keeps the items that pass the test, if any does. */
export function preferring<Value>(values: Value[], test: (value: Value) => boolean): Value[] {
  const passing = values.filter(test);
  return passing.length ? passing : values;
}
