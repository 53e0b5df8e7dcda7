/** Pairs a block's statements with a file's, and works out which lines each one replaces or joins. */
import { isPlaceholder } from "../tools/placeholder";
import { boundName, itemsIn, withItems } from "./imports";
import type { Purpose } from "./merge-lines";
import { bodyOf, definitionsOf, membersOf, type Statement, shortName, textOf } from "./outline";
import { mostLike, similarity, withoutSpacing } from "./similarity";
import { indentOf, type Source } from "./source";

/** Replaces the file's lines from `start` up to `end`. */
export interface Splice {
  start: number;
  end: number;
  lines: string[];
}

export class Unmergeable extends Error {}

/** How alike two nameless statements must be to count as versions of one: in a whole file, and in an excerpt. */
const ALIKE = { whole: 0.4, excerpt: 0.7 };
const PRINTS = /^(console\.|print|assert|expect\(|test\(|it\(|describe\(|puts |fmt\.Print|if __name__)/;
const EXAMPLE = /example|usage|\btest|使用例|テスト|пример|провер/i;
const EXPORT_LIST = /^(module\.exports|export \{\}|__all__)$/;

const isCallable = ({ kind }: Statement): boolean => kind === "function" || kind === "container";

export class StatementMerge {
  readonly splices: Splice[] = [];
  /** The names of the file's definitions that the block has a version of. */
  readonly matched: string[] = [];
  /** The file's statements that the block leaves out, and which therefore stay. */
  kept = 0;
  skippedExample = false;

  constructor(
    private readonly file: Source,
    private readonly block: Source,
    private readonly purpose: Purpose,
  ) {}

  /** Merges the statements of one level. `end` is the line before which an addition goes when nothing places it. */
  merge(olds: Statement[], written: Statement[], end: number, isTop = true): void {
    const news = written.filter((each) => !this.isSuperseded(each, written, olds) && !this.isFiller(each));
    const pairs = this.pair(olds, news);
    const example = isTop ? this.exampleIn(news, pairs) : [];
    this.skippedExample ||= example.length > 0;
    const indent = indentOf(this.file.lines[olds[0]?.start ?? -1]);
    const placed = news.filter((each) => !example.includes(each));
    for (const [index, next] of placed.entries()) {
      const old = pairs.get(next);
      if (old) this.replace(old, next);
      else if (!(isTop && this.mergeAsMember(next))) {
        const partners = placed.map((each) => pairs.get(each));
        const [previous, following] = [partners.slice(0, index).findLast(Boolean), partners.slice(index).find(Boolean)];
        if (isTop && !previous && !following && !news.some(isCallable)) this.refuseFragment(next);
        const lastOfKind = olds.findLast((each) => (isCallable(next) ? isCallable(each) : each.kind === next.kind));
        const before = previous
          ? undefined
          : (following ?? (lastOfKind ? undefined : olds.find((each) => this.comesLast(each, next))));
        this.insert(next, indent, before ? { before } : { after: (previous ?? lastOfKind)?.end ?? end });
      }
    }
    const taken = new Set(pairs.values());
    const left = olds.filter((old) => !taken.has(old));
    const unwanted = left.filter((old) => this.isToBeRemoved(old));
    // Only a block that holds all the rest shows that it left these out on purpose.
    if (unwanted.length < left.length || !pairs.size) this.kept += left.length;
    else for (const old of unwanted) this.remove(old);
  }

  private pair(olds: Statement[], news: Statement[]): Map<Statement, Statement> {
    const pairs = new Map<Statement, Statement>();
    const free = new Set(olds);
    const pairBy = (fits: (old: Statement, next: Statement) => boolean, least = 0): void => {
      for (const next of news.filter((each) => !pairs.has(each))) {
        const candidates = [...free].filter((old) => fits(old, next));
        const old = mostLike(textOf(this.block, next), candidates, (each) => textOf(this.file, each), least);
        if (old && free.delete(old)) pairs.set(next, old);
      }
    };
    const line = (source: Source, { header }: Statement): string => withoutSpacing(source.lines[header] ?? "");
    const { words, renames, adds } = this.purpose;
    const isNamed = (each: Statement): boolean => words.includes(shortName(each));
    // Overloads share a name, so those with the same first line are paired first.
    pairBy((old, next) => old.name === next.name && line(this.file, old) === line(this.block, next), 1);
    pairBy(
      (old, next) => Boolean(old.name) && old.name === next.name && line(this.file, old) === line(this.block, next),
    );
    pairBy((old, next) => Boolean(old.name) && old.name === next.name);
    pairBy((old, next) => /^(module\.)?exports\./.test(old.name) && shortName(old) === shortName(next));
    if (renames) pairBy((old, next) => Boolean(old.name && next.name) && isNamed(old) && isNamed(next));
    if (renames) pairBy((old, next) => Boolean(old.name && next.name) && isNamed(old), ALIKE.excerpt);
    const isWhole = ![...free].some(({ name }) => name) && (pairs.size > 0 || news.length >= olds.length);
    if (isWhole || !adds)
      pairBy((old, next) => !old.name && !next.name, isWhole && !adds ? ALIKE.whole : ALIKE.excerpt);
    return pairs;
  }

  /** A model may quote the old version before it gives the new one. */
  private isSuperseded(next: Statement, news: Statement[], olds: Statement[]): boolean {
    const mayRepeat = this.file.language === "braces" || next.header > next.start || next.end - next.start === 1;
    if (!isCallable(next) || olds.filter(({ name }) => name === next.name).length > 1) return false;
    const header = this.block.code[next.header];
    return news.some(
      (later) =>
        later.start > next.start &&
        later.name === next.name &&
        (!mayRepeat || /=/.test(header ?? "") || this.block.code[later.header] === header),
    );
  }

  /** `...` stands for what the block leaves out. */
  private isFiller({ start, end }: Statement): boolean {
    return end - start === 1 && /^\s*(\.\.\.|…)\s*$/.test(this.block.code[start] ?? "");
  }

  /** Small models follow a definition with a call that prints it, which is no part of the change. */
  private exampleIn(news: Statement[], pairs: Map<Statement, Statement>): Statement[] {
    const { block, purpose } = this;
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

  private replace(old: Statement, next: Statement): void {
    const { file, block, purpose } = this;
    if (old.name) this.matched.push(old.name);
    const indent = indentOf(file.lines[old.start]);
    const comments = this.commentsOf(next, indent);
    if (purpose.comments && comments.length) {
      // What stands at the very top may be the file's own heading, so a different comment goes below it.
      const isHeading =
        old.comment === 0 && similarity(comments.join(" "), textOf(file, { start: 0, end: old.start })) < ALIKE.whole;
      this.splices.push({ start: isHeading ? old.start : old.comment, end: old.start, lines: comments });
    }
    // Decorators that the block leaves out stay.
    const start = next.header > next.start || purpose.removes ? old.start : old.header;
    if (start > old.start) this.kept++;
    const [oldBody, newBody] =
      old.kind === "container" && next.kind === "container" ? [bodyOf(file, old), bodyOf(block, next)] : [];
    const lines = this.withExport(old, next, this.reindented(next.start, newBody?.from ?? next.end, indent));
    if (oldBody && !newBody && !purpose.removes)
      throw new Unmergeable(`the block's ${next.name} has none of its members`);
    this.splices.push({ start, end: oldBody && newBody ? oldBody.from : old.end, lines });
    if (oldBody && newBody) this.merge(membersOf(file, old), membersOf(block, next), oldBody.to, false);
  }

  /** A model that was shown one function often forgets that it was exported, or what else the file exports. */
  private withExport(old: Statement, next: Statement, lines: string[]): string[] {
    const { file, purpose } = this;
    const text = lines.join("\n");
    if (EXPORT_LIST.test(old.name) && itemsIn(text).length) {
      const isGone = (item: string): boolean =>
        (purpose.renames || purpose.removes) && purpose.words.includes(item.replace(/\W/g, ""));
      const has = itemsIn(text).map(boundName);
      const lost = itemsIn(textOf(file, old)).filter(
        (item) => /^["']?[\w$]+["']?$/.test(item) && !has.includes(item) && !isGone(item),
      );
      this.kept += lost.length;
      return withItems(text, lost).split("\n");
    }
    const prefix = /^(export (default )?|(module\.)?exports\.[\w$]+ = )/.exec(file.lines[old.header] ?? "")?.[0];
    const at = next.header - next.start;
    if (
      !prefix ||
      purpose.removes ||
      this.block.code.some((line) => /^(export|exports|module\.exports)\b/.test(line) && line.includes(shortName(next)))
    )
      return lines;
    this.kept++;
    const header = lines[at] ?? "";
    return lines.with(at, prefix + (prefix.endsWith("= ") ? header.replace(/^(const|let|var) [\w$]+ = /, "") : header));
  }

  /** A method is often given without its class. False when `next` is no method. */
  private mergeAsMember(next: Statement): boolean {
    const { file, block } = this;
    const header = block.code.slice(next.header, next.header + 2).join(" ");
    const isMethod =
      file.language === "javascript"
        ? !/^\s*(export|(async )?function|const|let|var)\b|^\s*[\w$.]+ *=|^\s*[\w$.]+\("/.test(header)
        : /\(\s*(&(mut )?)?(self|cls)\b/.test(header);
    const mayBeMember = isMethod || file.language !== "javascript" || indentOf(header) !== "";
    if (next.kind !== "function" || !mayBeMember) return false;
    const all = definitionsOf(file);
    const members = all.filter(({ name, parents }) => name === next.name && parents.length);
    const isStatic = ({ start, header: line }: Statement): boolean => file.language !== "python" || line > start;
    const candidates = members.filter((each) => isMethod || indentOf(header) !== "" || isStatic(each));
    const named = candidates.filter(({ parents }) => parents.some(({ name }) => this.purpose.words.includes(name)));
    const chosen = named.length ? named : candidates;
    if (new Set(chosen.map(({ parents }) => parents.at(-1))).size > 1)
      throw new Unmergeable(`several classes define ${next.name}. Give it inside its class`);
    const member = mostLike(textOf(block, next), chosen, (each) => textOf(file, each));
    if (member) this.replace(member, next);
    const containers = all.filter(({ kind }) => kind === "container");
    if (
      member ||
      !containers.length ||
      !(
        isMethod ||
        (file.language === "braces" && !all.some((each) => each.kind === "function" && !each.parents.length))
      )
    )
      return Boolean(member);

    const owners =
      containers.length === 1 ? containers : containers.filter(({ name }) => this.purpose.words.includes(name));
    const last = owners.length === 1 && owners[0] ? membersOf(file, owners[0]).at(-1) : undefined;
    if (!last) throw new Unmergeable(`it does not say which class ${next.name} belongs to. Give it inside its class`);
    this.insert(next, indentOf(file.lines[last.start]), { after: last.end });
    return true;
  }

  /** Lines from inside a function would otherwise be added to the file's end, where they mean something else. */
  private refuseFragment(next: Statement): void {
    const { file, block, purpose } = this;
    const first = block.lines[next.start] ?? "";
    const isInner = file.lines.some((line) => indentOf(line) && similarity(line, first) >= ALIKE.excerpt);
    const isStray = next.kind === "other" && (!purpose.adds || /^\s*(return|yield|break|continue)\b/.test(first));
    if (isInner || isStray || indentOf(first))
      throw new Unmergeable("it holds loose lines. Give the whole function that they belong to, or the whole file");
  }

  /** A new function goes before the code that starts the program, and a new value before the functions that use it. */
  private comesLast(old: Statement, next: Statement): boolean {
    const isEntry = EXPORT_LIST.test(old.name) || /^if __name__/.test(this.file.lines[old.start] ?? "");
    const isExport = /^(module\.exports|exports\.|export )/.test(next.name);
    return (
      next.kind !== "other" && !isExport && (isEntry || (next.kind === "value" && isCallable(old) && old.comment > 0))
    );
  }

  private insert(next: Statement, indent: string, at: { before: Statement } | { after: number }): void {
    const lines = [...this.commentsOf(next, indent), ...this.reindented(next.start, next.end, indent)];
    const isSpaced =
      isCallable(next) || ("before" in at ? isCallable(at.before) : this.block.lines[next.comment - 1] === "");
    const gap = !isSpaced ? [] : this.file.language === "python" && !indent ? ["", ""] : [""];
    if ("after" in at) this.splices.push({ start: at.after, end: at.after, lines: [...gap, ...lines] });
    else {
      const start = /^#!|coding[:=]/.test(this.file.lines[at.before.comment] ?? "")
        ? at.before.start
        : at.before.comment;
      this.splices.push({ start, end: start, lines: [...lines, ...gap] });
    }
  }

  private isToBeRemoved(old: Statement): boolean {
    const { removes, words } = this.purpose;
    const used =
      this.file.code
        .slice(old.start, old.end)
        .join(" ")
        .match(/[\w$]{3,}/g) ?? [];
    return (
      removes &&
      (old.name
        ? words.includes(shortName(old))
        : used.some((word) => words.includes(word) && !/^(for|and|not)$/.test(word)))
    );
  }

  private remove({ comment, start, end }: Statement): void {
    const { lines } = this.file;
    let [from, to] = [comment || start, end];
    while (lines[to] === "") to++;
    // At the end of a file or a class, the blank lines to take are those above.
    if (to === end || to === lines.length)
      while (
        lines[from - 1] === "" &&
        indentOf(lines[to]).length < indentOf(lines[start]).length + Number(to === lines.length)
      )
        from--;
    this.splices.push({ start: from, end: to, lines: [] });
  }

  private commentsOf({ comment, start }: Statement, indent: string): string[] {
    return this.reindented(comment, start, indent).filter((line) => !isPlaceholder(line));
  }

  /** The block's lines, moved to `indent`, with tabs if the file has them. The inside of a string stays as it is. */
  private reindented(from: number, to: number, indent: string): string[] {
    const { lines, inString } = this.block;
    const base = indentOf(lines[from]);
    const [own, wanted] = [this.block, this.file].map(stepOf);
    return lines.slice(from, to).map((line, index) => {
      if (inString[from + index] || !line.trim() || !line.startsWith(base)) return line;
      const rest = line.slice(base.length);
      const converts = own && wanted && (own === "\t") !== (wanted === "\t");
      return indent + (converts ? rest.replace(/^[ \t]+/, (space) => space.replaceAll(own, wanted)) : rest);
    });
  }
}

/** One level of indentation. */
function stepOf({ lines, code, inString }: Source): string | undefined {
  const indents = lines.filter((_, index) => code[index]?.trim() && !inString[index]).map(indentOf);
  return indents.find((indent) => indent.length > (indents[0]?.length ?? 0))?.slice(indents[0]?.length);
}
