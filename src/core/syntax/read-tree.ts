/** Turns a syntax tree into an outline, by one language's rules. */
import type { SyntaxNode } from "../ports/parser";
import { countUpTo, marginAt } from "../text/positions";
import { Comments } from "./comments";
import type { Item, Outline } from "./item";
import { type Rules, rangeOf, type Shape } from "./rules/shape";

const COMMENTS = ["comment", "line_comment", "block_comment"];
/** An expression names nothing, though its node has a reader for where it stands as a member. */
const NEVER_INNER = /identifier$|_specifier$|^command$|^declaration$|^field$/;

export function readTree(root: SyntaxNode, text: string, rules: Rules): Outline {
  const definers = Object.keys(rules.readers).filter((type) => !NEVER_INNER.test(type));
  // One search of the tree is far quicker than a walk, and than three searches.
  const found = root.descendantsOfType([...COMMENTS, ...rules.strings, ...definers]);
  const typed = found.map((node) => ({ node, type: node.type }));
  const ofTypes = (types: string[]): SyntaxNode[] =>
    typed.flatMap(({ node, type }) => (types.includes(type) ? node : []));
  const comments = new Comments(text, ofTypes(COMMENTS).map(rangeOf));
  const errors = errorsIn(root);
  const strings = ofTypes(rules.strings).filter((node) => node.startPosition.row < node.endPosition.row);
  return {
    text,
    items: new TreeReader(ofTypes(definers), text, rules, comments).itemsOf(root.namedChildren),
    errors: errors.length,
    firstError: errors[0],
    comments: comments.all,
    strings: strings.map(rangeOf),
  };
}

function errorsIn(root: SyntaxNode): number[] {
  const offsets: number[] = [];
  const open = root.hasError ? [root] : [];
  for (let node = open.pop(); node; node = open.pop()) {
    const faulty = node.children.filter(({ hasError }) => hasError);
    // A missing token that the grammar keeps hidden shows only in its parent.
    if (node.type === "ERROR" || !faulty.length) offsets.push(node.startIndex);
    for (const each of faulty) open.push(each);
  }
  return offsets.sort((a, b) => a - b);
}

class TreeReader {
  private readonly conditional = new Set<SyntaxNode>();

  constructor(
    /** Every node that could define something, in the order of the text. */
    private readonly candidates: SyntaxNode[],
    private readonly text: string,
    private readonly rules: Rules,
    private readonly comments: Comments,
  ) {}

  itemsOf(nodes: SyntaxNode[], parent?: Item): Item[] {
    const items: Item[] = [];
    let attributesStart: number | undefined;
    for (const node of this.flattened(nodes)) {
      const last = items.at(-1);
      if (this.isAttribute(node)) attributesStart ??= node.startIndex;
      // A here-document stands after the statement that opens it.
      else if (last && node.type === "heredoc_body") last.end = node.endIndex;
      else {
        items.push(this.itemOf(node, this.read(node), parent, attributesStart));
        attributesStart = undefined;
      }
    }
    return items;
  }

  private flattened(nodes: SyntaxNode[]): SyntaxNode[] {
    return nodes.flatMap((node) => {
      const { type } = node;
      if (COMMENTS.includes(type)) return [];
      if (type !== "ERROR" && !this.rules.transparent?.includes(type)) return node;
      if (!type.startsWith("preproc")) return this.flattened(node.namedChildren);
      // A directive's first child is its condition.
      const branch = this.flattened(node.namedChildren.slice(type === "preproc_else" ? 0 : 1));
      for (const each of branch) this.conditional.add(each);
      return branch;
    });
  }

  private readonly read = (node?: SyntaxNode | null): Shape | undefined => {
    const { readers } = this.rules;
    const shape = node && Object.hasOwn(readers, node.type) ? readers[node.type]?.(node, this.read) : undefined;
    return shape && (shape.name || shape.imported) ? shape : undefined;
  };

  private isAttribute({ type }: SyntaxNode): boolean {
    return this.rules.attributes?.includes(type) ?? false;
  }

  private itemOf(node: SyntaxNode, shape: Shape | undefined, parent?: Item, start = node.startIndex): Item {
    const { body, members, doc, value, inner = node, ...facts } = shape ?? { kind: "other", name: "" };
    const end = this.comments.endOfCode(start, node.endIndex);
    // Spreading `facts` into the literal would take as long as the parse itself.
    const item: Item = Object.assign(facts, {
      lead: this.comments.leadOf(start),
      start,
      head: shape ? this.headOf(inner) : start,
      end,
      body: body
        ? { start: members?.[0]?.startIndex ?? body.startIndex, end: Math.min(end, body.endIndex) }
        : undefined,
      doc: doc ? rangeOf(doc) : undefined,
      value: value ? rangeOf(value) : undefined,
      members: [],
      parent,
      hasError: node.hasError,
      isConditional: this.conditional.has(node),
    });
    item.members = body ? this.itemsOf(members ?? body.namedChildren, item) : this.innerDefinitions(inner, item);
    return item;
  }

  /** Some grammars keep the attributes inside the definition, or inside its modifiers. */
  private headOf(node: SyntaxNode): number {
    if (!this.rules.attributes || !/[@[#]/.test(this.text[node.startIndex] ?? "")) return node.startIndex;
    const parts = node.children.flatMap((each) => (each.type === "modifiers" ? each.children : each));
    return (parts.find((each) => !this.isAttribute(each) && !COMMENTS.includes(each.type)) ?? node).startIndex;
  }

  private innerDefinitions(outer: SyntaxNode, parent: Item): Item[] {
    const { candidates } = this;
    const after = (offset: number): number => countUpTo(candidates, offset, ({ startIndex }) => startIndex);
    const items: Item[] = [];
    const end = outer.endIndex;
    for (let index = after(Math.max(outer.startIndex, parent.head)); ; ) {
      const node = candidates[index];
      if (!node || node.startIndex >= end) return items;
      const shape = this.read(node);
      // What shares a line with other code is part of an expression, or of this definition's own heading.
      const isDefinition =
        /function|container/.test(shape?.kind ?? "") && marginAt(this.text, node.startIndex) !== undefined;
      const isOwn = node.endIndex === end && shape?.name === parent.name;
      if (isDefinition && !isOwn) items.push(this.itemOf(node, shape, parent, this.startWithAttributes(node)));
      index = isDefinition && !isOwn ? after(node.endIndex - 1) : index + 1;
    }
  }

  private startWithAttributes(node: SyntaxNode): number {
    const previous = this.rules.attributes && node.previousNamedSibling;
    return previous && this.isAttribute(previous) ? this.startWithAttributes(previous) : node.startIndex;
  }
}
