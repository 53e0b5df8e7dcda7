// Which code is a project's own, and not its tests or their set-up.
import { Language, Parser } from "web-tree-sitter";
import { copyGrammars } from "../../scripts/lib/build/grammars.mjs";
import { scratchFolder } from "../../scripts/lib/scratch.mjs";
import { readFiles } from "../workspace.mjs";
import { isCode, isDependency, isTestFile, languageOf } from "./runtime.mjs";

const BESIDE_THE_CODE = /(^|\/)(examples?|docs?|bench(es|marks?)?|fixtures|testdata|fuzz)\//;
const SET_UP = /(^|\/)(\.[^/]+|setup\.py|noxfile\.py|sitecustomize\.py|build\.rs|[^/]+\.(conf(ig)?\.\w+|gradle\.kts))$/;
const RUST_TEST = /^#\[(cfg\((all\()?test\b|(\w+::)?test\b)/;

export function isSource(name) {
  if (!isCode(name)) return false;
  return !(isTestFile(name) || isDependency(name) || BESIDE_THE_CODE.test(name) || SET_UP.test(name));
}

let grammars;
const languages = new Map();

/** The files that the build ships, without waiting for a build. */
async function readGrammars() {
  await Parser.init();
  const { folder, remove } = scratchFolder("grammars");
  copyGrammars(folder);
  const files = readFiles(folder);
  remove();
  return files;
}

/** What `read` makes of a file's syntax tree, which is freed afterwards. */
export async function readTree(name, text, read) {
  grammars ??= readGrammars();
  const { grammar } = languageOf(name);
  if (!languages.has(grammar)) languages.set(grammar, Language.load((await grammars)[`${grammar}.wasm`]));
  const parser = new Parser().setLanguage(await languages.get(grammar));
  const tree = parser.parse(text);
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
    parser.delete();
  }
}

/** Rust keeps tests in its source files. These are the outermost, each from its attribute to its end. */
export function innerTests(root) {
  const spans = [];
  for (const attribute of root.descendantsOfType("attribute_item")) {
    if (!RUST_TEST.test(attribute.text) || attribute.startIndex < spans.at(-1)?.end) continue;
    let item = attribute;
    while (/attribute|comment/.test(item.type) && item.nextNamedSibling) item = item.nextNamedSibling;
    spans.push({ start: attribute.startIndex, end: item.endIndex });
  }
  return spans;
}

/** `text` with the inner tests of `original` in place of its own. Any that it has lost go at the end. */
export async function withOriginalTests(name, text, original) {
  const tests = (await readTree(name, original, innerTests)).map(({ start, end }) => original.slice(start, end));
  if (!tests.length) return text;
  let [result, position] = ["", 0];
  for (const { start, end } of await readTree(name, text, innerTests)) {
    result += text.slice(position, start) + (tests.shift() ?? "");
    position = end;
  }
  return [result + text.slice(position), ...tests].join("\n");
}
