/** Puts a block's version of a definition in the place of the file's, and keeps what the block does not hold. */
import { isPlaceholder } from "../../text/placeholder";
import { countUpTo, marginAt } from "../../text/positions";
import { oneLine } from "../../util";
import { type Item, type Outline, type Range, textOf } from "../item";
import { commentForLostCode } from "./elision";
import type { Mentions } from "./left-out";
import { likeness, minus, solidLines, tokensOf } from "./likeness";
import { keyOf, placeholderIn } from "./pairing";
import { Reindenter } from "./reindent";
import { groupBy, marginOf, type Sides } from "./sides";
import { type Splice, tailOf } from "./splices";
import { Unmergeable } from "./unmergeable";

export const DOCSTRING = "docstring";
const DOC_COMMENT = /^\s*(\/\/\/|\/\*\*)/;

export class Replacer {
  readonly splices: Splice[] = [];
  readonly reindenter: Reindenter;
  /** What a literal reading would have deleted, had the task named it. */
  readonly spared: string[] = [];

  /**
   * Models forget attributes, `export` and docstrings, so those stay. `isLiteral` is for a block that would otherwise
   * change nothing: then what it leaves out goes, if the task names it.
   */
  constructor(
    private readonly sides: Sides,
    private readonly mentions: Mentions,
    private readonly isLiteral: boolean,
  ) {
    this.reindenter = new Reindenter(sides);
  }

  /** Whether `next` has all that `old` has, down to each member's comment, so that it can stand in for the whole. */
  holdsAll(old: Item, next: Item): boolean {
    const { file, block } = this.sides;
    const holds = (was: Item, now: Item): boolean => {
      if ((was.head > was.start && now.head === now.start) || (was.doc && !now.doc)) return false;
      if (!was.body) return true;
      const versions = groupBy(now.body ? now.members : [], keyOf);
      return was.members.every((member) => {
        const version = versions.get(keyOf(member))?.shift();
        return version !== undefined && holds(member, version);
      });
    };
    return (
      holds(old, next) && commentsIn(block, next) >= commentsIn(file, old) && !placeholderIn(this.sides, next, old)
    );
  }

  whole(old: Item, next: Item): void {
    const { file, block } = this.sides;
    const dots = placeholderIn(this.sides, next, old);
    if (dots) throw new Unmergeable(`"${dots}" stands for code that it leaves out. Give whole definitions`);
    const remark = commentForLostCode(this.sides, old, next);
    if (remark)
      throw new Unmergeable(
        `"${oneLine(remark, 60)}" may stand for code that it leaves out. Give that code too. If it is to go, give no comment there`,
      );
    const lost = minus(old.otherNames ?? [], [next.name, ...(next.otherNames ?? [])]);
    if (lost.length) throw new Unmergeable(`its ${next.name} leaves out ${lost.join(", ")}. Give all of it`);
    if (old.hasError) this.refuseOverreach(old, next);
    if (old.name !== next.name && old.value && next.value && old.name.endsWith(`.${next.name}`)) {
      this.put(old.value, this.moved(next.value, old, next));
      return;
    }
    this.preamble(old, next);
    const [was, now] = [tailOf(file, old), tailOf(block, next)];
    // A closing semicolon is part of a statement but not of a class's field, and the block may be read as the other.
    const written = this.withDocstring(old, next) + (now.mark === ";" && textOf(file, old).endsWith(";") ? ";" : "");
    this.put({ start: old.head, end: old.end }, written.replace(/;+$/, was.mark === ";" ? "" : ";"));
    if (now.comment && was.endsLine && !isPlaceholder(textOf(block, now.comment)))
      this.put({ start: was.afterMark, end: was.end }, block.text.slice(now.afterMark, now.end));
  }

  /** All that comes before the members. A shorter heading than the file's only says which class is meant. */
  heading(old: Item, next: Item): void {
    const { file, block } = this.sides;
    this.preamble(old, next);
    const [was, now] = [headingOf(file, old), headingOf(block, next)];
    const addsAny = minus(tokensOf(textOf(block, now)), tokensOf(textOf(file, was))).length > 0;
    const dropped = minus(tokensOf(textOf(file, was)), tokensOf(textOf(block, now))).join(" ");
    if (addsAny || (dropped ? this.deletes(dropped) : this.isLiteral)) this.put(was, this.moved(now, old, next));
  }

  /** Whether a part of a definition goes because the block leaves it out. */
  private deletes(part: string, names = [part, ...tokensOf(part).filter((token) => /^\w{2}/.test(token))]): boolean {
    if (!this.isLiteral || !part.trim()) return false;
    const isNamed = names.some(this.mentions);
    if (!isNamed) this.spared.push(part.trim());
    return isNamed;
  }

  /** The comment, the attributes and `export`. The block holds those from its first line on. */
  private preamble(old: Item, next: Item): void {
    const { file, block } = this.sides;
    this.comment(old, next);
    const own = file.text.slice(old.start, old.head);
    const written = this.moved({ start: next.start, end: next.head }, old, next);
    const exported = /\bexport (default )?$/.exec(own)?.[0] ?? "";
    const isExportedApart = (): boolean =>
      block.items.some((each) => /^export [{d]/.test(each.name) && tokensOf(textOf(block, each)).includes(next.name));
    const prefix =
      /\bexport /.test(written) || !exported || isExportedApart() || this.deletes(exported) ? "" : exported;
    const attributes = own.slice(0, own.length - exported.length);
    const first = /^[@#[][^\s(]*/.exec(written)?.[0];
    const holdsAll = first !== undefined && !attributes.includes(first);
    const leftOut = holdsAll ? "" : attributes.slice(0, first ? attributes.indexOf(first) : undefined);
    const above = leftOut
      .split(/(?<=\n[ \t]*)(?=[@#[])/)
      .filter((attribute) => !this.deletes(attribute))
      .join("");
    const hasThem =
      next.lead < next.start && !minus(solidLines(above), solidLines(block.text.slice(next.lead, next.head))).length;
    const text = (hasThem ? "" : above) + written + prefix;
    if (text === own) return;
    if (solidLines(text).length < solidLines(own).length) this.refuseOrphanedRemark(old, next);
    this.splices.push({ start: old.start, end: old.head, text });
  }

  /** A plain comment above an attribute often gives the reason for it, so the block may mean to drop both. */
  private refuseOrphanedRemark(old: Item, next: Item): void {
    const comment = this.sides.file.text.slice(old.lead, old.start);
    if (comment && !DOC_COMMENT.test(comment) && next.lead === next.start)
      throw new Unmergeable(
        `it drops an attribute of ${old.name}, and does not show whether the comment above stays. Give that too, or a diff`,
      );
  }

  private comment(old: Item, next: Item): void {
    const { file } = this.sides;
    const written = this.commentOf(next, marginOf(file, old));
    if (!written || marginAt(file.text, old.lead) === undefined) return;
    const own = file.text.slice(old.lead, old.start);
    const openerOf = (comment: string): string => /^[^\w\s]*/.exec(comment)?.[0] ?? "";
    // A remark on the change does not take the place of the documentation, or of the file's own heading.
    const isVersion =
      likeness(own, written) >= 0.4 ||
      (old.lead > 0 && openerOf(own) === openerOf(written) && solidLines(own).length <= 2 * solidLines(written).length);
    if (isVersion) this.put({ start: old.lead, end: old.start }, written);
    else if (minus(solidLines(written), solidLines(own)).length)
      this.put({ start: old.start, end: old.start }, written);
  }

  /** The comment above `next`, at `margin`, with the line end and the margin that follow it. */
  commentOf(next: Item, margin: string): string {
    const { block } = this.sides;
    const text = this.reindenter.moved({ start: next.lead, end: next.start }, marginOf(block, next), margin);
    const lines = text.split("\n").filter((line) => !isPlaceholder(line));
    const comment = lines.join("\n").trim();
    return comment && comment + (lines.length > 1 ? `\n${margin}` : " ");
  }

  private withDocstring(old: Item, next: Item): string {
    const { file } = this.sides;
    const written = this.moved({ start: next.head, end: next.end }, old, next);
    if (!old.doc || next.doc || this.deletes(DOCSTRING, [DOCSTRING, "docstrings"])) return written;
    const [heading] = /^.*?\)[^\n]*:[ \t]*(#[^\n]*)?\n(?=\s*?^([ \t]+)\S)/ms.exec(written) ?? [];
    if (!heading) return written;
    const margin = /^[ \t]*(?=\S)/m.exec(written.slice(heading.length))?.[0];
    return `${heading}${margin}${textOf(file, old.doc)}\n${written.slice(heading.length)}`;
  }

  /** Around a syntax error, the parser may take the next definitions for a part of this one. */
  private refuseOverreach(old: Item, next: Item): void {
    const { file, block } = this.sides;
    const margin = marginOf(file, old).length;
    const [, ...lines] = file.text.slice(old.head, old.end).split("\n");
    const outer = lines.filter((line) => /^\s*\w(?!\w*:\s*$)/.test(line) && line.search(/\S/) <= margin);
    if (minus(solidLines(outer.join("\n")), solidLines(textOf(block, next))).length)
      throw new Unmergeable(`a syntax error hides where ${old.name || "that statement"} ends. Give a diff`);
  }

  private moved(range: Range, old: Item, next: Item): string {
    const { file, block } = this.sides;
    const [from, to] = [marginOf(block, next), marginOf(file, old)];
    const text = this.reindenter.moved(range, from, to, from === to ? "" : textOf(file, old));
    // The margin of the line that follows, which is all that its last line holds.
    return text.replace(/\n[ \t]*$/, `\n${to}`);
  }

  /** Text that differs only in blank lines is a quotation, unless nothing else differs. */
  private put(range: Range, text: string): void {
    const own = textOf(this.sides.file, range);
    const bare = (each: string): string => each.replace(/\s*\n/g, "\n");
    if (own !== text && (this.isLiteral || bare(own) !== bare(text))) this.splices.push({ ...range, text });
  }
}

function headingOf({ text }: Outline, { head, body, members, end }: Item): Range {
  const stop = Math.min(body?.start ?? end, members[0]?.lead ?? end);
  return { start: head, end: head + text.slice(head, stop).trimEnd().length };
}

function commentsIn({ comments }: Outline, { start, end }: Range): number {
  const upTo = (offset: number): number => countUpTo(comments, offset, (comment) => comment.start);
  return upTo(end) - upTo(start);
}
