/** Turns a reply's code blocks for one file into its new text. A block changes what it holds, and every other byte stays. */

import { suffixOf } from "../../paths/names";
import type { Parser } from "../../ports/parser";
import { followLineEnds, withLf } from "../../text/line-ends";
import { applyHunksTo, parsePatch, writePatch } from "../../text/patch";
import { isPlaceholder } from "../../text/placeholder";
import { lineEnd, lineStart } from "../../text/positions";
import { oneLine, unique } from "../../util";
import { definitionsOf, type Outline, shortName } from "../item";
import { type Language, languageOf } from "../languages";
import { type ReadOutline, readerFor } from "../outline";
import { parseBlock } from "./block";
import { DefinitionMerge } from "./definitions";
import type { Mentions } from "./left-out";
import { likeness, minus, solidLines } from "./likeness";
import { placeLines, quotationsOf, replaceQuotation } from "./lines";
import type { Sides } from "./sides";
import { removal, spliced } from "./splices";
import { GIVE_WHOLE_OR_DIFF, LooseLines, Unmergeable } from "./unmergeable";

export interface Change {
  blocks: string[];
  /** The reply says that its last block is the whole file. */
  isWhole?: boolean;
  /** The only block takes the place of this line, counted from 1. */
  line?: number;
  /** The definitions that the reply says to remove. */
  remove?: string[];
}

export interface Merged {
  text: string;
  /** What the model should know about how its blocks were taken. */
  remarks: string[];
}

interface Step extends Merged {
  matched: string[];
}

const unchanged = (text: string): Step => ({ text, remarks: [], matched: [] });
const ended = (text: string): string => (text && !text.endsWith("\n") ? `${text}\n` : text);

/** Throws Unmergeable, with the reason, where more than one reading fits, or none. */
export async function mergeBlocks(
  parser: Parser,
  path: string,
  original: string,
  change: Change,
  mentions: Mentions,
): Promise<Merged> {
  const language = languageOf(path);
  const before = ended(withLf(original));
  const merger = new Merger(path, mentions, language && { language, read: await readerFor(parser, language) });
  const merged = merger.mergeChange(before, change);
  const text = (change.remove ?? []).reduce((each, name) => merger.remove(each, name), merged.text);
  if (text === before) return { text: original, remarks: merged.remarks };
  merger.refuseNewErrors(before, text);
  const endsAsBefore = !original || /[\r\n]$/.test(original) ? text : text.replace(/\n$/, "");
  return { text: followLineEnds(original, endsAsBefore), remarks: unique(merged.remarks) };
}

class Merger {
  private readonly outlines = new Map<string, Outline | undefined>();

  constructor(
    private readonly path: string,
    private readonly mentions: Mentions,
    private readonly syntax?: { language: Language; read: ReadOutline },
  ) {}

  mergeChange(before: string, { blocks: written, isWhole, line, remove }: Change): Merged {
    if (line) {
      const lines = before.split("\n");
      return unchanged(lines.with(line - 1, written[0] ?? "").join("\n"));
    }
    const blocks = written.map((block) => ended(withoutLineNumbers(withLf(block))));
    if (isWhole) return unchanged(blocks.at(-1) ?? "");
    const merged = this.mergeAll(before, blocks, false);
    return merged.text === before && !remove?.length ? this.mergeAll(before, blocks, true) : merged;
  }

  /** Where two blocks hold the same definition, the last counts, unless it only quotes the old code. */
  private mergeAll(before: string, blocks: string[], isLiteral: boolean): Step {
    const result = unchanged(before);
    for (const [index, block] of blocks.entries()) {
      if (result.text !== before && this.quotes(before, block, result.matched)) continue;
      const step = this.merge(result.text, block, isLiteral, blocks[index - 1]);
      result.text = step.text;
      result.remarks.push(...step.remarks);
      result.matched = result.matched.concat(step.matched);
    }
    return result;
  }

  /** The old code, perhaps with a comment that points at the bug. */
  private quotes(before: string, block: string, changed: string[]): boolean {
    if (quotationsOf(block, before).length) return true;
    const parsed = this.syntax && parseBlock(block, this.syntax.language, this.read);
    const file = this.read(before);
    if (!parsed?.items.some(({ name }) => changed.includes(name)) || !file) return false;
    return parsed.items.every((item) => quotationsOf(codeOf(parsed, item.start, item.end), codeOf(file)).length > 0);
  }

  private merge(text: string, code: string, isLiteral: boolean, previous?: string): Step {
    if (!code.trim()) return unchanged(text);
    if (isDiff(this.path, code)) return unchanged(applyDiff(this.path, text, code));
    if (!text.trim()) return unchanged(code);
    const file = this.read(text);
    const block = file && this.syntax && parseBlock(code, this.syntax.language, this.read);
    let refusal = new Unmergeable(`it does not show which lines it replaces. ${GIVE_WHOLE_OR_DIFF}`);
    if (this.syntax && !block) refusal = new Unmergeable(`the file is too large to parse. ${GIVE_WHOLE_OR_DIFF}`);
    else if (block?.errors && (!file?.errors || this.syntax?.language.isData) && !this.syntax?.language.hasMacros)
      refusal = syntaxError(block);
    else if (
      file?.items.length &&
      block?.items.length &&
      this.syntax &&
      !(file.errors && this.syntax.language.isData)
    ) {
      try {
        return this.byDefinitions({ path: this.path, language: this.syntax.language, file, block }, code, isLiteral);
      } catch (error) {
        if (!(error instanceof Unmergeable)) throw error;
        if (quotationsOf(code, text).length) return unchanged(text);
        // The tree of a broken file is no evidence, so there its lines decide.
        if (!(error instanceof LooseLines) && !file.errors) throw error;
        refusal = error;
      }
    }
    const placed = (previous && replaceQuotation(text, previous, code)) || placeLines(text, code, this.mentions);
    if (placed === undefined) throw refusal;
    return unchanged(placed);
  }

  private byDefinitions(sides: Sides, code: string, isLiteral: boolean): Step {
    const { file, block } = sides;
    const merge = new DefinitionMerge(sides, this.mentions, isLiteral);
    const text = merge.run();
    const { matched, remarks, skippedAny } = merge;
    if (!matched.length && quotationsOf(code, file.text).length) return unchanged(file.text);
    const [written, merged] = [solidLines(code), solidLines(text)];
    const [unused, kept] = [minus(written, merged), minus(merged, written)];
    // A block that holds all of the file is the file, with its own order and the comments between its definitions.
    const isReworded = (line: string): boolean => unused.some((each) => likeness(line, each) >= 0.5);
    const holdsAll =
      kept.length <= Math.min(unused.length, 50) && kept.every(isReworded) && !unused.some(isPlaceholder);
    const differs = written.join("\n") !== merged.join("\n");
    if (
      holdsAll &&
      differs &&
      !skippedAny &&
      !block.isFramed &&
      /^\n*\S/.test(code) &&
      codeLines(this.read(text), kept) === 0
    )
      return { text: code, matched, remarks };
    if (
      unused.some((line) => /^#\s*(if|el|endif)/.test(line)) &&
      sides.language.name !== "python" &&
      !sides.language.isData
    )
      throw new LooseLines();
    return { text, matched, remarks };
  }

  remove(text: string, name: string): string {
    const file = this.read(text);
    const [item, other] = file
      ? definitionsOf(file).filter((each) =>
          [each.name, shortName(each), `${each.parent?.name}.${each.name}`].includes(name),
        )
      : [];
    if (!file || !item || other)
      throw new Unmergeable(
        `it has ${other ? "several definitions" : "no definition"} called ${name} to remove. Give a diff`,
      );
    const siblings = item.parent?.members ?? file.items;
    return spliced(text, removal(file, item, item, siblings[siblings.indexOf(item) - 1]));
  }

  /** Some real files have errors as they are, by the grammar's lights, so only more of them count. */
  refuseNewErrors(before: string, after: string): void {
    if (!before.trim() && this.syntax?.language.hasMacros) return;
    const [old, next] = [this.read(before), this.read(after)];
    if (old && next && next.errors > old.errors) throw syntaxError(next, old.errors === 0);
  }

  private readonly read = (text: string): Outline | undefined => {
    if (!this.outlines.has(text)) this.outlines.set(text, this.syntax?.read(text));
    return this.outlines.get(text);
  };
}

/** A part of the text without its comments. */
function codeOf({ text, comments }: Outline, start = 0, end = text.length): string {
  const inside = comments.filter((each) => each.start >= start && each.end <= end);
  return spliced(
    text.slice(start, end),
    inside.map((each) => ({ start: each.start - start, end: each.end - start, text: "" })),
  );
}

/** How many of these lines of the file hold code. */
function codeLines(file: Outline | undefined, lines: string[]): number {
  return lines.length && file ? lines.length - minus(lines, solidLines(codeOf(file))).length : lines.length;
}

function syntaxError({ text, firstError = 0 }: Outline, showsLine = true): Unmergeable {
  const line = oneLine(text.slice(lineStart(text, firstError), lineEnd(text, firstError)), 80);
  const place = showsLine && /\w\w/.test(line) && !line.includes("class _") ? ` near "${line}"` : "";
  return new Unmergeable(`it would leave a syntax error${place}. Give whole definitions that parse`);
}

/** A model that was shown numbered lines may copy the numbers. */
function withoutLineNumbers(block: string): string {
  const lines = block.replace(/\n$/, "").split("\n");
  const first = Number.parseInt(lines[0] ?? "", 10);
  const isNumbered =
    lines.length > 1 && lines.every((line, index) => Number(/^ +(\d+):( |$)/.exec(line)?.[1]) === first + index);
  return isNumbered ? block.replace(/^ +\d+: ?/gm, "") : block;
}

const isDiff = (path: string, block: string): boolean =>
  !/^(diff|patch)$/.test(suffixOf(path)) && block.split("\n", 5).some((line) => /^@@( |$)/.test(line));

function applyDiff(path: string, text: string, diff: string): string {
  const lines = diff.replace(/\n$/, "").split("\n");
  const body = lines.slice(lines.findIndex((line) => line.startsWith("@@")));
  try {
    const [patch] = parsePatch(writePatch("Update", path, body));
    const patched = applyHunksTo(text, patch?.kind === "Update" ? patch.hunks : []);
    if ("miss" in patched) throw new Error(patched.miss);
    return patched.text;
  } catch {
    throw new Unmergeable("it is a diff that does not fit the file. Give the new code itself");
  }
}
