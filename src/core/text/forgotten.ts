/** Puts back what a model tends to forget around a definition: its decorators, its visibility, the other exports. */
import { boundName, itemsIn, withItems } from "./imports";
import { type Statement, shortName, textOf } from "./outline";
import type { Sides } from "./pair-statements";
import { mayDropName } from "./purpose";

export const EXPORT_LIST = /^(module\.exports|export \{\}|__all__)$/;
const VISIBILITY =
  /^\s*(export (default )?|(module\.)?exports\.[\w$]+ = |pub(\([\w ]+\))? |(public|protected|private) )/;
const ABOUT_VISIBILITY = /^(exports?|exported|pub|public|private|visibility)$/i;
const ABOUT_DECORATORS = /^(decorator|annotation|attribute|декоратор|аннотаци|デコレータ)/i;

/** `lines` are the block's version of `old`, from its first decorator. They are returned as they are if nothing is missing. */
export function withForgotten(sides: Sides, old: Statement, next: Statement, lines: string[]): string[] {
  const isList = EXPORT_LIST.test(old.name) && itemsIn(lines.join("\n")).length > 0;
  const completed = isList ? withExports(sides, old, lines) : withVisibility(sides, old, next, lines);
  const decorators = lostDecorators(sides, old, next);
  return decorators.length ? [...decorators, ...completed] : completed;
}

function withExports({ file, purpose }: Sides, old: Statement, lines: string[]): string[] {
  const text = lines.join("\n");
  const has = itemsIn(text).map(boundName);
  const lost = itemsIn(textOf(file, old)).filter(
    (item) => /^["']?[\w$]+["']?$/.test(item) && !has.includes(item) && !mayDropName(purpose, item.replace(/\W/g, "")),
  );
  return lost.length ? withItems(text, lost).split("\n") : lines;
}

function withVisibility({ file, block, purpose }: Sides, old: Statement, next: Statement, lines: string[]): string[] {
  const prefix = VISIBILITY.exec(file.lines[old.header] ?? "")?.[1];
  const at = next.header - next.start;
  const header = lines[at] ?? "";
  const isExportedApart = block.code.some(
    (line) => /^(export|exports|module\.exports)\b/.test(line) && line.includes(shortName(next)),
  );
  if (
    !prefix ||
    VISIBILITY.test(header) ||
    isExportedApart ||
    purpose.words.some((word) => ABOUT_VISIBILITY.test(word))
  )
    return lines;
  const bare = prefix.endsWith("= ") ? header.replace(/^(const|let|var) [\w$]+ = /, "") : header;
  return lines.with(
    at,
    bare.replace(/^\s*/, (indent) => indent + prefix),
  );
}

function lostDecorators({ file, block, purpose }: Sides, old: Statement, next: Statement): string[] {
  const nameOf = (line: string): string => /[\w.]+/.exec(line)?.[0] ?? "";
  const written = block.lines.slice(next.start, next.header + 1).map(nameOf);
  const isMeantToGo = (name: string): boolean =>
    purpose.toRemove.some((word) => name.split(".").includes(word) || ABOUT_DECORATORS.test(word)) ||
    // "Use cache instead of lru_cache."
    (next.header > next.start && purpose.words.includes(name.replace(/.*\./, "")));
  const lost: string[] = [];
  let isLost = false;
  for (let line = old.start; line < old.header; line++) {
    const text = file.lines[line] ?? "";
    if (file.depth[line] === file.depth[old.start])
      isLost = !written.includes(nameOf(text)) && !isMeantToGo(nameOf(text));
    if (isLost) lost.push(text);
  }
  return lost;
}

/** The other variables of `const a = 1, b = 2`, where the block's version of it leaves them out. */
export function lostVariables({ file, block, purpose }: Sides, old: Statement, next: Statement): string[] {
  if (old.kind !== "value") return [];
  let code = file.code.slice(old.header, old.end).join(" ");
  for (let before = ""; before !== code; code = code.replace(/[([{][^()[\]{}]*[)\]}]/g, "")) before = code;
  const names = [...code.matchAll(/,\s*([\w$]+)\s*=(?![=>])/g)].map(([, name = ""]) => name);
  const written: string[] = textOf(block, next).match(/[\w$]+/g) ?? [];
  return names.filter((name) => !written.includes(name) && !mayDropName(purpose, name));
}
