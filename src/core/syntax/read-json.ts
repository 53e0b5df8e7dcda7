/** JSON as an outline. Editors allow comments and trailing commas in it, which its tree-sitter grammar does not. */
import { type Node, type ParseError, parseTree, visit } from "jsonc-parser";
import { Comments } from "./comments";
import type { Item, Outline, Range } from "./item";

const rangeOf = ({ offset, length }: Pick<Node, "offset" | "length">): Range => ({
  start: offset,
  end: offset + length,
});

/** The file's one item is its outermost value. */
export const JSON_ROOT = "the file";

export function readJson(text: string): Outline {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const ranges: Range[] = [];
  visit(text, { onComment: (offset, length) => void ranges.push(rangeOf({ offset, length })) });
  const comments = new Comments(text, ranges);

  const itemOf = (name: string, node: Node, content: Node | undefined, parent?: Item): Item => {
    const range = rangeOf(node);
    const item: Item = {
      kind: "value",
      name,
      ...range,
      lead: comments.leadOf(range.start),
      head: range.start,
      members: [],
      parent,
    };
    const children = content?.children ?? [];
    if (content?.type === "array")
      item.list = children.map(({ offset, length }) => text.slice(offset, offset + length).replace(/\s+/g, ""));
    if (content?.type !== "object") return item;
    const members = children.map((pair) => itemOf(String(pair.children?.[0]?.value), pair, pair.children?.[1], item));
    return Object.assign(item, { body: rangeOf(content), separator: ",", members });
  };
  const items = root ? [itemOf(JSON_ROOT, root, root)] : [];
  return { text, items, errors: errors.length, firstError: errors[0]?.offset, comments: comments.all, strings: [] };
}
