import { indentOf, type Source } from "./source";

/** Lines of a block, moved to `indent`, with tabs if the file has them. The inside of a string stays as it is. */
export function reindented(block: Source, from: number, to: number, indent: string, file: Source): string[] {
  const base = indentOf(block.lines[from]);
  const [own, wanted] = [block, file].map(stepOf);
  const converts = own && wanted && (own === "\t") !== (wanted === "\t");
  return block.lines.slice(from, to).map((line, index) => {
    if (block.inString[from + index] || !line.trim() || !line.startsWith(base)) return line;
    const rest = line.slice(base.length);
    return indent + (converts ? rest.replace(/^[ \t]+/, (space) => space.replaceAll(own, wanted)) : rest);
  });
}

/** One level of indentation. */
function stepOf({ lines, code, inString }: Source): string | undefined {
  const indents = lines.filter((_, index) => code[index]?.trim() && !inString[index]).map(indentOf);
  return indents.find((indent) => indent.length > (indents[0]?.length ?? 0))?.slice(indents[0]?.length);
}
