import type { SyntaxNode } from "../../ports/parser";
import {
  binding,
  child,
  childrenOf,
  field,
  func,
  importOf,
  nameOf,
  type Reader,
  type Rules,
  type Shape,
  spelled,
  unquoted,
  variables,
} from "./shape";

const namesIn = (node: SyntaxNode): string[] =>
  node.childrenForFieldName("name").flatMap(({ type, text }) => (type === "," ? [] : text));

/** One definition, or several in brackets. A group has no name but its keyword, so its members tell it from another. */
const declaration: Reader = (node, read) => {
  const list = child(node, "var_spec_list") ?? node;
  if (!list.children.some(({ type }) => type === "(")) return read(child(node));
  return { kind: "value", name: `${node.children[0]?.text} (…)`, body: list };
};

const variable: Reader = (node) => {
  const shape = variables(namesIn(node));
  const literal = field(child(field(node, "value"), "composite_literal"), "body");
  return shape && child(literal, "keyed_element") ? { ...shape, body: literal, separator: "," } : shape;
};

const type: Reader = (node) => {
  const kind = field(node, "type");
  const body = kind?.type === "interface_type" ? kind : child(kind, "field_declaration_list");
  return { kind: "value", name: nameOf(node), body };
};

function imports(node: SyntaxNode): Shape {
  const list = child(node, "import_spec_list");
  const bindings = childrenOf(list ?? node, "import_spec").map((spec) => {
    const path = unquoted(field(spec, "path"));
    const alias = nameOf(spec);
    const name =
      /^\w\w*$/.test(alias) && alias !== "_" ? alias : alias ? path : path.replace(/[./]v\d+$/, "").replace(/.*\//, "");
    return binding(spec, name, list !== undefined);
  });
  // One declaration holds many packages, so it has no one module.
  return importOf("", bindings);
}

export const GO: Rules = {
  readers: {
    function_declaration: (node, read) => {
      const shape = func(node, read);
      return shape && { ...shape, mayRepeat: shape.name === "init" };
    },
    method_declaration: (node) => {
      const [receiver] = field(node, "receiver")?.descendantsOfType(["type_identifier"]) ?? [];
      return { kind: "function", name: `${spelled(receiver)}.${nameOf(node)}` };
    },
    const_declaration: declaration,
    var_declaration: declaration,
    type_declaration: declaration,
    const_spec: variable,
    var_spec: variable,
    type_spec: type,
    type_alias: type,
    field_declaration: (node) => variables(namesIn(node)) ?? { kind: "value", name: spelled(field(node, "type")) },
    method_elem: func,
    keyed_element: (node) => ({ kind: "value", name: unquoted(field(node, "key")) }),
    import_declaration: imports,
  },
  strings: ["raw_string_literal"],
};
