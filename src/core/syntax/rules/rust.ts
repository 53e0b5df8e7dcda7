import {
  binding,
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
  spelled,
  value,
} from "./shape";

const func: Reader = (node) => ({
  kind: "function",
  name: nameOf(node),
  isMember: child(field(node, "parameters"), "self_parameter") !== undefined,
  isPrototype: !field(node, "body"),
});

const use: Reader = (node) => {
  const argument = field(node, "argument");
  const list = field(argument, "list");
  const lastName = (text: string): string => /\w+$/.exec(text)?.[0] ?? text;
  if (list)
    return importOf(
      spelled(field(argument, "path")),
      childrenOf(list).map((each) => binding(each, lastName(spelled(each)), true)),
    );
  const path = spelled(argument);
  return importOf(
    path.replace(/::[^:]*$/, ""),
    argument && !path.endsWith("*") ? [binding(argument, lastName(path))] : [],
  );
};

export const RUST: Rules = {
  readers: {
    function_item: func,
    function_signature_item: func,
    macro_definition: (node) => ({ kind: "function", name: `${nameOf(node)}!` }),
    impl_item: (node) => {
      const type = spelled(field(node, "type")).replace(/<.*/, "");
      const trait = spelled(field(node, "trait"));
      return {
        kind: "container",
        name: trait ? `impl ${trait} for ${type}` : `impl ${type}`,
        body: field(node, "body"),
      };
    },
    trait_item: container,
    mod_item: (node, read) => (field(node, "body") ? namespace(node, read) : importOf(`self::${nameOf(node)}`)),
    struct_item: record(","),
    enum_item: record(","),
    union_item: record(","),
    field_declaration: value,
    enum_variant: value,
    const_item: value,
    static_item: value,
    type_item: value,
    associated_type: value,
    use_declaration: use,
    extern_crate_declaration: (node) => importOf(nameOf(node)),
  },
  attributes: ["attribute_item"],
  strings: ["string_literal", "raw_string_literal"],
};
