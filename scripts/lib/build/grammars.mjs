// The parser's WebAssembly files, as each grammar's own package ships them.
import fs from "node:fs";
import path from "node:path";
import { projectRoot } from "../paths.mjs";

/** Files that those packages hold beside the grammar that is used. */
const UNUSED = ["php_only", "core_schema", "json_schema"];

/** Each `tree-sitter-NAME.wasm` of the packages in package.json, so that a new grammar needs no change here. */
function grammarFiles() {
  const { devDependencies } = JSON.parse(fs.readFileSync(path.join(projectRoot, "package.json"), "utf8"));
  return Object.keys(devDependencies)
    .filter((name) => /(^|\/)tree-sitter-/.test(name))
    .flatMap((name) => {
      const files = fs.readdirSync(path.join(projectRoot, "node_modules", name)).flatMap((file) => {
        const grammar = /^tree-sitter-(\w+)\.wasm$/.exec(file)?.[1];
        return grammar && !UNUSED.includes(grammar) ? [[grammar, `${name}/${file}`]] : [];
      });
      if (!files.length) throw new Error(`${name} has no tree-sitter-NAME.wasm in its top folder.`);
      return files;
    });
}

/** Copies them into `folder`, and returns the files that they came from. */
export function copyGrammars(folder) {
  fs.mkdirSync(folder, { recursive: true });
  return [["runtime", "web-tree-sitter/web-tree-sitter.wasm"], ...grammarFiles()].map(([name, file]) => {
    const source = path.join(projectRoot, "node_modules", file);
    fs.copyFileSync(source, path.join(folder, `${name}.wasm`));
    return source;
  });
}
