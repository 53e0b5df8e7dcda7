/** Java and Kotlin. */
import type { SyntaxNode } from "../../ports/parser";
import {
  child,
  childrenOf,
  container,
  field,
  nameOf,
  pathImport,
  type Reader,
  type Rules,
  signatureOf,
  spelled,
  value,
  variables,
} from "./shape";

const method: Reader = (node) => ({
  kind: "function",
  name: nameOf(node),
  isMember: true,
  signature: signatureOf(
    childrenOf(field(node, "parameters")),
    (each) => field(each, "name") ?? child(each, "variable_declarator"),
  ),
});

const fields: Reader = (node) => {
  const shape = variables(node.childrenForFieldName("declarator").map(nameOf));
  return shape && { ...shape, isMember: true };
};

export const JAVA: Rules = {
  readers: {
    class_declaration: container,
    interface_declaration: container,
    enum_declaration: container,
    record_declaration: container,
    annotation_type_declaration: container,
    method_declaration: method,
    constructor_declaration: method,
    compact_constructor_declaration: method,
    annotation_type_element_declaration: method,
    field_declaration: fields,
    constant_declaration: fields,
    enum_constant: value,
    import_declaration: (node) => pathImport(node, childrenOf(node).map(spelled).join(".")),
  },
  transparent: ["enum_body_declarations"],
  attributes: ["annotation", "marker_annotation"],
  strings: ["string_literal"],
};

const parametersOf = (node: SyntaxNode): string =>
  signatureOf(childrenOf(child(node, "function_value_parameters"), "parameter"), (each) => child(each));

/** The type that a function or a property extends, which stands before its name. */
function receiverOf(node: SyntaxNode, name: SyntaxNode | undefined): string {
  const type = child(node, "user_type", "nullable_type");
  return type && name && type.startIndex < name.startIndex ? `${spelled(type)}.` : "";
}

const kotlinClass: Reader = (node) => ({
  kind: "container",
  name: nameOf(node) || "Companion",
  body: child(node, "class_body", "enum_class_body"),
});

export const KOTLIN: Rules = {
  readers: {
    class_declaration: kotlinClass,
    object_declaration: kotlinClass,
    companion_object: kotlinClass,
    function_declaration: (node) => ({
      kind: "function",
      name: nameOf(node),
      signature: receiverOf(node, field(node, "name")) + parametersOf(node),
    }),
    secondary_constructor: (node) => ({
      kind: "function",
      name: "constructor",
      signature: parametersOf(node),
      isMember: true,
    }),
    anonymous_initializer: () => ({ kind: "function", name: "init", isMember: true }),
    property_declaration: (node) => {
      const name = child(child(node, "variable_declaration"));
      return name && { kind: "value", name: receiverOf(node, name) + name.text };
    },
    enum_entry: (node) => ({ kind: "value", name: spelled(child(node, "identifier")) }),
    type_alias: (node) => ({ kind: "value", name: spelled(field(node, "type")) }),
    import: (node) => {
      const [path, alias] = childrenOf(node);
      return pathImport(node, spelled(path) + (node.text.trim().endsWith("*") ? ".*" : ""), alias?.text);
    },
  },
  attributes: ["annotation"],
  strings: ["multiline_string_literal"],
};
