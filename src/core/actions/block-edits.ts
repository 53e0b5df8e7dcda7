/** Chooses which of a reply's blocks are edits. Small models also quote old code, show examples and rewrite the tests. */
import { existingFile, isTestFile, stemOf } from "../context/briefing/references";
import { currentWork, type Intent, intentOf } from "../context/intent";
import { REPLY_WORDS } from "../context/wording";
import { type Call, ofType } from "../events";
import { latestRun } from "../loop/check/state";
import { languageOf, scan } from "../text/source";
import { applyBlock } from "../tools/apply-block";
import type { ReadContext } from "./actions";
import { shownFiles, targetOf, tryMerge } from "./block-target";
import { isNamed, onlyCreates } from "./named-files";
import { type Block, blocksIn } from "./text-reply";

interface FileEdit {
  path: string;
  blocks: string[];
  /** The definitions that those blocks replace. */
  matched: string[];
  /** A block had this path above it. */
  isExplicit: boolean;
  /** The model only offered it, beside its answer. */
  isOffered: boolean;
}

/** One call for each file that the reply's blocks change. In the answer to a question, a block is only an illustration. */
export async function editsIn(text: string, context: ReadContext): Promise<Call[]> {
  const intent = intentOf(context.events);
  const edits = intent.kind === "question" ? [] : await byFile(text, intent, context);
  const wanted = edits.filter((edit) => !isUnasked(edit, edits, intent, context));
  const leftOut = edits.filter((edit) => !wanted.includes(edit)).map(({ path }) => path);
  return wanted.map(({ path, blocks }, index) => ({
    id: "",
    name: applyBlock.spec.name,
    arguments: JSON.stringify({ path, blocks, left_out: index || !leftOut.length ? undefined : leftOut }),
  }));
}

async function byFile(text: string, intent: Intent, context: ReadContext): Promise<FileEdit[]> {
  const edits = new Map<string, FileEdit>();
  for (const block of blocksIn(text)) {
    const path = await targetOf(block, intent, context);
    if (!path) continue;
    const merged = await tryMerge(path, block, intent, context);
    if (merged && isQuotation(path, (await context.read(path)) ?? "", merged.text, intent)) continue;
    const matched = merged?.matched ?? [];
    const earlier = edits.get(path);
    if (earlier && onlyIllustrates(block, matched, earlier, context)) continue;
    const isOffered = edits.size > 0 && block.isOffered === true;
    const edit = earlier ?? { path, blocks: [], matched: [], isExplicit: false, isOffered };
    edit.blocks.push(block.code);
    edit.matched.push(...matched);
    edit.isExplicit ||= block.path !== undefined;
    edits.set(path, edit);
  }
  return [...edits.values()];
}

/** Whether a further block for a file is an example, its output or another way, and not the rest or a correction. */
function onlyIllustrates(block: Block, matched: string[], earlier: FileEdit, { workspace }: ReadContext): boolean {
  if (block.isOffered) return true;
  if (block.path) return false;
  if (REPLY_WORDS.presentsChange.test(block.lead)) return false;
  const goesOn = matched.length > 0 && !matched.some((name) => earlier.matched.includes(name));
  if (earlier.isExplicit) return !goesOn;
  // Nearly anything could belong to a new file, so it continues only in a block that is marked as its language.
  return !existingFile(workspace, earlier.path) && !(block.language && languageOf(earlier.path));
}

/** The old code, perhaps with a comment that points at the bug. */
function isQuotation(path: string, before: string, after: string, { comments, toRemove }: Intent): boolean {
  const language = languageOf(path);
  if (before === after || !language || comments || toRemove.length) return before === after;
  const [old, next] = [before, after].map((text) => {
    const { lines, code, inString } = scan(text, language);
    const bare = lines.map((line, index) => line.slice(0, code[index]?.trimEnd().length));
    return {
      comments: lines.length - bare.filter((line, index) => line === lines[index]).length,
      code: bare.filter((line, index) => line || inString[index]).join("\n"),
    };
  });
  return old?.code === next?.code && (next?.comments ?? 0) > (old?.comments ?? 0);
}

/** Beside a change to the code: an offer, a new file that nothing asks for, or a new version of the tests that it must pass. */
function isUnasked(edit: FileEdit, edits: FileEdit[], intent: Intent, { workspace, events }: ReadContext): boolean {
  const exists = ({ path }: FileEdit): boolean => existingFile(workspace, path) !== undefined;
  // Asked for a new file, a model may also make up the contents of files that it knows only by name.
  if (onlyCreates(intent, workspace) && exists(edit) && !shownFiles(events).includes(edit.path)) return true;
  // A task names CHANGELOG.md without its suffix.
  const stem = stemOf(edit.path);
  if (isNamed(edit.path, intent) || (/^[A-Z]+$/.test(stem) && intent.words.some((word) => word.toUpperCase() === stem)))
    return false;
  if (edit.isOffered) return true;
  const others = edits.filter((each) => each !== edit && exists(each) && !isTestFile(each.path));
  if (!others.length || intent.demonstrates) return false;
  if (!exists(edit)) return !intent.adds && !others.some(({ blocks }) => blocks.some((code) => code.includes(stem)));
  const baseline = ofType(currentWork(events), "check").filter(({ isBaseline }) => isBaseline);
  return isTestFile(edit.path) && !intent.renames && !intent.adds && latestRun(baseline)?.outcome === "failed";
}
