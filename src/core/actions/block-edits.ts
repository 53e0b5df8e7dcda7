/** Chooses which of a reply's blocks are edits. Small models also quote old code, show examples and rewrite the tests. */
import { existingFile, isTestFile, stemOf } from "../context/briefing/references";
import { currentWork, type Intent, intentOf } from "../context/intent";
import { REPLY_WORDS } from "../context/wording";
import { type Call, ofType } from "../events";
import { latestRun } from "../loop/check/state";
import { languageOf, scan } from "../text/source";
import { applyBlock } from "../tools/apply-block";
import type { ReadContext } from "./actions";
import { namedFiles, onlyCreates, shownFiles, targetOf, tryMerge } from "./block-target";
import { blocksIn } from "./text-reply";

interface FileEdit {
  path: string;
  blocks: string[];
  /** The definitions that those blocks replace. */
  matched: string[];
  /** A block had this path above it. */
  isExplicit: boolean;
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
    const edit = edits.get(path) ?? { path, blocks: [], matched: [], isExplicit: false };
    const matched = merged?.matched ?? [];
    // Once a file has had its block, one with no path is an illustration, unless it goes on to other definitions,
    // or the model is correcting itself.
    const goesOn = matched.length > 0 && !matched.some((name) => edit.matched.includes(name));
    if (edit.isExplicit && !block.path && !goesOn && !REPLY_WORDS.presentsChange.test(block.lead)) continue;
    // What the model offers beside its answer is left out, unless the task names that file.
    const isOwed = !edits.size || (!edits.has(path) && namedFiles(intent).some((name) => path.endsWith(name)));
    if (!isOwed && REPLY_WORDS.offersAlternative.test(block.intro ?? "")) continue;
    edit.blocks.push(block.code);
    edit.matched.push(...matched);
    edit.isExplicit ||= block.path !== undefined;
    edits.set(path, edit);
  }
  return [...edits.values()];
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

/** Beside a change to the code: a new file that nothing asks for, or a new version of the tests that it must pass. */
function isUnasked(edit: FileEdit, edits: FileEdit[], intent: Intent, { workspace, events }: ReadContext): boolean {
  const exists = ({ path }: FileEdit): boolean => existingFile(workspace, path) !== undefined;
  // Asked for a new file, a model may also make up the contents of files that it knows only by name.
  if (onlyCreates(intent, workspace) && exists(edit) && !shownFiles(events).includes(edit.path)) return true;
  const others = edits.filter((each) => each !== edit && exists(each) && !isTestFile(each.path));
  if (!others.length || intent.demonstrates || namedFiles(intent).some((name) => edit.path.endsWith(name)))
    return false;
  if (!exists(edit))
    return !intent.adds && !others.some(({ blocks }) => blocks.some((code) => code.includes(stemOf(edit.path))));
  const baseline = ofType(currentWork(events), "check").filter(({ isBaseline }) => isBaseline);
  return isTestFile(edit.path) && !intent.renames && !intent.adds && latestRun(baseline)?.outcome === "failed";
}
