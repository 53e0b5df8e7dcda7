/** Decides which of a block's statements count, and which statement of the file each one is a version of. */

import { definitionsOf, isCallable, isMethod, type Statement, shortName, textOf } from "./outline";
import { isPlaceholder } from "./placeholder";
import type { Purpose } from "./purpose";
import { mostLike, withoutSpacing } from "./similarity";
import type { Source } from "./source";

export interface Sides {
  file: Source;
  block: Source;
  purpose: Purpose;
}

/** From a statement of the block to the file's. */
export type Pairs = Map<Statement, Statement>;

/** How alike two nameless statements must be to count as versions of one: in a whole file, and in an excerpt. */
export const ALIKE = { whole: 0.4, excerpt: 0.7 };
const PRINTS = /^(console\.|print|assert|expect\(|test\(|it\(|describe\(|puts |fmt\.Print|if __name__)/;
const EXAMPLE = /example|usage|\btest|使用例|テスト|пример|провер/i;

export function pairStatements(sides: Sides, olds: Statement[], news: Statement[], isTop: boolean): Pairs {
  const { file, block, purpose } = sides;
  const pairs: Pairs = new Map();
  const free = new Set(olds);
  const pairBy = (fits: (old: Statement, next: Statement) => boolean, least = 0): void => {
    for (const next of news.filter((each) => !pairs.has(each))) {
      const candidates = [...free].filter((old) => fits(old, next));
      const old = mostLike(textOf(block, next), candidates, (each) => textOf(file, each), least);
      if (old && free.delete(old)) pairs.set(next, old);
    }
  };
  const line = (source: Source, { header }: Statement): string => withoutSpacing(source.lines[header] ?? "");
  const hasSameStart = (old: Statement, next: Statement): boolean =>
    old.name === next.name && line(file, old) === line(block, next);
  const members = isTop ? definitionsOf(file).filter(({ parents }) => parents.length) : [];
  const isForMember = (old: Statement, next: Statement): boolean =>
    isMethod(block, next) && !isMethod(file, old) && members.some(({ name }) => name === next.name);
  const isNamed = (each: Statement): boolean => Boolean(each.name) && purpose.words.includes(shortName(each));

  // Overloads share a name, so those with the same first line are paired first.
  pairBy(hasSameStart, 1);
  pairBy((old, next) => Boolean(old.name) && hasSameStart(old, next));
  pairBy(
    (old, next) => Boolean(old.name) && old.name === next.name && !isForMember(old, next) && !isOverload(sides, next),
  );
  pairBy((old, next) => /^(module\.)?exports\./.test(old.name) && shortName(old) === shortName(next));
  if (purpose.renames) {
    pairBy((old, next) => isNamed(old) && isNamed(next));
    pairBy((old, next) => isNamed(old) && Boolean(next.name), ALIKE.excerpt);
  }
  const isWhole = ![...free].some(({ name }) => name) && (pairs.size > 0 || news.length >= olds.length);
  const areNameless = (old: Statement, next: Statement): boolean => !old.name && !next.name;
  if (isWhole || !purpose.adds) pairBy(areNameless, isWhole && !purpose.adds ? ALIKE.whole : ALIKE.excerpt);
  // A script that defines nothing can only be given whole, however much it has changed.
  const isScript = isTop && !olds.some(isCallable) && news.length >= olds.length;
  if (isScript && isWhole && !purpose.adds) pairBy(areNameless);
  return pairs;
}

export function isOverload({ file, purpose }: Sides, { kind }: Statement): boolean {
  return purpose.overloads && kind === "function" && file.language === "braces";
}

/** A model may quote the old version before it gives the new one. */
export function isSuperseded({ file, block }: Sides, next: Statement, news: Statement[], olds: Statement[]): boolean {
  const mayRepeat = file.language === "braces" || next.header > next.start || next.end - next.start === 1;
  if (!isCallable(next) || olds.filter(({ name }) => name === next.name).length > 1) return false;
  const header = block.code[next.header];
  return news.some(
    (later) =>
      later.start > next.start &&
      later.name === next.name &&
      (!mayRepeat || /=/.test(header ?? "") || block.code[later.header] === header),
  );
}

/** `...`, alone or as all of the body of a definition that the file has, stands for what the block leaves out. */
export function isFiller({ block }: Sides, next: Statement, olds: Statement[]): boolean {
  const [first = "", ...body] = block.lines.slice(next.header, next.end).filter((line) => line.trim());
  if (!body.length && isPlaceholder(first.replace(/,\s*$/, ""))) return true;
  const isStub = body.length
    ? body.some(isPlaceholder) && body.every((line) => isPlaceholder(line) || /^\s*(pass|end|[)}\];,]+)\s*$/.test(line))
    : /[:{]\s*(\.\.\.|…|\/\* *\.\.\. *\*\/)[\s};,]*$/.test(first);
  return isStub && Boolean(next.name) && olds.some(({ name }) => name === next.name);
}

/** Small models follow a definition with a call that prints it, which is no part of the change. */
export function exampleIn({ block, purpose }: Sides, news: Statement[], pairs: Pairs): Statement[] {
  const prints = (each: Statement): boolean => PRINTS.test(textOf(block, each).trim());
  const last = news.findLastIndex((each) => pairs.has(each) || (isCallable(each) && !prints(each)));
  const tail = news.slice(last + 1).filter(({ name }) => !/^(module\.exports|exports\.|export )/.test(name));
  const isLabelled = ({ comment, start }: Statement): boolean =>
    EXAMPLE.test(textOf(block, { start: comment, end: start }));
  const names = news
    .slice(0, last + 1)
    .filter(isCallable)
    .map(shortName);
  const calls = tail.some((each) => names.some((name) => textOf(block, each).includes(`${name}(`)));
  return calls && !purpose.demonstrates && tail.some((each) => prints(each) || isLabelled(each)) ? tail : [];
}
