/** JavaScript, TypeScript and TSX. */
import type { SyntaxNode } from "../../ports/parser";
import {
  binding,
  child,
  childrenOf,
  container,
  field,
  func,
  importOf,
  nameOf,
  namespace,
  type Reader,
  type Rules,
  record,
  type Shape,
  spelled,
  unquoted,
  value,
} from "./shape";

const FUNCTIONS = ["arrow_function", "function_expression", "generator_function"];
const CASTS = ["as_expression", "satisfies_expression", "parenthesized_expression"];
const SUITE = /^(describe|context|suite)\b/;

function assigned(name: string, node: SyntaxNode | undefined): Shape {
  if (node && CASTS.includes(node.type)) return assigned(name, child(node));
  if (node?.type === "class") return { kind: "container", name, body: field(node, "body") };
  if (node?.type === "object") return { kind: "value", name, body: node, separator: "," };
  return { kind: FUNCTIONS.includes(node?.type ?? "") ? "function" : "value", name, value: node };
}

function requiredModule(node: SyntaxNode | undefined): string | undefined {
  if (node?.type === "member_expression") return requiredModule(field(node, "object"));
  const path = node?.type === "call_expression" && child(field(node, "arguments"), "string");
  return path && field(node, "function")?.text === "require" ? unquoted(path) : undefined;
}

const declaration: Reader = (node) => {
  const [first, ...others] = childrenOf(node, "variable_declarator");
  const [target, initial] = [field(first, "name"), field(first, "value")];
  if (!target) return undefined;
  const module = others.length ? undefined : requiredModule(initial);
  if (module === undefined)
    return { ...assigned(spelled(target), initial), otherNames: others.map(nameOf), isMember: false };
  if (target.type !== "object_pattern") return importOf(module, [binding(target, target.text)]);
  return importOf(
    module,
    childrenOf(target).map((each) => binding(each, (field(each, "value") ?? each).text, true)),
  );
};

const importStatement: Reader = (node) => {
  const bindings = childrenOf(child(node, "import_clause")).flatMap((part) =>
    part.type === "named_imports"
      ? childrenOf(part).map((each) => binding(each, spelled(field(each, "alias")) || nameOf(each), true))
      : binding(part, (child(part) ?? part).text),
  );
  return importOf(unquoted(field(node, "source")), bindings);
};

const exportStatement: Reader = (node, read) => {
  const inner = field(node, "declaration");
  const shape = read(inner);
  if (shape) return { ...shape, inner };
  const source = field(node, "source");
  if (source)
    return { kind: "value", name: `export(${unquoted(source)})`, body: child(node, "export_clause"), separator: "," };
  const list = child(node, "export_clause");
  if (list) return { kind: "value", name: "export {}", body: list, separator: "," };
  return assigned("export default", field(node, "value"));
};

/** A test or a route is known by its first argument: `it("adds", …)`, `app.get("/users", …)`. */
function handler(call: SyntaxNode): Shape | undefined {
  const [title, ...rest] = childrenOf(field(call, "arguments"));
  const callback = rest.findLast(({ type }) => FUNCTIONS.includes(type));
  if (!callback || !title?.type.endsWith("string")) return undefined;
  const name = `${spelled(field(call, "function")).replace(/\(.*/, "")}(${unquoted(title)})`;
  return SUITE.test(name)
    ? { kind: "container", name, body: field(callback, "body"), isNamespace: true }
    : { kind: "function", name };
}

const statement: Reader = (node, read) => {
  const inner = child(node);
  if (inner?.type === "assignment_expression") return assigned(spelled(field(inner, "left")), field(inner, "right"));
  if (inner?.type !== "call_expression") return inner?.type === "internal_module" ? read(inner) : undefined;
  const module = requiredModule(inner);
  return module === undefined ? handler(inner) : importOf(module);
};

const method: Reader = (node) => {
  const prefixes = node.children.flatMap(({ type }) => (["static", "get", "set"].includes(type) ? type : []));
  const name = [...prefixes, unquoted(field(node, "name"))].join(" ");
  return { kind: "function", name, isMember: true, isPrototype: !field(node, "body") };
};

const property: Reader = (node) => {
  const key = field(node, "name") ?? field(node, "property") ?? field(node, "key");
  return { ...assigned(unquoted(key), field(node, "value")), isMember: true };
};

const plainFunction: Reader = (node) => ({ kind: "function", name: nameOf(node), value: node, isMember: false });

const itself: Reader = (node) => ({ kind: "value", name: spelled(node) });

export const JAVASCRIPT: Rules = {
  readers: {
    function_declaration: plainFunction,
    generator_function_declaration: plainFunction,
    function_signature: func,
    class_declaration: container,
    abstract_class_declaration: container,
    internal_module: namespace,
    module: namespace,
    ambient_declaration: (node, read) => read(child(node)),
    interface_declaration: record(),
    enum_declaration: record(","),
    type_alias_declaration: (node) => {
      const type = field(node, "value");
      return { kind: "value", name: nameOf(node), body: type?.type === "object_type" ? type : undefined };
    },
    lexical_declaration: declaration,
    variable_declaration: declaration,
    import_statement: importStatement,
    export_statement: exportStatement,
    expression_statement: statement,
    method_definition: method,
    method_signature: method,
    abstract_method_signature: method,
    field_definition: property,
    public_field_definition: property,
    property_signature: property,
    pair: property,
    enum_assignment: value,
    export_specifier: itself,
    shorthand_property_identifier: itself,
    property_identifier: itself,
  },
  attributes: ["decorator"],
  strings: ["template_string", "string"],
};
