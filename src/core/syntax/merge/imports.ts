/** Carries a block's imports into the file. An import that the file still needs is never lost. */
import { marginAt } from "../../text/positions";
import { type Binding, type Imported, type Item, textOf } from "../item";
import { PREAMBLE } from "./insert";
import { plainText } from "./pairing";
import { marginOf, preferring, type Sides } from "./sides";
import { insertion, type Splice, tailOf } from "./splices";
import { Unmergeable } from "./unmergeable";

const NOTHING: Imported = { module: "", names: [], bindings: [] };
const importedBy = ({ imported = NOTHING }: Item): Imported => imported;

export interface ImportScope {
  /** The file's items in this scope, and the block's imports for it. */
  siblings: Item[];
  news: Item[];
  /** Whether an imported name may go, where the block's version of its statement lacks it. */
  mayDrop(name: string): boolean;
}

/** `left` are the file's imports of which the block has no version. */
export function mergeImports(
  sides: Sides,
  { siblings, news, mayDrop }: ImportScope,
): { splices: Splice[]; left: Item[] } {
  const { file, block } = sides;
  const olds = siblings.filter(({ kind }) => kind === "import");
  const byText = new Map(olds.map((old) => [plainText(file, old), old]));
  const left = new Set(olds);
  const changed = news.filter((next) => {
    const same = byText.get(plainText(block, next));
    if (same) left.delete(same);
    return !same && !importsItself(sides, importedBy(next));
  });
  const bound = new Set(olds.flatMap((old) => importedBy(old).names));
  const splices: Splice[] = [];
  const added: string[] = [];
  for (const next of changed) {
    const { module, names, bindings } = importedBy(next);
    const shares = (old: Item): boolean => importedBy(old).names.some((name) => names.includes(name));
    const ofModule = [...left].filter((old) => importedBy(old).module === module);
    const old =
      ofModule.find(shares) ??
      [...left].find(shares) ??
      ofModule.find((each) => canList(importedBy(each), bindings) || !names.length);
    const fresh = bindings.filter(({ name }) => !bound.has(name));
    if (old) left.delete(old);
    const lost = old ? importedBy(old).names.filter((name) => !names.includes(name)) : [];
    const isElsewhere = old !== undefined && importedBy(old).module !== module;
    if (old && !names.length) continue;
    if (old && lost.every(mayDrop) && names.every((name) => !bound.has(name) || importedBy(old).names.includes(name)))
      splices.push(
        ...(lost.length || fresh.length || isElsewhere
          ? [{ start: old.start, end: old.end, text: textOf(block, next) }]
          : []),
      );
    else if (isElsewhere)
      throw new Unmergeable(`it imports ${names.join(", ")} from another module than the file does. Give a diff`);
    else if (old && fresh.length && canList(importedBy(old), fresh))
      splices.push(listed(sides, importedBy(old), fresh, (name) => lost.includes(name) && mayDrop(name)));
    else if (fresh.length || !names.length) added.push(statementFor(sides, next, fresh));
  }
  return { splices: [...placed(sides, siblings, added), ...splices], left: [...left] };
}

/** Go lists packages where other languages list a module's names, so any of its imports can join a list. */
const canList = (old: Imported, fresh: Binding[]): boolean =>
  old.bindings.some(({ isListed }) => isListed) &&
  fresh.length > 0 &&
  fresh.every(({ isListed }) => isListed || !old.module);

/** The new names go after the last one, or in the place of one that has gone out of use, as a renamed one has. */
function listed(
  { file, block }: Sides,
  { module, bindings }: Imported,
  fresh: Binding[],
  isGone: (name: string) => boolean,
): Splice {
  const gone = bindings.find(({ isListed, name }) => isListed && isGone(name));
  const last = gone ?? (bindings.findLast(({ isListed }) => isListed) as Binding);
  const margin = marginAt(file.text, last.start);
  const gap = `${module ? "," : ""}${margin === undefined ? " " : `\n${margin}`}`;
  const text = fresh.map((each) => textOf(block, each)).join(gap);
  return gone ? { start: gone.start, end: gone.end, text } : insertion(last.end, gap + text);
}

/** Most languages refuse to bind a name twice, so a list keeps only its new names. */
function statementFor({ block }: Sides, next: Item, fresh: Binding[]): string {
  const { module, bindings } = importedBy(next);
  const [first, last] = [bindings[0], bindings.at(-1)];
  if (fresh.length === bindings.length || !first?.isListed || !last) return textOf(block, next);
  const names = fresh.map((each) => textOf(block, each)).join(module ? ", " : "\n\t");
  return block.text.slice(next.start, first.start) + names + block.text.slice(last.end, next.end);
}

function placed({ file }: Sides, siblings: Item[], statements: string[]): Splice[] {
  const [first] = siblings;
  if (!statements.length) return [];
  if (!first) return [insertion(file.text.length, `${statements.join("\n")}\n`)];
  const firstCode = siblings.findIndex(
    (item) => item.kind !== "import" && (item.name || !PREAMBLE.test(textOf(file, item))),
  );
  const top = siblings.slice(0, firstCode < 0 ? undefined : firstCode);
  const imports = preferring(
    (top.some(({ imported }) => imported) ? top : siblings).filter(({ imported }) => imported),
    (item) => !item.isConditional,
  );
  const anchor = imports.at(-1) ?? top.at(-1);
  const gap = `\n${marginOf(file, anchor ?? first)}`;
  const mustLead = statements.filter((text) => imports.length && text.startsWith("from __future__"));
  const others = statements.filter((text) => !mustLead.includes(text));
  if (!anchor) return [insertion(first.lead, `${others.join(gap)}\n${gap}`)];
  return [
    ...mustLead.map((text) => insertion(imports[0]?.start ?? 0, text + gap)),
    insertion(tailOf(file, anchor).end, (imports.length ? "" : "\n") + others.map((text) => gap + text).join("")),
  ];
}

/** An example of use imports from the very file that it is about. `import json` in utils/json.py does not. */
export function importsItself({ path, file }: Pick<Sides, "path" | "file">, { module, names }: Imported): boolean {
  const stemOf = (name: string): string => name.replace(/\.([cm]?[jt]sx?|py|rb)$/, "").replace(/^.*[./]/, "");
  if (stemOf(module) !== stemOf(path)) return false;
  return /^\.\/?[\w-]+(\.\w+)?$/.test(module) || file.items.some(({ name }) => names.includes(name));
}
