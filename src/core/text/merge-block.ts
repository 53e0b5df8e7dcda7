/** Turns a code block into a file's new text. The block is the whole file or whole definitions; what it leaves out stays. */
import { linesOf } from "../tools/files";
import { followLineEnds } from "../tools/line-ends";
import { isPlaceholder } from "../tools/placeholder";
import { parseJson } from "../util";
import { mergeImports } from "./merge-imports";
import { mergeLines, type Purpose } from "./merge-lines";
import { type Splice, StatementMerge, Unmergeable } from "./merge-statements";
import { outline } from "./outline";
import { mostLike } from "./similarity";
import { indentOf, type Language, languageOf, type Source, scan, suffixOf } from "./source";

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
  if (!filled(next).length || (isExcerpt(next, old, language) && !purpose.removes))
    return { text: original, matched: [] };
  const merged = language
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

function mergeText(path: string, old: string[], next: string[], purpose: Purpose): Merged {
  const elides = next.filter((line) => !old.includes(line) && isPlaceholder(line));
  const text = mergeLines(joined(old), joined(next.filter((line) => !elides.includes(line))), purpose);
  if (text === undefined) throw new Unmergeable("it does not show which lines it replaces. Give the whole file");
  if (suffixOf(path) === "json" && parseJson(joined(old)) !== undefined && parseJson(text) === undefined)
    throw new Unmergeable("the result would not be valid JSON. Give the whole file");
  return {
    text,
    matched: [],
    remark: text === joined(next) ? undefined : "The lines that the block left out were kept.",
  };
}

function mergeCode(path: string, file: Source, block: Source, purpose: Purpose): Merged {
  if (file.isBalanced && !block.isBalanced)
    throw new Unmergeable("its brackets do not pair up. Give whole definitions");
  const [olds = [], news = []] = [file, block].map((source) => outline(source).filter(({ kind }) => kind !== "import"));
  const imports = outline(block).filter(({ kind }) => kind === "import");
  if (!imports.length && !news.length)
    return purpose.comments
      ? mergeText(path, file.lines, block.lines, purpose)
      : { text: joined(file.lines), matched: [] };

  const merge = new StatementMerge(file, block, purpose);
  merge.merge(olds, news, outline(file).at(-1)?.end ?? file.lines.length);
  const withoutImports = scan(joined(spliced(file.lines, merge.splices)), file.language);
  const merged = outline(withoutImports).flatMap(({ kind, start, end }) =>
    kind === "import" ? [] : withoutImports.lines.slice(start, end),
  );
  const isWhole = !merge.kept && olds.length > 0;
  const mayDrop = (name: string): boolean => isWhole || (!purpose.adds && purpose.words.includes(name));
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

function spliced(lines: readonly string[], splices: readonly Splice[]): string[] {
  const parts: string[][] = [];
  let at = 0;
  // At one line, insertions come before a replacement, and in the order in which they were made.
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    parts.push(lines.slice(at, Math.max(at, splice.start)), splice.lines);
    at = Math.max(at, splice.end);
  }
  return [...parts, lines.slice(at)].flat();
}
