import type { SyntaxNode } from "../../ports/parser";
import {
  binding,
  child,
  childrenOf,
  field,
  importOf,
  nameOf,
  type Reader,
  type Rules,
  type Shape,
  spelled,
  unquoted,
} from "./shape";

function docstringOf(node: SyntaxNode): SyntaxNode | undefined {
  const first = field(node, "body")?.firstNamedChild;
  return first?.type === "expression_statement" && first.firstNamedChild?.type === "string" ? first : undefined;
}

function assigned(name: string, node: SyntaxNode | undefined): Shape {
  if (node?.type === "dictionary") return { kind: "value", name, body: node, separator: "," };
  return { kind: "value", name };
}

const boundBy = (node: SyntaxNode): string => spelled(field(node, "alias") ?? node);

const fromImport: Reader = (node) =>
  importOf(
    spelled(field(node, "module_name")) || "__future__",
    node.childrenForFieldName("name").map((each) => binding(each, boundBy(each), true)),
  );

export const PYTHON: Rules = {
  readers: {
    function_definition: (node) => ({
      kind: "function",
      name: nameOf(node),
      doc: docstringOf(node),
      isMember: /^\(\s*(self|cls)\b/.test(field(node, "parameters")?.text ?? ""),
    }),
    class_definition: (node) => ({
      kind: "container",
      name: nameOf(node),
      body: field(node, "body"),
      doc: docstringOf(node),
    }),
    decorated_definition: (node, read) => {
      const inner = field(node, "definition");
      const shape = read(inner);
      const decorators = childrenOf(node, "decorator").map(spelled).join(" ");
      // A property's setter has the name of its getter.
      const role = /\.(setter|deleter)\b/.exec(decorators)?.[1];
      return (
        shape && {
          ...shape,
          inner,
          name: role ? `${role} ${shape.name}` : shape.name,
          isMember: /@staticmethod\b/.test(decorators) ? undefined : shape.isMember,
          isPrototype: /@(\w+\.)?overload\b/.test(decorators),
        }
      );
    },
    expression_statement: (node) => {
      const assignment = child(node, "assignment");
      return assignment && assigned(spelled(field(assignment, "left")), field(assignment, "right"));
    },
    pair: (node) => ({ ...assigned(unquoted(field(node, "key")), field(node, "value")), isMember: true }),
    import_statement: (node) => {
      const modules = node.childrenForFieldName("name");
      return importOf(
        spelled(field(modules[0], "name") ?? modules[0]),
        modules.map((each) => binding(each, boundBy(each))),
      );
    },
    import_from_statement: fromImport,
    future_import_statement: fromImport,
  },
  strings: ["string"],
};
