/** Turns a code block into a file's new text. The block is the whole file or whole definitions; what it leaves out stays. */
import { linesOf } from "../tools/files";
import { followLineEnds } from "./line-ends";
import { mergeImports } from "./merge-imports";
import { mergeJson } from "./merge-json";
import { mergeLines } from "./merge-lines";
import { StatementMerge } from "./merge-statements";
import { outline } from "./outline";
import { applyHunksTo, parsePatch, writePatch } from "./patch";
import { isPlaceholder } from "./placeholder";
import { type Purpose, Unmergeable } from "./purpose";
import { mostLike } from "./similarity";
import { indentOf, type Language, languageOf, type Source, scan, suffixOf } from "./source";
import { spliced } from "./splice";

export interface Merged {
  text: string;
  /** The names of the file's definitions that the block has a version of. */
  matched: string[];
  /** What the model should know about how its block was taken. */
  remark?: string;
}

const joined = (lines: readonly string[]): string => lines.map((line) => `${line}\n`).join("");
const filled = (lines: readonly string[]): string[] => lines.map((line) => line.trimEnd()).filter(Boolean);

/** Throws Unmergeable, with the reason, when the block cannot be placed without a guess that could lose code. */
export function mergeBlock(path: string, original: string, block: string, purpose: Purpose): Merged {
  const [old, next] = [linesOf(original), withoutLineNumbers(linesOf(block))];
  const language = languageOf(path);
  if (!filled(old).length) return { text: joined(next), matched: [] };
  if (!filled(next).length || (isExcerpt(next, old, language) && !purpose.toRemove.length))
    return { text: original, matched: [] };
  const merged = isDiff(path, next)
    ? applyDiff(path, old, next)
    : language
      ? mergeCode(path, scan(original, language), scan(joined(next), language), purpose)
      : mergeText(path, old, next, purpose);
  const text = /[\r\n]$/.test(original) ? merged.text : merged.text.replace(/\n$/, "");
  return { ...merged, text: followLineEnds(original, text) };
}

/** A model that was shown numbered lines may copy the numbers. */
function withoutLineNumbers(lines: string[]): string[] {
  const first = Number.parseInt(lines[0] ?? "", 10);
  const isNumbered =
    lines.length > 1 && lines.every((line, index) => new RegExp(`^ +${first + index}:( |$)`).test(line));
  return isNumbered ? lines.map((line) => line.replace(/^ +\d+: ?/, "")) : lines;
}

/** Lines that stand in the file as they are, or all moved by the same amount, are a quotation. */
function isExcerpt(block: string[], file: string[], language: Language | undefined): boolean {
  const [quoted, all] = [filled(block), filled(file)];
  const isWhole = quoted.length === all.length;
  if (isWhole && !language) return joined(block) === joined(file);
  const shift = (line = ""): number => indentOf(line).length;
  return all.some((first, start) =>
    quoted.every((line, index) => {
      const own = all[start + index];
      return own?.trim() === line.trim() && shift(own) - shift(line) === shift(first) - shift(quoted[0]);
    }),
  );
}

const isDiff = (path: string, lines: string[]): boolean =>
  !/^(diff|patch)$/.test(suffixOf(path)) && lines.slice(0, 5).some((line) => /^@@( |$)/.test(line));

function applyDiff(path: string, old: string[], diff: string[]): Merged {
  const body = diff.slice(diff.findIndex((line) => line.startsWith("@@")));
  try {
    const [patch] = parsePatch(writePatch("Update", path, body));
    const patched = applyHunksTo(joined(old), patch?.kind === "Update" ? patch.hunks : []);
    if ("miss" in patched) throw new Error(patched.miss);
    return { text: patched.text, matched: [] };
  } catch {
    throw new Unmergeable("it is a diff that does not fit the file. Give the new code itself");
  }
}

function mergeText(path: string, old: string[], next: string[], purpose: Purpose): Merged {
  const written = next.filter((line) => old.includes(line) || !isPlaceholder(line));
  const [original, block] = [joined(old), joined(written)];
  const text =
    (/^jsonc?$/.test(suffixOf(path)) ? mergeJson(original, block, purpose) : undefined) ??
    mergeLines(original, block, purpose, written.length < next.length);
  if (text === undefined) throw new Unmergeable("it does not show which lines it replaces. Give the whole file");
  return {
    text,
    matched: [],
    remark: text === joined(next) ? undefined : "The lines that the block left out were kept.",
  };
}

function mergeCode(path: string, file: Source, block: Source, purpose: Purpose): Merged {
  // An apostrophe or a bracket in the text of JSX looks like code.
  if (file.isBalanced && !block.isBalanced && !block.lines.some((line) => /<\/\w|\/>/.test(line)))
    throw new Unmergeable("its brackets do not pair up. Give whole definitions");
  const [olds = [], news = []] = [file, block].map((source) => outline(source).filter(({ kind }) => kind !== "import"));
  const imports = outline(block).filter(({ kind }) => kind === "import");
  if (!imports.length && !news.length)
    return purpose.comments
      ? mergeText(path, file.lines, block.lines, purpose)
      : { text: joined(file.lines), matched: [] };

  const merge = new StatementMerge({ file, block, purpose });
  merge.merge(olds, news, outline(file).at(-1)?.end ?? file.lines.length);
  const withoutImports = scan(joined(spliced(file.lines, merge.splices)), file.language);
  const merged = outline(withoutImports).flatMap(({ kind, start, end }) =>
    kind === "import" ? [] : withoutImports.lines.slice(start, end),
  );
  const isWhole = !merge.keptAny && olds.length > 0;
  const mayDrop = (name: string): boolean =>
    // Go refuses to compile an unused import.
    isWhole || file.language === "go" || (!purpose.adds && purpose.words.includes(name));
  const imported = mergeImports({ path, file, block, merged: merged.join("\n"), mayDrop }, imports);
  const splices = [...imported.splices, ...merge.splices];
  const lines = spliced(file.lines, splices);

  // A block that holds all of the file is the file, with its own comments and order. Blank lines alone are no change.
  const holdsAll =
    isWhole &&
    !imported.kept &&
    !merge.skippedExample &&
    keepsComments(file, block) &&
    !indentOf(block.lines[news[0]?.start ?? 0]);
  const differs =
    filled(lines).join("\n") !== filled(block.lines).join("\n") || splices.some(({ start, end }) => start === end);
  return {
    text: joined(holdsAll && differs && usesTabs(file) === usesTabs(block) ? block.lines : lines),
    matched: merge.matched,
    remark: merge.skippedExample ? "The example at the block's end was left out." : undefined,
  };
}

const usesTabs = ({ lines }: Source): boolean => lines.some((line) => line.startsWith("\t"));

/** Whether the block repeats each comment of the file, and has none that stands for omitted code. */
function keepsComments(file: Source, block: Source): boolean {
  const [old = [], next = []] = [file, block].map(({ lines, code, inString }) =>
    lines.filter((line, index) => line.trim() && !code[index]?.trim() && !inString[index]),
  );
  const isKept = (line: string): boolean => next.includes(line) || mostLike(line, next, String, 0.6) !== undefined;
  return old.every(isKept) && !next.some((line) => !old.includes(line) && isPlaceholder(line));
}
