/** A block often lacks what surrounds its definitions. This finds the scope that each belongs to. */
import { escapeRegExp } from "../../util";
import { definitionsOf, type Item, isCallable, type Outline, parentsOf, shortName, textOf } from "../item";
import { likeness, minus, solidLines, tokensOf } from "./likeness";
import { closest, keyOf } from "./pairing";
import { groupBy, marginOf, preferring, type Sides } from "./sides";
import { LooseLines, Unmergeable } from "./unmergeable";

/** Undefined is the file's top level. */
export type Scope = Item | undefined;

const isOpenScope = (scope: Scope): boolean => !scope || Boolean(scope.isNamespace);

export class Scopes {
  private readonly definitions: Item[];
  private readonly byName: Map<string, Item[]>;

  constructor(private readonly sides: Sides) {
    this.definitions = definitionsOf(sides.file);
    this.byName = groupBy(this.definitions, shortName);
  }

  membersOf(scope: Scope): Item[] {
    return scope?.members ?? this.sides.file.items;
  }

  namesakesOf(next: Item): Item[] {
    return this.byName.get(shortName(next)) ?? [];
  }

  /** The definition, at any depth, that `next` is a version of. `beside` are the scopes of its neighbours in the block. */
  partnerOf(next: Item, beside: ReadonlySet<Scope>): Item | undefined {
    const found = this.candidatesFor(next);
    const candidates = preferring(found, ({ parent }) => beside.has(parent));
    if (!candidates.length) return undefined;
    const { file, block, language } = this.sides;
    const margin = marginOf(block, next);
    const atMargin = candidates.filter((old) => marginOf(file, old) === margin && (margin || isOpenScope(old.parent)));
    const byMargin = atMargin.length === 1 ? atMargin[0] : undefined;
    const old = (language.isData && byMargin) || closest(this.sides, next, candidates) || byMargin;
    if (!old)
      throw new Unmergeable(
        `the file defines ${next.name} in several places. Give it inside what holds it, or give a diff`,
      );
    if (!beside.has(old.parent) && this.couldBeNew(next, old))
      throw new Unmergeable(
        `it does not show whether ${next.name} is new or the one in ${old.parent?.name || "a nested block"}. Give it with the code around it, or give a diff`,
      );
    return old;
  }

  candidatesFor(next: Item): Item[] {
    const { block, language } = this.sides;
    const isIndented = marginOf(block, next) !== "";
    const isMember = isIndented ? next.isMember || undefined : next.isMember;
    return this.namesakesOf(next).filter((old) => {
      if (keyOf(old) !== keyOf(next) || (isMember !== undefined && old.isMember === !isMember)) return false;
      if (language.isData || isCallable(next)) return true;
      // An indented assignment is a member or a local variable, and one at the margin is no key of an object.
      return isIndented ? old.parent !== undefined : next.isMember || !old.parent?.separator;
    });
  }

  /** At the margin, a definition with a nested namesake may also be a new one for the top level. */
  private couldBeNew(next: Item, old: Item): boolean {
    const { file, block, language } = this.sides;
    if (isOpenScope(old.parent) || next.isMember || marginOf(block, next)) return false;
    if (language.isData) return !block.isFramed && !old.parent?.name.startsWith("[");
    const hasOwn = this.definitions.some(({ kind, parent }) => kind === next.kind && isOpenScope(parent));
    return (hasOwn || !old.parent?.body) && likeness(textOf(block, next), textOf(file, old)) < 0.5;
  }

  /**
   * For a function that no other has the name and parameters of: the one that it takes the place of all the same,
   * because it repeats that one's code. `free` says which the block does not hold itself.
   */
  predecessorOf(next: Item, isFree: (old: Item) => boolean): Item | undefined {
    const { file, block } = this.sides;
    if (next.kind !== "function") return undefined;
    const namesakes = this.namesakesOf(next).filter(
      (old) => old.kind === "function" && isFree(old) && !old.isPrototype === !next.isPrototype,
    );
    // Go's and C++'s methods of other types are other functions.
    const related = namesakes.filter(({ name }) => name === next.name || next.name === shortName(next));
    const bodyOf = (source: Outline, { head, end }: Item): string[] =>
      solidLines(source.text.slice(head, end))
        .slice(1)
        .filter((line) => /\w/.test(line));
    const body = bodyOf(block, next);
    const scored = related.map((old) => {
      const own = bodyOf(file, old);
      return {
        old,
        size: own.length,
        kept: own.length - minus(own, body).length,
        alike: likeness(textOf(block, next), textOf(file, old)),
      };
    });
    const [best] = scored.sort((a, b) => b.alike - a.alike);
    if (!best || best.alike < 0.5) return undefined;
    const { old, size, kept, alike } = best;
    if (old.name !== next.name && old.value && next.value) return old;
    if (old.name === next.name && old.signature !== next.signature) {
      const delegates = body.some((line) => new RegExp(`\\b(${escapeRegExp(shortName(next))}|this) ?\\(`).test(line));
      if (kept < 2 || kept < size / 2 || (delegates && kept < size)) return undefined;
      // Overloads for other types repeat each other's code. One with more parameters would call the other.
      if (arityOf(old) !== arityOf(next) && kept >= 3 && alike >= 0.8) return old;
      throw new Unmergeable(
        `it does not show whether ${next.name} replaces the one with other parameters. If it does, give a diff. If it is new, give both`,
      );
    }
    if (alike < 0.7) return undefined;
    const heading = solidLines(file.text.slice(old.head, old.end))[0];
    throw new Unmergeable(
      `the file defines ${shortName(next)} as "${heading}". Give it in that form, or give both if it is new`,
    );
  }

  /** Where a new definition goes when no neighbour in the block says. */
  scopeFor(next: Item): Scope {
    const { file, block, language } = this.sides;
    const margin = marginOf(block, next);
    if (!language.isData && !isCallable(next) && this.isLocal(next)) throw new LooseLines();
    let scopes = this.scopesFor(next);
    const holding = (test: (member: Item) => boolean) => (scope: Scope) => this.membersOf(scope).some(test);
    if (margin)
      scopes = preferring(
        scopes,
        holding((member) => marginOf(file, member) === margin),
      );
    scopes = preferring(
      scopes,
      holding(({ name }) => name === next.name),
    );
    if (scopes.length > 1 && !language.isData) scopes = this.byUse(next, scopes);
    // Of a class and the helpers inside it, the class is meant unless something points at a helper.
    const [outer, other] = language.isData
      ? scopes
      : scopes.filter(
          (scope) => !scopes.some((each) => scope && each !== scope && (!each || parentsOf(scope).includes(each))),
        );
    if (!scopes.length || other !== undefined)
      throw new Unmergeable(`it does not show where ${next.name} belongs. Give it inside what holds it`);
    return outer;
  }

  private scopesFor(next: Item): Scope[] {
    const { file, block, language } = this.sides;
    const isIndented = marginOf(block, next) !== "";
    const holders = [...new Set(this.definitions.map(({ parent }) => parent))];
    if (language.isData) return this.scopesForKey(next, holders, isIndented);
    const family = familyOf(block, next);
    const kin = holders.filter(
      (scope) => family && this.membersOf(scope).some((each) => familyOf(file, each) === family),
    );
    const hasFunctions = (scope: Scope): boolean => this.membersOf(scope).some(({ kind }) => kind === "function");
    const isSuite = (scope: Scope): boolean => scope?.name.endsWith(")") ?? false;
    const classes = holders.filter(
      (scope) =>
        scope?.body &&
        !/^impl .* for /.test(scope.name) &&
        !isSuite(scope) &&
        parentsOf(scope).every(({ body }) => body) &&
        (scope.kind === "container" && !scope.isNamespace ? true : hasFunctions(scope)),
    );
    const open = preferring(
      [
        undefined,
        ...holders.filter((scope) => scope?.isNamespace && !isSuite(scope) && !scope.name.startsWith("test")),
      ],
      (scope) => this.membersOf(scope).some((each) => each.name && !each.isNamespace),
    );
    const isMethod =
      next.kind === "function" &&
      next.isMember === undefined &&
      next.name === shortName(next) &&
      !open.some(hasFunctions);
    const fitting =
      next.isMember || (isMethod && classes.length)
        ? classes
        : isIndented
          ? [...new Set([...open, ...classes, ...holders.filter((scope) => scope?.kind === "other")])]
          : open;
    const fittingKin = kin.filter((scope) => fitting.includes(scope) || scope?.isNamespace);
    return fittingKin.length ? fittingKin : fitting;
  }

  private scopesForKey(next: Item, holders: Scope[], isIndented: boolean): Scope[] {
    const { file, block } = this.sides;
    if (isIndented && !next.name.startsWith("[")) return holders;
    if (block.isFramed || next.isMember) return holders.filter(Boolean);
    const sections = file.items.filter(({ name }) => name.startsWith("["));
    if (next.kind === "value" && sections.length) return sections.length === file.items.length ? sections : [];
    // A key whose own keys are those of nested ones may have been cut loose from its parent.
    const keys = new Set(next.kind === "value" ? next.members.map(({ name }) => name) : []);
    const resembles = ({ members }: Item): boolean => members.some(({ name }) => keys.has(name));
    return !file.items.some(resembles) && this.definitions.some(resembles) ? [] : [undefined];
  }

  /** The scopes with the most members that `next` refers to. */
  private byUse(next: Item, scopes: Scope[]): Scope[] {
    const words = new Set(tokensOf(textOf(this.sides.block, next)));
    const uses = scopes.map(
      (scope) =>
        new Set(
          this.membersOf(scope)
            .map(shortName)
            .filter((name) => words.has(name.replace("$", "")) || words.has(name)),
        ).size,
    );
    return scopes.filter((_, index) => uses[index] === Math.max(...uses));
  }

  /** Whether a value looks like a line from inside a function. */
  private isLocal(next: Item): boolean {
    const { file, block } = this.sides;
    if (marginOf(block, next) && !next.isMember) return true;
    return new RegExp(`^[ \\t]+[\\w<>[\\] ]{0,60}(?<![\\w$])${escapeRegExp(next.name)} ?:?=(?![=>])`, "m").test(
      file.text,
    );
  }
}

const arityOf = ({ signature = "" }: Item): number =>
  signature.includes("()") ? 0 : signature.replace(/<.*?>/g, "").split(",").length;

/** What tests, routes and the like have in common with their siblings: `it(`, `#[test]`. */
function familyOf(source: Outline, { name, start, head }: Item): string | undefined {
  return name.endsWith(")") ? name.replace(/\(.*/s, "") : /^\W+test\b/i.exec(source.text.slice(start, head))?.[0];
}
