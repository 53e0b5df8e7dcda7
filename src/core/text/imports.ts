/** Reads import statements and lists of exported names, so that two of them can be joined without losing a name. */
import { unique } from "../util";
import { withoutSpacing } from "./similarity";
import type { Language } from "./source";

export interface Import {
  /** The module. For a form that is not understood, the statement itself. */
  from: string;
  /** The names that it brings into the file. */
  names: string[];
}

/** The comma-separated part of a statement: `{ a, b }`, `[a, b]`, or what follows Python's `from x import`. */
const LIST = /(?<=\{)[^{}]*(?=\})|(?<=\[)[^[\]]*(?=\])|(?<=\simport\s*\()[^()]*(?=\))|(?<=^from \S+ import )[^(#\n]+/;

export function itemsIn(statement: string): string[] {
  const list = LIST.exec(statement)?.[0].replace(/(\/\/|#).*/g, "") ?? "";
  return list.split(",").map(withoutSpacing).filter(Boolean);
}

/** The statement with more items at the end of its list, laid out as that list is. */
export function withItems(statement: string, items: string[]): string {
  return statement.replace(LIST, (list) => {
    const gap = /\n[ \t]*(?=\S)/.exec(list)?.[0] ?? " ";
    return list.replace(/(,?\s*)$/, (end) => items.map((item) => `,${gap}${item}`).join("") + end);
  });
}

/** `a as b` and `a: b` both bind `b`. */
export const boundName = (item: string): string => item.replace(/^.*[\s:]/, "");

export function parseImport(statement: string, language: Language): Import {
  const text = statement.trim();
  if (language === "python") {
    const from = /^from\s+(\S+)/.exec(text)?.[1];
    const modules = text
      .replace(/^import\s+|#.*/g, "")
      .split(",")
      .map(withoutSpacing);
    return from
      ? { from, names: itemsIn(text).map(boundName) }
      : { from: `import ${modules.join()}`, names: modules.map(boundName) };
  }
  const [, module, last] = (language === "rust" && /^(?:pub )?use ([\w:]+)::(\w+|\{[^{}]*\});/.exec(text)) || [];
  if (module && last) return { from: module, names: last.startsWith("{") ? itemsIn(last).map(boundName) : [last] };
  const quoted = [...text.matchAll(/["']([^"']+)["']/g)].map(([, path = ""]) => path);
  if (language === "go") return { from: "", names: quoted };
  if (language !== "javascript" || !quoted[0]) return { from: withoutSpacing(text), names: [] };
  const whole = /^(?:import|const|let|var)\s+(?:type\s+)?(?:\*\s*as\s+)?([\w$]+)/.exec(text)?.[1];
  return { from: quoted[0].replace(/^node:/, ""), names: unique([whole ?? [], itemsIn(text).map(boundName)].flat()) };
}
