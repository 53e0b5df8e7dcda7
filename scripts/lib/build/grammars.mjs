// The parser's WebAssembly files, as each grammar's own package ships them.
import fs from "node:fs";
import path from "node:path";
import { projectRoot } from "../paths.mjs";

const own = (name) => [name, `tree-sitter-${name.replace("_", "-")}/tree-sitter-${name}.wasm`];
const community = (name) => [name, `@tree-sitter-grammars/tree-sitter-${name}/tree-sitter-${name}.wasm`];

const FILES = [
  ["runtime", "web-tree-sitter/web-tree-sitter.wasm"],
  ["tsx", "tree-sitter-typescript/tree-sitter-tsx.wasm"],
  ..."bash c cpp c_sharp css go java javascript php python ruby rust typescript".split(" ").map(own),
  ..."kotlin lua toml yaml".split(" ").map(community),
];

/** Copies them into `folder`, and returns the files that they came from. */
export function copyGrammars(folder) {
  fs.mkdirSync(folder, { recursive: true });
  return FILES.map(([name, file]) => {
    const source = path.join(projectRoot, "node_modules", file);
    fs.copyFileSync(source, path.join(folder, `${name}.wasm`));
    return source;
  });
}
