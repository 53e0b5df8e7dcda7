/** What core reads of a node in a syntax tree. Offsets count as a string's do. */
export interface SyntaxNode {
  readonly type: string;
  readonly text: string;
  readonly startIndex: number;
  readonly endIndex: number;
  readonly startPosition: { row: number };
  readonly endPosition: { row: number };
  readonly hasError: boolean;
  readonly children: SyntaxNode[];
  readonly namedChildren: SyntaxNode[];
  readonly firstNamedChild: SyntaxNode | null;
  readonly previousNamedSibling: SyntaxNode | null;
  childForFieldName(name: string): SyntaxNode | null;
  childrenForFieldName(name: string): SyntaxNode[];
  descendantsOfType(types: string[]): SyntaxNode[];
}

/** The tree lasts only while `read` runs. Undefined for a text that is too large to parse. */
export type Parse = <Value>(text: string, read: (root: SyntaxNode) => Value) => Value | undefined;

export interface Parser {
  load(grammar: string): Promise<Parse>;
}
