/** Chooses which of a reply's blocks are edits. It goes by the reply and the files, however the task is worded. */

import type { Call } from "../log/events";
import { lastOfType } from "../log/queries";
import { baseName } from "../paths/names";
import { existingFile } from "../paths/references";
import { solidLines } from "../syntax/merge/likeness";
import { mergeBlocks } from "../syntax/merge/merge";
import { type Relation, relationOf } from "../syntax/merge/relation";
import { withLf } from "../text/line-ends";
import { isPlaceholder } from "../text/placeholder";
import { REPLY_WORDS } from "../text/word-lists";
import { applyBlock } from "../tools/apply-block";
import { unique } from "../util";
import { intentOf, mentionsOf } from "../wording/intent";
import { targetOf } from "./block-target";
import type { ReadContext } from "./protocol";
import { type Block, blocksIn, removalsIn } from "./text-reply";

export interface BlockEdits {
  /** One for each file. */
  calls: Call[];
  /** The files whose code is only offered: the model said so or only sketched it, or the user wants nothing changed. */
  offered: string[];
}

interface FileEdit {
  blocks: Block[];
  remove: string[];
  rival?: string;
}

export async function editsIn(text: string, context: ReadContext): Promise<BlockEdits> {
  const { events, workspace } = context;
  const mentions = mentionsOf(events);
  const edits = new Map<string, FileEdit>();
  const editOf = (path: string): FileEdit =>
    edits.get(path) ?? (edits.set(path, { blocks: [], remove: [] }).get(path) as FileEdit);
  const offered: string[] = [];
  const blocks = blocksIn(text);
  for (const block of blocks) {
    const target = await targetOf(block, blocks, mentions, context);
    if (!target) continue;
    const { path, matched, rival } = target;
    const earlier = edits.get(path)?.blocks ?? [];
    const relation = block.path ? undefined : await relate(path, block, context);
    if (relation?.onlyQuotes) continue;
    const isOffer = block.isOffered && edits.size > 0 && (earlier.length > 0 || !mentions(baseName(path)));
    if (isOffer || relation?.isSketch || (await isSecondVersion(block, matched, earlier, path, context)))
      offered.push(path);
    else Object.assign(editOf(path), { rival }).blocks.push(block);
  }
  for (const { path, name } of removalsIn(text)) editOf(existingFile(workspace, path) ?? path).remove.push(name);

  for (const [path, edit] of edits) if (await changesNothing(path, edit, context)) edits.delete(path);

  if (lastOfType(events, "task")?.mode === "readOnly" || intentOf(events).forbidsChanges)
    return { calls: [], offered: unique([...edits.keys(), ...offered]) };
  const calls = [...edits].map(([path, { blocks, remove, rival }]) => ({
    id: "",
    name: applyBlock.spec.name,
    arguments: JSON.stringify({
      path,
      blocks: blocks.map(({ code }) => code),
      whole: blocks.at(-1)?.isWhole,
      remove: remove.length ? remove : undefined,
      rival,
    }),
  }));
  return { calls, offered: unique(offered) };
}

/** A block that repeats its file is no edit and no error. One with a new line needs no merge to tell. */
async function changesNothing(path: string, edit: FileEdit, { read, parser, events }: ReadContext): Promise<boolean> {
  const text = await read(path);
  const blocks = edit.blocks.map(({ code }) => code);
  if (text === undefined || edit.remove.length || edit.blocks.at(-1)?.isWhole) return false;
  const lines = new Set(solidLines(withLf(text)));
  if (blocks.flatMap(solidLines).some((line) => !lines.has(line) && !isPlaceholder(line))) return false;
  const merged = await mergeBlocks(parser, path, text, { blocks }, mentionsOf(events)).catch(() => undefined);
  return merged?.text === text;
}

async function relate(path: string, { code }: Block, { read, parser }: ReadContext): Promise<Relation | undefined> {
  const text = await read(path);
  return text === undefined ? undefined : relationOf(parser, path, text, code);
}

/** After a change under a path, another version with none is an illustration, unless the reply calls it the correction. */
async function isSecondVersion(
  block: Block,
  matched: string[],
  earlier: Block[],
  path: string,
  context: ReadContext,
): Promise<boolean> {
  if (block.path || REPLY_WORDS.presentsChange.test(block.lead)) return false;
  for (const each of earlier.filter(({ path }) => path)) {
    const relation = await relate(path, each, context);
    if (!relation?.onlyQuotes && relation?.matched.some((name) => matched.includes(name))) return true;
  }
  return false;
}
