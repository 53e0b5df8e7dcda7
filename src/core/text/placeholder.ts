import { escapeRegExp, HIDDEN_KEY, HIDDEN_LINE } from "../util";
import { linesOf } from "./lines";
import { ELISION, SURE_ELISION } from "./word-lists";

const COMMENT = /^\s*(?:\/\/|#|\/\*|\{\/\*|<!--|--|;|\(|\[|\.\.\.|…)/;
/** `...rest,` and `[...existing]` are code. */
const SPREAD = /^\s*[([]?[\w\s,]*\.\.\.[\w$]+\s*(?:[,.()[\]};:]|$)/;
const ONLY_DOTS = /^\s*(?:\/\/|#|\{?\/\*|<!--|--)\s*(?:\.\.\.|…)\s*(?:\*\/\}?|-->)?\s*$/;
const LONGEST = 200;
/** Whether a line is a comment that stands for omitted code. */
export function isPlaceholder(line: string): boolean {
  return (
    ONLY_DOTS.test(line) ||
    /^\s*(\.\.\.|…)\s*$/.test(line) ||
    (line.length < LONGEST && COMMENT.test(line) && ELISION.test(line) && !SPREAD.test(line))
  );
}

/** Throws when a new comment such as "rest unchanged" stands where real code was, or the key's stand-in where the key was. */
export function refusePlaceholder(before: string, after: string): void {
  const [old, next] = [linesOf(before), linesOf(after)];
  const [had, has] = [new Set(old), new Set(next)];
  const mark = [HIDDEN_KEY, HIDDEN_LINE].find((each) =>
    next.some((line) => !had.has(line) && standsForSecret(line, each, old, has)),
  );
  if (mark) {
    throw new Error(
      `Nothing was written: ${mark} only hides the real key from you, and would replace it. Change the text around it with edit_file.`,
    );
  }
  const lost = old.filter((line) => line.trim() && !has.has(line) && !COMMENT.test(line)).length;
  const standsForCode = (line: string): boolean => {
    if (ONLY_DOTS.test(line)) return old.length - next.length > 2;
    if (!COMMENT.test(line) || !ELISION.test(line) || SPREAD.test(line)) return false;
    // New code can outweigh what was dropped, so a file that grew is not proof that nothing was.
    return next.length <= old.length || (lost > 2 && SURE_ELISION.test(line));
  };
  const placeholder = lost && next.find((line) => !had.has(line) && line.length < LONGEST && standsForCode(line));
  if (!placeholder) return;
  throw new Error(
    `Nothing was written: "${placeholder.trim()}" would replace real code. Write the code in full, or change only the part concerned.`,
  );
}

function standsForSecret(line: string, mark: string, old: string[], kept: Set<string>): boolean {
  const [start = "", end] = line.trim().replace(/,$/, "").split(mark);
  if (end === undefined) return false;
  const withKey = new RegExp(`^\\s*${escapeRegExp(start)}\\S{8,}${escapeRegExp(end)},?\\s*$`);
  return old.some((each) => !kept.has(each) && withKey.test(each));
}
