// The real parser, on the grammars of the last build.
import { fileURLToPath } from "node:url";
import { TreeSitter } from "../../src/system/parser";

export const parser = new TreeSitter(fileURLToPath(new URL("../../dist/grammars", import.meta.url)));
