/** Ruby, PHP, Lua and shell scripts. */
import type { SyntaxNode } from "../../ports/parser";
import {
  child,
  childrenOf,
  container,
  field,
  func,
  importOf,
  nameOf,
  namespace,
  pathImport,
  type Reader,
  type Rules,
  type Shape,
  spelled,
  unquoted,
  value,
  variables,
} from "./shape";

const rubyScope =
  (isNamespace: boolean): Reader =>
  (node) => ({ kind: "container", name: nameOf(node) || "class << self", body: field(node, "body"), isNamespace });

const rubyCall: Reader = (node, read) => {
  const method = spelled(field(node, "method"));
  const first = child(field(node, "arguments"));
  if (field(node, "receiver") || !first) return undefined;
  if (/^require(_relative)?$/.test(method)) return importOf((method === "require" ? "" : "./") + unquoted(first));
  // `private def total`
  if (first.type.endsWith("method")) return read(first);
  const block = field(node, "block");
  if (!block || !/^(string|constant|scope_resolution|simple_symbol)$/.test(first.type)) return undefined;
  const name = `${method}(${unquoted(first)})`;
  return /^(describe|context)$/.test(method)
    ? { kind: "container", name, body: field(block, "body"), isNamespace: true }
    : { kind: "function", name };
};

function rubyValue(name: string, node: SyntaxNode | undefined): Shape {
  const hash = [node, field(node, "receiver")].find((each) => each?.type === "hash");
  return { kind: "value", name, body: hash, separator: hash && "," };
}

export const RUBY: Rules = {
  readers: {
    class: rubyScope(false),
    singleton_class: rubyScope(false),
    module: rubyScope(true),
    method: (node) => ({ kind: "function", name: nameOf(node) }),
    singleton_method: (node) => ({ kind: "function", name: `${spelled(field(node, "object"))}.${nameOf(node)}` }),
    assignment: (node) => rubyValue(spelled(field(node, "left")), field(node, "right")),
    pair: (node) => rubyValue(unquoted(field(node, "key")), field(node, "value")),
    call: rubyCall,
  },
  strings: ["string", "heredoc_body"],
};

const phpNames =
  (type: string): Reader =>
  (node) => {
    const shape = variables(childrenOf(node, type).map((each) => spelled(child(each))));
    return shape && { ...shape, isMember: type === "property_element" || undefined };
  };

export const PHP: Rules = {
  readers: {
    namespace_definition: (node, read) => (field(node, "body") ? namespace(node, read) : undefined),
    class_declaration: container,
    interface_declaration: container,
    trait_declaration: container,
    enum_declaration: container,
    enum_case: value,
    function_definition: (node) => ({ kind: "function", name: nameOf(node) }),
    method_declaration: (node) => ({ kind: "function", name: nameOf(node), isMember: true }),
    const_declaration: phpNames("const_element"),
    property_declaration: phpNames("property_element"),
    expression_statement: (node) => variables([spelled(field(child(node, "assignment_expression"), "left"))]),
    namespace_use_declaration: (node) => {
      const clause = child(node, "namespace_use_clause");
      return pathImport(node, spelled(child(clause) ?? node), field(clause, "alias")?.text);
    },
  },
  attributes: ["attribute_list"],
  strings: ["string", "encapsed_string", "heredoc", "nowdoc"],
};

const luaAssignment: Reader = (node) => {
  const shape = variables(childrenOf(child(node, "variable_list")).map(spelled));
  const initial = child(child(node, "expression_list"));
  if (nameOf(initial) === "require") return pathImport(node, unquoted(child(field(initial, "arguments"))), shape?.name);
  if (initial?.type === "table_constructor" && nameOf(child(initial)))
    return shape && { ...shape, body: initial, separator: "," };
  return shape && initial?.type === "function_definition" ? { ...shape, kind: "function" } : shape;
};

export const LUA: Rules = {
  readers: {
    function_declaration: (node) => ({ kind: "function", name: nameOf(node) }),
    variable_declaration: (node, read) => read(child(node)),
    assignment_statement: luaAssignment,
    field: value,
  },
  strings: ["string"],
};

export const SHELL: Rules = {
  readers: {
    function_definition: func,
    variable_assignment: value,
    declaration_command: (node) => variables(childrenOf(node, "variable_assignment").map(nameOf)),
    command: (node) => (/^(source|\.)$/.test(nameOf(node)) ? importOf(unquoted(field(node, "argument"))) : undefined),
  },
  strings: ["string", "raw_string", "heredoc_body"],
};
