/** What a block has to do with a file, for finding the file of a block that has no path. */
import type { Parser } from "../../ports/parser";
import { withLf } from "../../text/line-ends";
import { definitionsOf, isCallable } from "../item";
import { languageOf } from "../languages";
import { readerFor } from "../outline";
import { parseBlock } from "./block";
import { codePhrasesOf } from "./elision";
import { importsItself } from "./imports";
import { minus } from "./likeness";
import { groupBy } from "./sides";

export interface Relation {
  /** The file's definitions that the block has a version of. Empty for an example that only uses them. */
  matched: string[];
  /** It has no line of code that the file lacks, so it may be an abridged or annotated quotation. */
  onlyQuotes: boolean;
  /** It would drop most of a definition's code, as a sketch in an explanation would. */
  isSketch?: boolean;
}

export async function relationOf(parser: Parser, path: string, text: string, code: string): Promise<Relation> {
  const language = languageOf(path);
  const read = language && (await readerFor(parser, language));
  const block = language && read && parseBlock(code, language, read);
  const named = block ? definitionsOf(block).filter(({ name }) => text.includes(name.replace(/^.*[ (]|\)$/g, ""))) : [];
  const file = named.length ? read?.(withLf(text)) : undefined;
  if (!block || !file) return { matched: [], onlyQuotes: false };
  const namesakes = groupBy(definitionsOf(file), ({ name }) => name);
  const own = block.items
    .flatMap((item) => (language?.name === "json" && !block.isFramed ? item.members : item))
    .filter(({ imported }) => !imported);
  const known = own.filter(({ name }) => namesakes.has(name));
  const isExample =
    block.items.some(({ imported }) => imported && importsItself({ path, file }, imported)) ||
    !(known.some(isCallable) || known.length === own.length);
  const written = block.items.flatMap((item) => codePhrasesOf(block, item));
  const isSketch = known.some((next) => {
    if (next.kind !== "function") return false;
    const size = codePhrasesOf(block, next).length;
    return namesakes.get(next.name)?.every((old) => codePhrasesOf(file, old).length > 2 * size);
  });
  return {
    matched: isExample ? [] : known.map(({ name }) => name),
    onlyQuotes: !minus(written, codePhrasesOf(file, { start: 0, end: file.text.length })).length,
    isSketch,
  };
}
