import {
  child,
  childrenOf,
  container,
  field,
  importOf,
  nameOf,
  namespace,
  type Reader,
  type Rules,
  record,
  signatureOf,
  spelled,
  value,
  variables,
} from "./shape";

const member =
  (nameIn: (node: Parameters<Reader>[0]) => string): Reader =>
  (node) => {
    const parameters = childrenOf(field(node, "parameters")).filter(({ type }) => type !== "identifier");
    const generics = childrenOf(field(node, "type_parameters")).length;
    return {
      kind: "function",
      name: spelled(child(node, "explicit_interface_specifier")) + nameIn(node),
      signature: generics + signatureOf(parameters, (each) => field(each, "name")),
      isMember: node.type !== "local_function_statement" || undefined,
    };
  };

const fields: Reader = (node) => {
  const shape = variables(childrenOf(child(node, "variable_declaration"), "variable_declarator").map(nameOf));
  return shape && { ...shape, isMember: true };
};

export const CSHARP: Rules = {
  readers: {
    namespace_declaration: namespace,
    class_declaration: container,
    struct_declaration: container,
    interface_declaration: container,
    record_declaration: container,
    enum_declaration: record(","),
    enum_member_declaration: value,
    delegate_declaration: value,
    global_statement: (node, read) => read(child(node)),
    method_declaration: member(nameOf),
    local_function_statement: member(nameOf),
    constructor_declaration: member(nameOf),
    destructor_declaration: member((node) => `~${nameOf(node)}`),
    property_declaration: member(nameOf),
    event_declaration: member(nameOf),
    indexer_declaration: member(() => "this[]"),
    operator_declaration: member((node) => `operator${spelled(field(node, "operator"))}`),
    conversion_operator_declaration: member((node) => `operator ${spelled(field(node, "type"))}`),
    field_declaration: fields,
    event_field_declaration: fields,
    using_directive: (node) => importOf(spelled(childrenOf(node).at(-1))),
  },
  transparent: ["preproc_if", "preproc_else", "preproc_elif"],
  attributes: ["attribute_list", "preproc_if_in_attribute_list"],
  strings: ["verbatim_string_literal", "interpolated_string_expression"],
};
