import { linesOf } from "../tools/files";
import { escapeRegExp, HIDDEN_KEY } from "../util";

const COMMENT = /^\s*(?:\/\/|#|\/\*|\{\/\*|<!--|--|;|\(|\[|\.\.\.|…)/;
const ELISION = new RegExp(
  [
    String.raw`\b(?:rest|remainder) of (?:the )?(?:\w+ )?(?:code|file|class|function|module|implementation|methods?|content)\b`,
    String.raw`\b(?:existing|previous|original|remaining|other|rest)\b.{0,40}\b(?:unchanged|the same|as before|omitted|here)\b`,
    String.raw`(?:\.\.\.|…).{0,20}\b(?:existing|unchanged|omitted|remaining|rest|same as)\b`,
    String.raw`\b(?:existing|unchanged|omitted|remaining)\b.{0,30}(?:\.\.\.|…)`,
    String.raw`\b(?:code|everything else) (?:is |remains |stays )?(?:unchanged|the same|omitted)\b`,
    "characters removed to save room",
    "(?:以下|残り|既存|その他|他の).{0,20}(?:省略|同じ|そのまま|変更なし|変更無し)|中略|以下略",
    "(?:остальн|существующ|прежн).{0,40}(?:без изменений|не измен|тот же|как было|код)",
  ].join("|"),
  "i",
);

/** `...rest,` and `[...existing]` are code. */
const SPREAD = /^\s*[([]?[\w\s,]*\.\.\.[\w$]+\s*(?:[,.()[\]};:]|$)/;
const ONLY_DOTS = /^\s*(?:\/\/|#|\{?\/\*|<!--|--)\s*(?:\.\.\.|…)\s*(?:\*\/\}?|-->)?\s*$/;
const UNMISTAKABLE = /\.\.\.|…|unchanged|省略|без изменений/i;

/** Whether a line is a comment that stands for omitted code. */
export function isPlaceholder(line: string): boolean {
  return (
    ONLY_DOTS.test(line) ||
    /^\s*(\.\.\.|…)\s*$/.test(line) ||
    (COMMENT.test(line) && ELISION.test(line) && !SPREAD.test(line))
  );
}

/** Throws when a new comment such as "rest unchanged" stands where real code was, or the key's stand-in where the key was. */
export function refusePlaceholder(before: string, after: string): void {
  const [old, next] = [linesOf(before), linesOf(after)];
  const [had, has] = [new Set(old), new Set(next)];
  if (next.some((line) => !had.has(line) && standsForKey(line, old, has))) {
    throw new Error(
      `Nothing was written: ${HIDDEN_KEY} only hides the real key from you, and would replace it. Change the text around it with edit_file.`,
    );
  }
  const lost = old.filter((line) => line.trim() && !has.has(line) && !COMMENT.test(line)).length;
  const standsForCode = (line: string): boolean => {
    if (ONLY_DOTS.test(line)) return old.length - next.length > 2;
    if (!COMMENT.test(line) || !ELISION.test(line) || SPREAD.test(line)) return false;
    // New code can outweigh what was dropped, so a file that grew is not proof that nothing was.
    return next.length <= old.length || (lost > 2 && UNMISTAKABLE.test(line));
  };
  const placeholder = lost && next.find((line) => !had.has(line) && line.length < 200 && standsForCode(line));
  if (!placeholder) return;
  throw new Error(
    `Nothing was written: "${placeholder.trim()}" would replace real code. Write the code in full, or change only the part concerned with edit_file.`,
  );
}

function standsForKey(line: string, old: string[], kept: Set<string>): boolean {
  const [start = "", end] = line.trim().replace(/,$/, "").split(HIDDEN_KEY);
  if (end === undefined) return false;
  const withKey = new RegExp(`^\\s*${escapeRegExp(start)}\\S{12,}${escapeRegExp(end)},?\\s*$`);
  return old.some((each) => !kept.has(each) && withKey.test(each));
}
