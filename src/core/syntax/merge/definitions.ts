/** Merges a block into a file item by item: each replaces its namesake or joins its scope, and all else stays. */
import { USAGE_EXAMPLE } from "../../text/word-lists";
import { oneLine } from "../../util";
import { type Item, isCallable, shortName, textOf } from "../item";
import { JSON_ROOT } from "../read-json";
import { refuseOtherDocument, refuseShorterLists, refuseStranger } from "./ambiguity";
import { mergeImports } from "./imports";
import { insertions, type Position, usualMargin, usualPosition } from "./insert";
import { leftOutToRemove, type Mentions, renamedIn } from "./left-out";
import { minus, tokensOf } from "./likeness";
import { isFiller, keyOf, type Pairs, pairByName, pairStatements } from "./pairing";
import { DOCSTRING, Replacer } from "./replace";
import { type Scope, Scopes } from "./scopes";
import { groupBy, marginOf, type Sides } from "./sides";
import { removal, type Splice, spliced } from "./splices";
import { GIVE_WHOLE_OR_DIFF, LooseLines, Unmergeable } from "./unmergeable";

export class DefinitionMerge {
  readonly remarks: string[] = [];
  /** The names of the file's definitions that the block has a version of. */
  readonly matched: string[] = [];
  skippedAny = false;
  private readonly scopes: Scopes;
  private readonly replacer: Replacer;
  private readonly splices: Splice[];
  /** Imports wait until the rest is merged, which tells whether a name is still used. */
  private readonly imports: { siblings: Item[]; news: Item[]; isComplete: boolean }[] = [];
  private readonly isWholeFile: boolean;
  /** For a definition with a new name, the one of the file that it is a version of. */
  private readonly predecessors: Pairs = new Map();

  constructor(
    private readonly sides: Sides,
    private readonly mentions: Mentions,
    private readonly isLiteral: boolean,
    mayDeletePart: Mentions = mentions,
  ) {
    this.scopes = new Scopes(sides);
    this.replacer = new Replacer(sides, mayDeletePart, isLiteral);
    this.splices = this.replacer.splices;
    this.isWholeFile = !sides.block.isFramed && hasEveryKey(sides.file.items, sides.block.items);
  }

  run(): string {
    const { file, block } = this.sides;
    if (!this.isWholeFile) refuseOtherDocument(this.sides);
    const items = this.withoutExample(block.items);
    const groups = groupBy(items, this.scopeFinder(items));
    for (const [scope, news] of groups) this.mergeScope(scope, news, false);
    this.mergeImports();
    const [spared, another] = this.replacer.spared;
    if (!spared || this.splices.length) return spliced(file.text, this.splices);
    // Where one part is all that differs, its removal is the change. A docstring, though, may not have been shown.
    if (!another && spared !== DOCSTRING) return new DefinitionMerge(this.sides, this.mentions, true, () => true).run();
    throw new Unmergeable(`it is the old code without its ${oneLine(spared, 40)}. If that is to go, give a diff`);
  }

  private withoutExample(items: Item[]): Item[] {
    const { file, block } = this.sides;
    const start = items.findIndex((item, index) => {
      const comments = block.text.slice(items[index - 1]?.end ?? item.start, item.start).trim();
      return !isCallable(item) && USAGE_EXAMPLE.test(comments) && !file.text.includes(comments);
    });
    if (start < 0 || this.sides.language.isData) return items;
    const defined = items.slice(0, start).filter(isCallable).map(shortName);
    const example = items
      .slice(start)
      .filter(
        (item) => !isCallable(item) && !this.scopes.namesakesOf(item).length && !/^(module\.|export)/.test(item.name),
      );
    if (!example.some((item) => tokensOf(textOf(block, item)).some((word) => defined.includes(word)))) return items;
    this.skippedAny = true;
    this.remarks.push("The example at the block's end was left out.");
    return minus(items, example);
  }

  /** The scope of each of the block's outermost definitions that the file has a version of. */
  private knownScopes(items: Item[]): Map<Item, Scope> {
    const { scopes } = this;
    const named = items.filter(({ name }) => name);
    const homesOf = (next: Item): Scope[] => [...new Set(scopes.candidatesFor(next).map(({ parent }) => parent))];
    const homes = new Map(named.map((next) => [next, homesOf(next)]));
    // A name that several scopes define is taken to stand beside the block's other definitions.
    const beside = new Set(named.length > 1 ? [...homes.values()].filter((each) => each.length === 1).flat() : []);
    const found = new Map<Item, Scope>();
    for (const [next, own] of homes) {
      const [home] = own;
      const hasOneHome = own.length === 1;
      const old = !hasOneHome || (home && !beside.has(home)) ? scopes.partnerOf(next, beside) : undefined;
      if (old || hasOneHome) found.set(next, old ? old.parent : home);
    }
    const held = new Set(named.map(keyOf));
    for (const next of named.filter((each) => !found.has(each))) {
      const old = scopes.predecessorOf(next, (each) => !held.has(keyOf(each)));
      if (!old) continue;
      found.set(next, old.parent);
      this.predecessors.set(next, old);
    }
    return found;
  }

  /** Returns a function that gives the scope of each of the block's outermost items. */
  private scopeFinder(items: Item[]): (item: Item) => Scope {
    const { scopes, sides } = this;
    if (this.isWholeFile && !items.some((item) => marginOf(sides.block, item))) return () => undefined;
    const found = this.knownScopes(items);
    const own = new Set(sides.file.items.map((old) => textOf(sides.file, old)));
    const isAnchored =
      found.size > 0 || items.some((item) => !item.name && !item.imported && own.has(textOf(sides.block, item)));
    const hasStatements = items.some(({ kind }) => kind === "other");
    if (hasStatements && !items.some(isCallable) && (!isAnchored || items.some((item) => marginOf(sides.block, item))))
      throw new LooseLines();

    // A new definition joins its neighbours, if it is written as they are.
    const formOf = (item: Item): string => `${marginOf(sides.block, item)}${Boolean(item.isMember)}`;
    const neighbours = new Map([...found].map(([next, scope]) => [formOf(next), scope]));
    return (item) => {
      if (found.has(item)) return found.get(item);
      if (item.kind === "import" || (!item.name && own.has(textOf(sides.block, item)))) return undefined;
      const form = formOf(item);
      if (!neighbours.has(form)) neighbours.set(form, item.name ? scopes.scopeFor(item) : undefined);
      return neighbours.get(form);
    };
  }

  /** `isEnclosed` says that the block also has the scope's own opening and end. */
  private mergeScope(scope: Scope, written: Item[], isEnclosed: boolean): void {
    const { sides } = this;
    const siblings = this.scopes.membersOf(scope);
    const olds = siblings.filter(({ kind }) => kind !== "import");
    const all = written.filter((item) => item.kind !== "import" && !isFiller(sides, item));
    const { pairs, superseded } = pairByName(sides, olds, all);
    const news = all.filter((item) => !superseded.has(item));
    this.skippedAny ||= superseded.size > 0;
    const taken = new Set(pairs.values());
    for (const next of news.filter((each) => !pairs.has(each))) {
      const old =
        isEnclosed || this.isWholeFile
          ? this.scopes.predecessorOf(next, (each) => each.parent === scope && !taken.has(each))
          : this.predecessors.get(next);
      if (!old) continue;
      pairs.set(next, old);
      taken.add(old);
    }
    const leftOut = (): Item[] => minus(olds, [...pairs.values()]);
    for (const [next, old] of renamedIn(
      sides,
      leftOut(),
      news.filter((each) => !pairs.has(each)),
      this.mentions,
    ))
      pairs.set(next, old);
    const isComplete = leftOut().every(({ name }) => !name) && (pairs.size > 0 || isEnclosed);
    const replaced = pairStatements(sides, olds, news, pairs, isComplete);
    if (!pairs.size && scope?.name === JSON_ROOT) this.refuseStrayKeys(news);

    for (const [next, old] of pairs) if (!isFiller(sides, next, old)) this.replace(old, next);
    this.insertNew(siblings, news, pairs, isComplete);
    const repeatsAny = pairs.size > 0 || news.length === 0;
    const unwanted = repeatsAny
      ? leftOutToRemove(sides, minus(leftOut(), replaced), this.mentions, this.isLiteral && pairs.size > 0)
      : [];
    this.remove(siblings, [...replaced, ...unwanted]);
    const kept = minus(leftOut(), unwanted).flatMap(({ name }) => name || []);
    if (scope?.kind === "value" && isEnclosed && kept.length && !sides.language.isData)
      this.remarks.push(`${scope.name} keeps ${kept.slice(0, 5).join(", ")}, which the block left out.`);
    const imports = written.filter(({ kind }) => kind === "import");
    this.imports.push({ siblings, news: imports, isComplete: isComplete || unwanted.length > 0 });
  }

  private replace(old: Item, next: Item): void {
    const { replacer, sides } = this;
    if (old.name) this.matched.push(old.name);
    if (isRepeated(sides, old, next)) return;
    if (!this.isWholeFile) refuseShorterLists(sides, old, next);
    if (old.mayRepeat) refuseStranger(sides, old, next);
    if (!old.body || !old.members.length || replacer.holdsAll(old, next)) replacer.whole(old, next);
    else if (next.body) {
      replacer.heading(old, next);
      this.mergeScope(old, next.members, true);
    } else if (old.kind === "container" || sides.language.isData)
      throw new Unmergeable(`its ${next.name} has none of the members that the file's has. ${GIVE_WHOLE_OR_DIFF}`);
    else replacer.whole(old, next);
  }

  /** Braces around keys that the file has only further in do not say which level is meant. */
  private refuseStrayKeys(news: Item[]): void {
    const stray = news.find((next) => this.scopes.namesakesOf(next).length);
    if (stray) throw new Unmergeable(`it does not show where ${stray.name} belongs. Give it inside what holds it`);
  }

  private insertNew(siblings: Item[], news: Item[], pairs: Pairs, isComplete: boolean): void {
    const { sides } = this;
    if (news.length === pairs.size) return;
    if (!siblings.length) throw new Unmergeable(`it does not show where its code belongs. ${GIVE_WHOLE_OR_DIFF}`);
    const margin = usualMargin(sides, siblings);
    // In a part of a file, a package clause or a class's label says little of where a definition goes.
    const isAnchor = (next: Item): boolean =>
      pairs.has(next) && (isComplete || next.name !== "" || next.parent !== undefined);
    const runs = new Map<Item, { before: Item[]; after: Item[] }>();
    let previous: Item | undefined;
    const first = news.find(isAnchor);
    const lastAnchor = news.findLastIndex(isAnchor);
    let position: Position | undefined;
    for (const [index, next] of news.entries()) {
      if (isAnchor(next)) [previous, position] = [pairs.get(next), undefined];
      if (pairs.has(next)) continue;
      // A statement after the block's last definition runs when all is defined.
      const runsLast = !next.name && index > lastAnchor && !isComplete && !next.parent;
      const following = first && pairs.get(first);
      if (runsLast || !(previous || following))
        position = runsLast || !position ? usualPosition(sides, next, siblings) : position;
      else position = previous ? { after: previous } : { before: following as Item };
      const [side, neighbour] =
        "before" in position ? (["before", position.before] as const) : (["after", position.after] as const);
      const run = runs.get(neighbour) ?? { before: [], after: [] };
      runs.set(neighbour, run);
      run[side].push(next);
    }
    for (const [neighbour, { before, after }] of runs) {
      if (before.length) this.splices.push(...insertions(sides, this.replacer, before, { before: neighbour }, margin));
      if (after.length) this.splices.push(...insertions(sides, this.replacer, after, { after: neighbour }, margin));
    }
  }

  private remove(siblings: Item[], unwanted: Item[]): void {
    const goes = new Set(unwanted);
    for (let first = 0; goes.size && first < siblings.length; first++) {
      let last = first;
      if (!goes.has(siblings[first] as Item)) continue;
      while (goes.has(siblings[last + 1] as Item)) last++;
      this.splices.push(
        ...removal(this.sides.file, siblings[first] as Item, siblings[last] as Item, siblings[first - 1]),
      );
      first = last;
    }
  }

  private mergeImports(): void {
    const { file } = this.sides;
    const scopes = this.imports.filter(
      ({ siblings, news, isComplete }) => news.length || (isComplete && siblings.some(({ imported }) => imported)),
    );
    if (!scopes.length) return;
    const blanked = scopes.flatMap(({ siblings }) =>
      siblings.flatMap((item) => (item.imported ? { start: item.start, end: item.end, text: "" } : [])),
    );
    const wordsAfter = (splices: Splice[]): Set<string> =>
      new Set(tokensOf(spliced(file.text, [...blanked, ...splices])));
    const [usedBefore, used] = [wordsAfter([]), wordsAfter(this.splices)];
    // A name that the text never used may still be needed, as React is by JSX. Go refuses to compile an unused one.
    const mayDrop = (name: string): boolean =>
      /^\w+$/.test(name) &&
      !used.has(name) &&
      (usedBefore.has(name) || (this.isLiteral && (this.mentions(name) || this.isWholeFile)));
    for (const { siblings, news, isComplete } of scopes) {
      const { splices, left } = mergeImports(this.sides, { siblings, news, mayDrop });
      const unused = left.filter(
        ({ imported }) =>
          isComplete &&
          imported?.names.length &&
          imported.names.every(mayDrop) &&
          (news.length || !this.isLiteral || imported.names.some(this.mentions)),
      );
      this.splices.unshift(...splices);
      if (!splices.length) this.remove(siblings, unused);
      else
        for (const old of unused)
          this.splices.push({ start: old.start - Number(old.start > 0), end: old.end, text: "" });
    }
  }
}

/** The block has the same lines for it, comment included, as most definitions of a whole file do. */
function isRepeated({ file, block }: Sides, old: Item, next: Item): boolean {
  const own = file.text.slice(old.lead, old.end + 1);
  const isSame = own.endsWith("\n") && own === block.text.slice(next.lead, next.end + 1);
  return isSame && marginOf(file, old) === marginOf(block, next);
}

function hasEveryKey(olds: Item[], news: Item[]): boolean {
  const versions = groupBy(news, keyOf);
  const named = olds.filter(({ name }) => name);
  return (
    named.length > 0 &&
    named.every((old) => {
      const next = versions.get(keyOf(old))?.shift();
      return (
        next !== undefined &&
        (!old.body || !old.members.some(({ name }) => name) || hasEveryKey(old.members, next.members))
      );
    })
  );
}
