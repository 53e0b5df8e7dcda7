/** C and C++. */
import type { SyntaxNode } from "../../ports/parser";
import {
  childrenOf,
  field,
  importOf,
  nameOf,
  namespace,
  type Reader,
  type Rules,
  type Shape,
  signatureOf,
  spelled,
  unquoted,
  value,
  variables,
} from "./shape";

/** `*(*name)[3]` is a chain of declarators with the name at its end. */
function chainOf(node: SyntaxNode | undefined): SyntaxNode[] {
  if (!node) return [];
  const isWrapper = /^(reference|parenthesized|attributed)_declarator$/.test(node.type);
  return [node, ...chainOf(field(node, "declarator") ?? (isWrapper ? childrenOf(node)[0] : undefined))];
}

function nameIn(node: SyntaxNode): SyntaxNode | undefined {
  const last = chainOf(field(node, "declarator")).at(-1);
  return last?.type.endsWith("declarator") ? undefined : last;
}

const declared =
  (overloads: boolean): Reader =>
  (node, read) => {
    const declarators = node.childrenForFieldName("declarator").map(chainOf);
    const [chain] = declarators;
    if (!chain) return read(field(node, "type"));
    const call = chain.at(-2)?.type === "function_declarator" ? chain.at(-2) : undefined;
    const isDefinition = node.type === "function_definition";
    if (!call && !isDefinition) return variables(declarators.map((each) => spelled(each.at(-1))));
    const name = spelled(call ? chain.at(-1) : chain[0]);
    const parameters = field(call, "parameters");
    // A macro that defines a function is known by its arguments: TEST(Cart, Adds).
    if (!field(node, "type") && /^[A-Z_]+$/.test(name) && name.length > 3)
      return { kind: "function", name: name + spelled(parameters) };
    const signature =
      signatureOf(childrenOf(parameters), nameIn) + childrenOf(call, "type_qualifier").map(spelled).join();
    return { kind: "function", name, isPrototype: !isDefinition, signature: overloads ? signature : undefined };
  };

const specifier: Reader = (node) => {
  const body = field(node, "body");
  if (!body) return undefined;
  const isEnum = node.type === "enum_specifier";
  const name = nameOf(node) || `${node.children[0]?.text} {…}`;
  return { kind: isEnum ? "value" : "container", name, body, separator: isEnum ? "," : undefined };
};

function rulesOf(isCpp: boolean): Rules {
  return {
    readers: {
      function_definition: declared(isCpp),
      declaration: declared(isCpp),
      field_declaration: declared(isCpp),
      template_declaration: (node, read) => read(childrenOf(node).at(-1)),
      class_specifier: specifier,
      struct_specifier: specifier,
      union_specifier: specifier,
      enum_specifier: specifier,
      enumerator: value,
      type_definition: (node, read): Shape => ({
        kind: "value",
        ...read(field(node, "type")),
        name: spelled(nameIn(node)),
      }),
      alias_declaration: value,
      namespace_definition: namespace,
      linkage_specification: (node, read) => {
        const body = field(node, "body");
        return body?.type === "declaration_list"
          ? { kind: "container", name: "extern", body, isNamespace: true }
          : read(body);
      },
      preproc_def: value,
      preproc_function_def: (node) => ({ kind: "value", name: nameOf(node) }),
      preproc_include: (node) => importOf(unquoted(field(node, "path"))),
    },
    transparent: ["preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "preproc_elifdef"],
    strings: ["raw_string_literal", "string_literal"],
    // With a macro before its name, as in `class API Box {`, the grammar takes a class for a function.
    mask: (text) =>
      text.replace(/(?<=\b(?:class|struct) )[A-Z][A-Z\d_]+(?= (?!final\b)\w+\s*(?:final\s*)?[:{])/g, (macro) =>
        " ".repeat(macro.length),
      ),
  };
}

export const C = rulesOf(false);
export const CPP = rulesOf(true);
