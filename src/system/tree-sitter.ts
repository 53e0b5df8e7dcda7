// The library is bundled from its CommonJS build, whose exports `import()` sees only through a module like this.
export { Language, Parser } from "web-tree-sitter";
