/** Tells from its place, whatever its words, that a comment may stand for code which a block leaves out. */
import { commonLines, type Pair } from "../../text/diff";
import { countUpTo } from "../../text/positions";
import { withoutSpacing } from "../../text/similarity";
import { type Item, type Outline, type Range, textOf } from "../item";
import type { Sides } from "./sides";

/** A comment, or a line of code cut at its braces and semicolons, so that a one-liner compares with the long form. */
interface Phrase {
  text: string;
  isComment: boolean;
}

function phrasesOf(source: Outline, { start, end }: Range): Phrase[] {
  const phrases: Phrase[] = [];
  const addCode = (from: number, to: number): void => {
    for (const text of source.text.slice(from, to).split(/[\n{};]/))
      if (/[\p{L}\p{N}]/u.test(text) && text.trim() !== "pass")
        phrases.push({ text: withoutSpacing(text), isComment: false });
  };
  const before = (offset: number): number => countUpTo(source.comments, offset - 1, (comment) => comment.start);
  let at = start;
  for (const comment of source.comments.slice(before(start), before(end))) {
    addCode(at, comment.start);
    phrases.push({ text: withoutSpacing(textOf(source, comment)), isComment: true });
    at = comment.end;
  }
  addCode(at, end);
  return phrases;
}

const textsOf = (phrases: Phrase[]): string[] => phrases.map(({ text }) => text);

/** The code in a range, in parts that do not depend on how it is laid out. */
export const codePhrasesOf = (source: Outline, range: Range): string[] =>
  phrasesOf(source, range).flatMap((phrase) => (phrase.isComment ? [] : phrase.text));

/** A new comment of `next` that stands where code of `old` is gone, with too little new code to take its place. */
export function commentForLostCode({ file, block }: Sides, old: Item, next: Item): string | undefined {
  const written = phrasesOf(block, { start: next.head, end: next.end });
  if (!written.some(({ isComment }) => isComment)) return undefined;
  const own = phrasesOf(file, { start: old.doc && !next.doc ? old.doc.end : old.head, end: old.end });
  const known = new Set(textsOf(own));
  const end: Pair = [own.length, written.length];
  let [oldAt, nextAt] = [0, 0];
  for (const [oldTo, nextTo] of [...commonLines(textsOf(own), textsOf(written)), end]) {
    const gap = written.slice(nextAt, nextTo);
    const comments = gap.filter((phrase) => phrase.isComment && !known.has(phrase.text));
    const added = gap.filter(({ isComment }) => !isComment).length;
    // Code that is commented out is not left out.
    const commented = textsOf(comments).join("");
    const lost = own.slice(oldAt, oldTo).filter((each) => !each.isComment && !commented.includes(each.text)).length;
    // A fix with a remark may well be a line shorter. A list has no such reason to lose items.
    const mayLose = !added ? 0 : old.kind === "value" ? added - 1 : added + 1;
    if (comments[0] && lost > mayLose) return comments[0].text;
    [oldAt, nextAt] = [oldTo + 1, nextTo + 1];
  }
  return undefined;
}
