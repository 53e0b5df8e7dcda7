import type { Parser } from "../../ports/parser";
import { cellsOf } from "../../text/notebook";
import { withSources } from "../../text/notebook-edit";
import { isRecord, parseJson } from "../../util";
import { outlineOf } from "../outline";
import type { Mentions } from "./left-out";
import { type Change, type Merged, mergeBlocks } from "./merge";
import { Unmergeable } from "./unmergeable";

const CELL = "cell.py";

/** Like `mergeBlocks`, with each block going to the one code cell that has what it defines. */
export async function mergeIntoCell(
  parser: Parser,
  path: string,
  original: string,
  change: Change,
  mentions: Mentions,
): Promise<Merged> {
  const cells = cellsOf(original);
  const isJson = isRecord(parseJson(change.blocks.at(-1) ?? ""));
  if (typeof cells === "string" || isJson)
    return mergeBlocks(parser, path, original, { ...change, isWhole: isJson }, mentions);
  const namesIn = async (code: string): Promise<string[]> =>
    (await outlineOf(parser, CELL, code))?.items.flatMap(({ name }) => name || []) ?? [];
  const sources = cells.map(({ source }) => source);
  const defined = await Promise.all(
    cells.map(({ type, source }) => (type === "code" ? namesIn(source) : ([] as string[]))),
  );
  const remarks: string[] = [];
  const refusal = new Unmergeable("in a notebook, a block holds new versions of the definitions of one cell");
  if (change.remove) throw refusal;
  for (const block of change.blocks) {
    const names = await namesIn(block);
    const [index, other] = [...defined.keys()].filter((at) => defined[at]?.some((name) => names.includes(name)));
    if (index === undefined || other !== undefined || /^# %% cell/m.test(block.trimStart().replace(/^.*/, "")))
      throw refusal;
    const blocks = [block.replace(/^#( %% cell|>) .*\n/gm, "")];
    const merged = await mergeBlocks(parser, CELL, `${sources[index]}\n`, { blocks }, mentions);
    sources[index] = merged.text.replace(/\n$/, "");
    remarks.push(...merged.remarks);
  }
  return { text: withSources(original, cells, sources), remarks };
}
