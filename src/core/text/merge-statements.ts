/** Works out which lines of a file each of a block's statements replaces or joins. */

import { EXPORT_LIST, lostVariables, withForgotten } from "./forgotten";
import { bodyOf, definitionsOf, isCallable, isMethod, membersOf, type Statement, shortName, textOf } from "./outline";
import {
  ALIKE,
  exampleIn,
  isFiller,
  isOverload,
  isSuperseded,
  type Pairs,
  pairStatements,
  type Sides,
} from "./pair-statements";
import { isPlaceholder } from "./placeholder";
import { mayDropName, Unmergeable } from "./purpose";
import { reindented } from "./reindent";
import { mostLike, similarity, withoutSpacing } from "./similarity";
import { indentOf } from "./source";
import type { Splice } from "./splice";

type Position = { before: Statement } | { after: number };

export class StatementMerge {
  readonly splices: Splice[] = [];
  /** The names of the file's definitions that the block has a version of. */
  readonly matched: string[] = [];
  /** Whether the block leaves out anything of the file, which therefore stays. */
  keptAny = false;
  skippedExample = false;

  constructor(private readonly sides: Sides) {}

  /** Merges the statements of one level. `end` is the line before which an addition goes when nothing places it. */
  merge(olds: Statement[], written: Statement[], end: number, isTop = true): void {
    const { sides } = this;
    const news = written.filter((each) => !isSuperseded(sides, each, written, olds) && !isFiller(sides, each, olds));
    const pairs = pairStatements(sides, olds, news, isTop);
    const example = isTop ? exampleIn(sides, news, pairs) : [];
    this.skippedExample ||= example.length > 0;
    const placed = news.filter((each) => !example.includes(each));
    const partners = placed.map((each) => pairs.get(each));
    for (const [index, next] of placed.entries()) {
      const old = pairs.get(next);
      if (old) this.replace(old, next);
      if (old || (isTop && this.mergeAsMember(next))) continue;
      const [previous, following] = [partners.slice(0, index).findLast(Boolean), partners.slice(index).find(Boolean)];
      if (isTop && !previous && !following && !news.some(isCallable)) this.refuseFragment(next);
      const lastOfKind = olds.findLast((each) => (isCallable(next) ? isCallable(each) : each.kind === next.kind));
      const before = following ?? (lastOfKind ? undefined : olds.find((each) => this.comesLast(each, next)));
      const position = before && !previous ? { before } : { after: (previous ?? lastOfKind)?.end ?? end };
      this.insert(next, olds[0], position);
    }
    this.settleLeftOut(olds, pairs);
  }

  private replace(old: Statement, next: Statement): void {
    const { file, block, purpose } = this.sides;
    if (old.name) this.matched.push(old.name);
    const indent = indentOf(file.lines[old.start]);
    const comments = this.commentsOf(next, indent);
    if (purpose.comments && comments.length) {
      // What stands at the very top may be the file's own heading, so a different comment goes below it.
      const isHeading =
        old.comment === 0 && similarity(comments.join(" "), textOf(file, { start: 0, end: old.start })) < ALIKE.whole;
      this.splices.push({ start: isHeading ? old.start : old.comment, end: old.start, lines: comments });
    }
    const [oldBody, newBody] = this.goesByMembers(old, next) ? [bodyOf(file, old), bodyOf(block, next)] : [];
    if (!oldBody || !newBody) this.refuseLoss(old, next);
    const written = reindented(block, next.start, (oldBody && newBody?.from) ?? next.end, indent, file);
    const lines = oldBody && newBody && old.kind === "value" ? written : withForgotten(this.sides, old, next, written);
    this.keptAny ||= lines !== written;
    if (!oldBody || !newBody) {
      this.splices.push({ start: old.start, end: old.end, lines: old.isEntry ? this.closedLike(old, lines) : lines });
      return;
    }
    this.splices.push({ start: old.start, end: oldBody.from, lines });
    this.merge(membersOf(file, old), membersOf(block, next), oldBody.to, false);
  }

  /** A class is merged member by member. So is an object, a struct or a suite, when the block gives only some of it. */
  private goesByMembers(old: Statement, next: Statement): boolean {
    if (old.kind === "container") return next.kind === "container";
    return old.kind === next.kind && this.lostMembers(old, next).length > 0;
  }

  private lostMembers(old: Statement, next: Statement): string[] {
    const { file, block, purpose } = this.sides;
    const olds = membersOf(file, old);
    const news = membersOf(block, next).filter((each) => !isFiller(this.sides, each, olds));
    const isLost = (member: Statement): boolean => {
      const version = news.find(({ name }) => name === member.name);
      if (version) return this.lostMembers(member, version).length > 0;
      // A version on one line has no members that an outline could list.
      const isInLine = !bodyOf(block, next) && textOf(block, next).includes(member.name);
      return !isInLine && !mayDropName(purpose, member.name);
    };
    return olds.filter((member) => member.name && isLost(member)).map(({ name }) => name);
  }

  /** For a definition that is about to be replaced whole. */
  private refuseLoss(old: Statement, next: Statement): void {
    const { file, block } = this.sides;
    const own = file.lines.slice(old.start, old.end).map(withoutSpacing);
    const dots = block.lines
      .slice(next.start, next.end)
      .find(
        (line, index) =>
          !block.inString[next.start + index] && isPlaceholder(line) && !own.includes(withoutSpacing(line)),
      );
    if (dots) throw new Unmergeable(`"${dots.trim()}" stands for code that it leaves out. Give whole definitions`);
    const isList = EXPORT_LIST.test(old.name) && membersOf(file, old).every(({ start, end }) => end - start === 1);
    const lost = [...(isList ? [] : this.lostMembers(old, next)), ...lostVariables(this.sides, old, next)];
    if (lost.length)
      throw new Unmergeable(`its ${next.name} leaves out ${lost.slice(0, 5).join(", ")}. Give all of it`);
  }

  /** An entry of an object or a struct ends in a comma if the one that it replaces or stands beside does. */
  private closedLike({ end }: Statement, lines: string[], isFollowed = false): string[] {
    const last = lines.at(-1) ?? "";
    const wantsComma = isFollowed || /,\s*$/.test(this.sides.file.code[end - 1] ?? "");
    return wantsComma && !/[,;]\s*(\/\/.*|#.*)?$/.test(last) ? lines.with(-1, withComma(last)) : lines;
  }

  /** A method or an inner function is often given without what surrounds it. False when `next` is neither. */
  private mergeAsMember(next: Statement): boolean {
    const { file, block, purpose } = this.sides;
    if (next.kind !== "function") return false;
    const all = definitionsOf(file);
    const [looksLikeMethod, isIndented] = [isMethod(block, next), indentOf(block.lines[next.header]) !== ""];
    const namesakes = all.filter(({ name, parents }) => name === next.name && parents.length);
    const candidates = namesakes.filter(
      (each) =>
        !isOverload(this.sides, next) &&
        (looksLikeMethod || isIndented || !purpose.adds || each.header > each.start || file.language === "braces"),
    );
    const named = candidates.filter(({ parents }) => parents.some(({ name }) => purpose.words.includes(name)));
    const chosen = named.length ? named : candidates;
    if (new Set(chosen.map(({ parents }) => parents.at(-1)?.start)).size > 1)
      throw new Unmergeable(`several classes define ${next.name}. Give it inside its class`);
    const member = mostLike(textOf(block, next), chosen, (each) => textOf(file, each));
    if (member) {
      if (member.isEntry && !looksLikeMethod && !next.isEntry)
        throw new Unmergeable(`${next.name} is part of ${member.parents.at(-1)?.name}. Give it inside that`);
      this.replace(member, next);
      return true;
    }

    const hasOwnFunctions = all.some(({ kind, parents }) => kind === "function" && !parents.length);
    const containers = all.filter(
      (each) => each.kind === "container" || (each.kind === "value" && membersOf(file, each).some(isCallable)),
    );
    if (!containers.length || !(looksLikeMethod || (/^(braces|script)$/.test(file.language) && !hasOwnFunctions)))
      return false;
    const owners = containers.length === 1 ? containers : containers.filter(({ name }) => purpose.words.includes(name));
    const last = owners.length === 1 && owners[0] ? membersOf(file, owners[0]).at(-1) : undefined;
    if (!last) throw new Unmergeable(`it does not say which class ${next.name} belongs to. Give it inside its class`);
    this.insert(next, last, { after: last.end });
    return true;
  }

  /** Lines from inside a function would otherwise be added to the file's end, where they mean something else. */
  private refuseFragment(next: Statement): void {
    const { file, block, purpose } = this.sides;
    const first = block.lines[next.start] ?? "";
    const isInner = file.lines.some((line) => indentOf(line) && similarity(line, first) >= ALIKE.excerpt);
    const isStray = next.kind === "other" && (!purpose.adds || /^\s*(return|yield|break|continue)\b/.test(first));
    if (isInner || isStray || indentOf(first))
      throw new Unmergeable("it holds loose lines. Give the whole function that they belong to, or the whole file");
  }

  /** A new function goes before the code that starts the program, and a new value before the functions that use it. */
  private comesLast(old: Statement, next: Statement): boolean {
    const isEntry = EXPORT_LIST.test(old.name) || /^if __name__/.test(this.sides.file.lines[old.start] ?? "");
    const isExport = /^(module\.exports|exports\.|export )/.test(next.name);
    return (
      next.kind !== "other" && !isExport && (isEntry || (next.kind === "value" && isCallable(old) && old.comment > 0))
    );
  }

  /** `sibling` is any of the file's statements at the level where `next` goes. */
  private insert(next: Statement, sibling: Statement | undefined, at: Position): void {
    const { file, block } = this.sides;
    const indent = indentOf(file.lines[sibling?.start ?? -1]);
    const written = [...this.commentsOf(next, indent), ...reindented(block, next.start, next.end, indent, file)];
    const takesCommas = sibling?.isEntry && file.language !== "go" && !/;\s*$/.test(file.code[sibling.end - 1] ?? "");
    const lines = sibling && takesCommas ? this.closedLike(sibling, written, true) : written;
    const isSpaced =
      isCallable(next) || ("before" in at ? isCallable(at.before) : block.lines[next.comment - 1] === "");
    const gap = !isSpaced || sibling?.isEntry ? [] : file.language === "python" && !indent ? ["", ""] : [""];
    if ("before" in at) {
      const start = /^#!|coding[:=]/.test(file.lines[at.before.comment] ?? "") ? at.before.start : at.before.comment;
      this.splices.push({ start, end: start, lines: [...lines, ...gap] });
      return;
    }
    if (takesCommas) this.addComma(at.after);
    this.splices.push({ start: at.after, end: at.after, lines: [...gap, ...lines] });
  }

  /** The last entry of an object may have no comma, and needs one once another follows it at line `end`. */
  private addComma(end: number): void {
    const { lines, code } = this.sides.file;
    if (/,\s*$/.test(code[end - 1] ?? "")) return;
    const own = this.splices.find((each) => each.end === end && each.start < end);
    const splice = own ?? { start: end - 1, end, lines: lines.slice(end - 1, end) };
    if (!own) this.splices.push(splice);
    const last = splice.lines.at(-1) ?? "";
    if (!/,\s*(\/\/.*|#.*)?$/.test(last)) splice.lines = splice.lines.with(-1, withComma(last));
  }

  /** Only a block that holds all the rest shows that it left something out on purpose, and only the task can ask for that. */
  private settleLeftOut(olds: Statement[], pairs: Pairs): void {
    const { file, block, purpose } = this.sides;
    const taken = new Set(pairs.values());
    const left = olds.filter((old) => !taken.has(old));
    // If the block changes a definition, a task such as "remove the print from circle" was about its inside.
    const changesNothingElse = [...pairs].every(
      ([next, old]) => withoutSpacing(textOf(block, next)) === withoutSpacing(textOf(file, old)),
    );
    const isUnwanted = (old: Statement): boolean =>
      old.name
        ? purpose.toRemove.includes(shortName(old))
        : changesNothingElse &&
          (textOf(file, old).match(/[\w$]{3,}/g) ?? []).some((word) => purpose.toRemove.includes(word));
    if (pairs.size && left.every(isUnwanted)) for (const old of left) this.remove(old);
    else this.keptAny ||= left.length > 0;
  }

  private remove({ comment, start, end }: Statement): void {
    const { lines } = this.sides.file;
    let [from, to] = [comment || start, end];
    while (lines[to] === "") to++;
    // At the end of a file or a class, the blank lines to take are those above.
    const isLast = to === lines.length || (to === end && indentOf(lines[to]).length < indentOf(lines[start]).length);
    while (isLast && lines[from - 1] === "") from--;
    this.splices.push({ start: from, end: to, lines: [] });
  }

  private commentsOf({ comment, start }: Statement, indent: string): string[] {
    const { file, block } = this.sides;
    return reindented(block, comment, start, indent, file).filter((line) => !isPlaceholder(line));
  }
}

/** The comma goes before a comment at the line's end. */
const withComma = (line: string): string => line.replace(/(\s+(\/\/|#) [^"']*)?\s*$/, ",$1");
