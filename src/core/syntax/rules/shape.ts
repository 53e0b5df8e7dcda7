/** How a grammar's nodes are read as items, and the parts that several languages share. */
import type { SyntaxNode } from "../../ports/parser";
import type { Binding, Item, Range } from "../item";

type Facts =
  | "signature"
  | "imported"
  | "list"
  | "otherNames"
  | "isMember"
  | "isPrototype"
  | "mayRepeat"
  | "separator"
  | "isNamespace";

/** What one node defines. */
export interface Shape extends Pick<Item, "kind" | "name" | Facts> {
  body?: SyntaxNode | null;
  /** The nodes of its members, where those are not simply the children of `body`. */
  members?: SyntaxNode[];
  doc?: SyntaxNode | null;
  value?: SyntaxNode | null;
  /** The definition itself, where the node only wraps it. */
  inner?: SyntaxNode;
}

export type Reader = (node: SyntaxNode, read: (inner?: SyntaxNode | null) => Shape | undefined) => Shape | undefined;

export interface Rules {
  /** By the node's type. Any other node is a statement without a name. */
  readers: Record<string, Reader>;
  /** Nodes whose children count as standing in their place, such as the branches of an `#if`. */
  transparent?: string[];
  /** Nodes that belong to the definition that follows or holds them. */
  attributes?: string[];
  /** Nodes inside which indentation is part of the value. */
  strings: string[];
  /** Blanks out what the grammar cannot read, keeping every offset. */
  mask?(text: string): string;
}

export const rangeOf = ({ startIndex, endIndex }: SyntaxNode): Range => ({ start: startIndex, end: endIndex });

export const field = (node: SyntaxNode | null | undefined, name: string): SyntaxNode | undefined =>
  node?.childForFieldName(name) ?? undefined;

export const childrenOf = (node: SyntaxNode | null | undefined, ...types: string[]): SyntaxNode[] =>
  node?.namedChildren.filter(({ type }) => (types.length ? types.includes(type) : !type.endsWith("comment"))) ?? [];

export const child = (node: SyntaxNode | null | undefined, ...types: string[]): SyntaxNode | undefined =>
  childrenOf(node, ...types)[0];

export const spelled = (node: SyntaxNode | null | undefined): string => node?.text.replace(/\s+/g, " ").trim() ?? "";

export const unquoted = (node: SyntaxNode | null | undefined): string => spelled(node).replace(/^(["'`])(.*)\1$/, "$2");

export const nameOf = (node: SyntaxNode | null | undefined): string => spelled(field(node, "name"));

export const func: Reader = (node) => ({ kind: "function", name: nameOf(node), isPrototype: !field(node, "body") });

export const value: Reader = (node) => ({ kind: "value", name: nameOf(node) });

export const container: Reader = (node) => ({ kind: "container", name: nameOf(node), body: field(node, "body") });

export const namespace: Reader = (node) => ({
  kind: "container",
  name: nameOf(node) || "namespace",
  body: field(node, "body"),
  isNamespace: true,
});

/** A struct, an enum or an interface. */
export const record =
  (separator?: string): Reader =>
  (node) => ({ kind: "value", name: nameOf(node), body: field(node, "body"), separator });

/** A statement that defines each of `names`. */
export function variables(names: string[]): Shape | undefined {
  const [name, ...otherNames] = names;
  return name ? { kind: "value", name, otherNames } : undefined;
}

export const binding = (node: SyntaxNode, name: string, isListed = false): Binding => ({
  ...rangeOf(node),
  name,
  isListed,
});

export function importOf(module: string, bindings: Binding[] = []): Shape {
  return { kind: "import", name: "", imported: { module, bindings, names: bindings.map(({ name }) => name) } };
}

/** An import such as Java's, which binds the last part of a path. */
export function pathImport(node: SyntaxNode, path: string, alias?: string): Shape {
  const name = alias ?? /\w+$/.exec(path)?.[0];
  return importOf(path, name ? [binding(node, name)] : []);
}

/** The parameters without their names, defaults and annotations: what tells one overload from another. */
export function signatureOf(
  parameters: SyntaxNode[],
  nameIn: (parameter: SyntaxNode) => SyntaxNode | undefined,
): string {
  const types = parameters.map((parameter) => {
    const { text, startIndex } = parameter;
    const name = nameIn(parameter);
    const rest = name ? text.slice(0, name.startIndex - startIndex) + text.slice(name.endIndex - startIndex) : text;
    return rest.replace(/=.*|^\[.*?\]|@\w+(\([^)]*\))?|\bfinal\b|[\s?]/gs, "");
  });
  return `(${types.join()})`;
}
