/** Carries a block's imports into the file. An import that the file still needs is never lost. */
import { escapeRegExp } from "../util";
import { boundName, type Import, itemsIn, parseImport, withItems } from "./imports";
import { outline, type Statement, shortName, textOf } from "./outline";
import type { Source } from "./source";
import type { Splice } from "./splice";

export interface ImportScope {
  path: string;
  file: Source;
  block: Source;
  /** The file's code after the merge, apart from its imports. */
  merged: string;
  /** Whether the block may drop this imported name, once nothing uses it. */
  mayDrop(name: string): boolean;
}

/** `kept` counts the file's imports that the block leaves out. */
export function mergeImports(scope: ImportScope, written: Statement[]): { splices: Splice[]; kept: number } {
  const { path, file, block, merged, mayDrop } = scope;
  const read = (source: Source, statement: Statement) => {
    const text = textOf(source, statement).trim();
    return { ...parseImport(text, file.language), text, statement };
  };
  const top = outline(file);
  const olds = top.filter(({ kind }) => kind === "import").map((each) => read(file, each));
  const bound = olds.flatMap(({ names }) => names);
  const isUsed = (name: string): boolean => new RegExp(`\\b${escapeRegExp(name.replace(/.*\//, ""))}\\b`).test(merged);
  const splices: Splice[] = [];
  const added: string[] = [];
  const unmatched = new Set(olds);
  const complete = new Set<unknown>();

  // A usage example imports from the very file that it is about. `import json` in utils/json.py does not.
  const defined = [...top, ...outline(block)].map(shortName);
  const isOfItself = ({ from, names }: Import): boolean =>
    isOwnModule(from, path) && (from.startsWith(".") || names.every((name) => defined.includes(name) || !isUsed(name)));

  for (const next of written.map((each) => read(block, each)).filter((each) => !isOfItself(each))) {
    const shares = ({ names }: (typeof olds)[number]): boolean => names.some((name) => next.names.includes(name));
    const sameModule = [...unmatched].filter(({ from }) => from === next.from);
    const old = sameModule.find(shares) ?? sameModule[0] ?? [...unmatched].find(shares);
    const fresh = next.names.filter((name) => !bound.includes(name));
    if (!old) {
      if (fresh.length || !olds.some(({ from }) => from === next.from)) added.push(next.text);
      continue;
    }
    unmatched.delete(old);
    const replace = (text: string): unknown => splices.push({ ...old.statement, lines: text.split("\n") });
    const lost = old.names.filter((name) => !next.names.includes(name));
    const items = itemsIn(next.text).filter((item) => fresh.includes(boundName(item)));
    const clashes = next.names.some((name) => !fresh.includes(name) && !old.names.includes(name));
    if (!clashes && lost.every((name) => mayDrop(name) && !isUsed(name))) {
      complete.add(old);
      if (lost.length || fresh.length || old.from !== next.from) replace(next.text);
    } else if (file.language === "go") added.push(...fresh.map((name) => `import "${name}"`));
    else if (fresh.length && items.length === fresh.length && old.from === next.from && itemsIn(old.text).length) {
      replace(withItems(old.text, items));
    } else if (file.language === "rust") added.push(...fresh.map((name) => `use ${next.from}::${name};`));
    else if (fresh.length) added.push(next.text);
  }

  const last = olds.findLast((each, index) => !index || top[top.indexOf(each.statement) - 1]?.kind === "import");
  const at = last?.statement.end ?? afterPreamble(file, top);
  const mustLead = added.filter((text) => last && text.startsWith("from __future__"));
  const first = olds[0]?.statement.start ?? 0;
  if (mustLead.length) splices.unshift({ start: first, end: first, lines: mustLead });
  const lines = added.filter((text) => !mustLead.includes(text)).flatMap((text) => text.split("\n"));
  const spaced = [...(at && file.lines[at - 1]?.trim() ? [""] : []), ...lines, ...(file.lines[at]?.trim() ? [""] : [])];
  if (added.length) splices.unshift({ start: at, end: at, lines: last ? lines : spaced });
  return { splices, kept: olds.length - complete.size };
}

function isOwnModule(from: string, path: string): boolean {
  const stem = escapeRegExp(path.replace(/^.*\/|\.\w+$/g, ""));
  return (
    new RegExp(String.raw`^(\./|\.|import )?${stem}(\.[cm]?[jt]sx?)?$`).test(from) &&
    (from.startsWith(".") || path.endsWith(".py"))
  );
}

/** A shebang, a coding line, a module's docstring, "use strict" and a package clause must stay first. */
function afterPreamble({ code, lines }: Source, top: Statement[]): number {
  const isPreamble = ({ start }: Statement): boolean =>
    /^(r?"|package\b|<\?php|#pragma|#ifndef)/.test(code[start] ?? "");
  const index = top.findIndex((each) => !isPreamble(each));
  const first = top[index];
  if (!first) return lines.length;
  const preamble = top[index - 1];
  if (preamble) return preamble.end;
  const directives = lines.slice(0, Math.min(2, first.start)).findLastIndex((line) => /^#!|coding[:=]/.test(line)) + 1;
  return Math.max(directives, first.comment);
}
