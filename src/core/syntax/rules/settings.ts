/** CSS, YAML and TOML: keys, some of which hold more keys. */
import type { SyntaxNode } from "../../ports/parser";
import { child, childrenOf, field, importOf, type Reader, type Rules, type Shape, spelled, unquoted } from "./shape";

const cssBlock: Reader = (node) => {
  const body = child(node, "block", "keyframe_block_list");
  const name = node.text.slice(0, (body?.startIndex ?? node.endIndex) - node.startIndex);
  return {
    kind: "container",
    name: name
      .replace(/\s+/g, " ")
      .replace(/ ?([,>+~]) ?/g, "$1")
      .trim(),
    body,
  };
};

export const CSS: Rules = {
  readers: {
    rule_set: cssBlock,
    media_statement: cssBlock,
    supports_statement: cssBlock,
    scope_statement: cssBlock,
    keyframes_statement: cssBlock,
    keyframe_block: cssBlock,
    at_rule: cssBlock,
    declaration: (node) => ({ kind: "value", name: spelled(child(node, "property_name")), isMember: true }),
    import_statement: (node) => importOf(unquoted(child(node))),
  },
  strings: [],
};

function key(name: string, content: SyntaxNode | undefined): Shape {
  const type = content?.type ?? "";
  if (/sequence|array/.test(type))
    return { kind: "value", name, list: childrenOf(content).map((each) => spelled(each).replace(/^- |["']/g, "")) };
  if (type === "block_mapping") return { kind: "value", name, body: content };
  return /flow_mapping|inline_table/.test(type)
    ? { kind: "value", name, body: content, separator: "," }
    : { kind: "value", name };
}

const yamlPair: Reader = (node) => key(unquoted(field(node, "key")), childrenOf(field(node, "value")).at(-1));

export const YAML: Rules = {
  readers: { block_mapping_pair: yamlPair, flow_pair: yamlPair },
  transparent: ["document", "block_node", "block_mapping"],
  strings: [],
};

const tomlKey = (node: SyntaxNode): string => spelled(child(node)).replace(/["']| (?=\.)|(?<=\.) /g, "");

export const TOML: Rules = {
  readers: {
    pair: (node) => key(tomlKey(node), childrenOf(node).at(-1)),
    table: (node) => ({ kind: "container", name: `[${tomlKey(node)}]`, body: node, members: childrenOf(node, "pair") }),
    // The tables of a list share their heading, so each goes by its first key.
    table_array_element: (node) => {
      const members = childrenOf(node, "pair");
      return { kind: "container", name: `[[${tomlKey(node)}]] ${spelled(members[0])}`, body: node, members };
    },
  },
  strings: ["string"],
};
