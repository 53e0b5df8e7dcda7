/** Turns code and prose into the terms by which they are matched. */

const RUN = /[A-Za-z][A-Za-z\d_]*|\p{Script=Cyrillic}+|\p{Script=Han}+|[\p{Script=Katakana}ー]+/gu;
const IDENTIFIER_PART = /[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+/g;
const ENGLISH_ENDING = /(?:ations?|at(?:es?|ed|ing)|ions?|ings?|ie[sd]|ed|es|(?<![su])s|e|y)$/;
const RUSSIAN_ENDING =
  /(?:[аяи]ми|[ое]го|[ое]му|[аеияю]т(?:ся)?|[аеия]ть(?:ся)?|[ое][вйм]|[ая][мхя]|[иы][ейх]|ую|[аеиоуыьюя])$/;
const MIN_STEM = 3;
/** Anything longer is a hash or encoded data. */
const MAX_WORD = 60;

/** A word without its ending, so that "discounts" finds "discount", and "скидку" finds "скидка". Always a prefix of the word. */
export function stem(word: string): string {
  const lower = word.toLowerCase();
  const shortened = [
    lower.replace(/^[a-z]/.test(lower) ? ENGLISH_ENDING : RUSSIAN_ENDING, ""),
    lower.replace(/e?[sd]$|e$|ing$/, ""),
  ];
  // "wrapped" doubles the last letter of "wrap".
  return (shortened.find((each) => each.length >= MIN_STEM) ?? lower).replace(/(?<=..)([bgmnpt])\1$/, "$1");
}

/** `memberDiscount` and `member_discount` both give "member", "discount" and "memberdiscount". */
function termsOfRun(run: string): string[] {
  if (run.length < 2 || run.length > MAX_WORD) return [];
  // Japanese has no spaces, so each pair of characters stands for a word.
  if (run.charCodeAt(0) >= 0x3000) return Array.from({ length: run.length - 1 }, (_, at) => run.slice(at, at + 2));
  const parts = run.match(IDENTIFIER_PART) ?? [run];
  const terms = parts.filter((part) => part.length > 1).map(stem);
  return parts.length > 1 ? [...terms, stem(parts.join(""))] : terms;
}

/** How often each term stands in the text. */
export function countTerms(text: string): Map<string, number> {
  const runs = new Map<string, number>();
  for (const run of text.match(RUN) ?? []) runs.set(run, (runs.get(run) ?? 0) + 1);
  const counts = new Map<string, number>();
  for (const [run, count] of runs)
    for (const term of termsOfRun(run)) counts.set(term, (counts.get(term) ?? 0) + count);
  return counts;
}

export const termsIn = (text: string): string[] => [...countTerms(text).keys()];

export const identifiersIn = (code: string): string[] => code.match(/[A-Za-z_$][\w$]*/g) ?? [];
