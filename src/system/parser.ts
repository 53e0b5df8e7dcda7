/** The Parser port, on tree-sitter's WebAssembly build. Nothing is loaded until a file in that language is read. */
import fs from "node:fs";
import path from "node:path";
import type { Parse, Parser } from "../core/ports/parser";

type Library = typeof import("./tree-sitter");

/**
 * The parser reports after every hundred steps. This many reports are about 1.5 MB of dense code, whose tree takes
 * some 100 MB. A long string is a single step, so a limit on the file's size would refuse too much.
 */
const MAX_REPORTS = 15_000;

export class TreeSitter implements Parser {
  private library?: Promise<Library>;
  private readonly grammars = new Map<string, Promise<Parse>>();

  /** `folder` holds `runtime.wasm`, and a `.wasm` file for each grammar. */
  constructor(private readonly folder: string) {}

  load(grammar: string): Promise<Parse> {
    const parse = this.grammars.get(grammar) ?? this.open(grammar);
    this.grammars.set(grammar, parse);
    return parse;
  }

  private async open(grammar: string): Promise<Parse> {
    this.library ??= this.start();
    const library = await this.library;
    const language = await library.Language.load(await this.bytesOf(grammar));
    const parser = new library.Parser().setLanguage(language);
    return (text, read) => {
      let reports = 0;
      const tree = parser.parse(text, null, { progressCallback: () => ++reports > MAX_REPORTS });
      try {
        return tree ? read(tree.rootNode) : undefined;
      } finally {
        // Trees live outside the garbage collector's reach, and a parse that was given up would be resumed.
        tree?.delete();
        parser.reset();
      }
    };
  }

  private async start(): Promise<Library> {
    const library = await import("./tree-sitter");
    await library.Parser.init({ wasmBinary: await this.bytesOf("runtime") });
    return library;
  }

  private bytesOf(name: string): Promise<Buffer> {
    return fs.promises.readFile(path.join(this.folder, `${name}.wasm`));
  }
}
