/** Merges a block that gives only some keys of a JSON file. */
import { applyEdits, modify, type ParseError, parse } from "jsonc-parser";
import { isRecord } from "../util";
import { mayDropName, type Purpose, Unmergeable } from "./purpose";
import { indentOf } from "./source";

type Json = Record<string, unknown>;

function parsed(text: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  return errors.length ? undefined : value;
}

/** Undefined when the file is not JSON after all. */
export function mergeJson(original: string, block: string, purpose: Purpose): string | undefined {
  const old = parsed(original);
  if (old === undefined) return undefined;
  const whole = parsed(block);
  const next = whole ?? parsed(`{${block}}`);
  if (next === undefined) throw new Unmergeable("it is not valid JSON. Give the whole file");
  if (!isRecord(old) || !isRecord(next)) {
    const isShorter = Array.isArray(old) && Array.isArray(next) && next.length < old.length;
    if (Array.isArray(old) !== Array.isArray(next) || (isShorter && !purpose.toRemove.length))
      throw new Unmergeable("it holds only a part of the file. Give the whole file");
    return block;
  }
  if (whole && !losesKeys(old, next, purpose)) return block;

  const indent = original.split("\n").map(indentOf).find(Boolean) ?? "  ";
  const formattingOptions = { insertSpaces: indent !== "\t", tabSize: indent === "\t" ? 4 : indent.length };
  const homes = objectsIn(old).filter(({ value }) => Object.keys(next).some((key) => Object.hasOwn(value, key)));
  // Keys without their braces may be from any level. They belong where the file has one of them.
  const home = homes[0]?.path.length === 0 || homes.length === 1 ? homes[0] : undefined;
  if (!home && (homes.length || !whole) && objectsIn(old).length > 1)
    throw new Unmergeable("it does not show which object its keys belong to. Give the whole file");
  return changesOf(home?.value ?? old, next, home?.path ?? []).reduce(
    (text, { path, value }) => applyEdits(text, modify(text, path, value, { formattingOptions })),
    original,
  );
}

function losesKeys(old: Json, next: Json, purpose: Purpose): boolean {
  return Object.entries(old).some(([key, value]) => {
    const version = next[key];
    if (version === undefined) return !(key.match(/[\w$]+/g) ?? [key]).every((word) => mayDropName(purpose, word));
    return isRecord(value) && isRecord(version) && losesKeys(value, version, purpose);
  });
}

/** The object and all those inside it, outermost first. */
function objectsIn(value: Json, path: string[] = []): { path: string[]; value: Json }[] {
  const inner = Object.entries(value).flatMap(([key, each]) => (isRecord(each) ? objectsIn(each, [...path, key]) : []));
  return [{ path, value }, ...inner];
}

function changesOf(old: Json, next: Json, at: string[]): { path: string[]; value: unknown }[] {
  return Object.entries(next).flatMap(([key, value]) => {
    const [before, path] = [old[key], [...at, key]];
    if (isRecord(before) && isRecord(value)) return changesOf(before, value, path);
    return JSON.stringify(before) === JSON.stringify(value) ? [] : [{ path, value }];
  });
}
