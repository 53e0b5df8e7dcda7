/** Gathers what a task points at before its first request, so that the model need not spend requests on fetching it. */

import { type Attachment, type ChatEvent, editsOf, lastOfType } from "../../events";
import { readableText } from "../../text/notebook";
import { linesOf } from "../../tools/files";
import { fingerprint, unique } from "../../util";
import { fileBlock } from "../file-view";
import { estimateTokens } from "../tokens";
import { excerptOf } from "./excerpt";
import type { ProjectFiles } from "./project-files";
import { type Leads, rank, SCORES } from "./rank";

/** A file of more lines than this is shown by its definitions, where the task points at any. */
const LONG_FILE_LINES = 120;
const LONGEST_CHARACTERS = 2_000_000;
const MOST_FILES = 30;
/** A file that the task only may mean must not crowd the request. */
const WEAK_LEAD_SHARE = 0.25;
const BLOCK_TOKENS = 25;

/** The files to attach, most relevant first, within `tokens`. What the model can still see is not attached again. */
export async function gatherFiles(
  files: ProjectFiles,
  leads: Leads,
  events: readonly ChatEvent[],
  tokens: number,
): Promise<Attachment[]> {
  const { terms, intent } = leads;
  const visible = visibleAttachments(events);
  const attachments: Attachment[] = [];
  const called: string[] = [];
  let left = tokens;
  for (const { path, score, lines } of (await rank(files, leads)).slice(0, MOST_FILES)) {
    const stored = (await files.read(path)) ?? "";
    const text = readableText(path, stored);
    if (!text.trim() || text.length > LONGEST_CHARACTERS) continue;
    const seen = { path, hash: fingerprint(stored) };
    if (visible.some((each) => each.label === path && each.seen?.hash === seen.hash)) continue;
    const isWeak = score < SCORES.uses && !intent.aboutWorkspace;
    const room = Math.min(left, isWeak ? tokens * WEAK_LEAD_SHARE : left) - BLOCK_TOKENS;
    const all = linesOf(text);
    const fits = estimateTokens(text) <= room;
    const wanted = {
      names: unique([...terms.names, ...terms.words, ...called]),
      words: terms.words,
      lines,
      isNamed: score === SCORES.named && !fits,
    };
    const excerpt = all.length > LONG_FILE_LINES || !fits ? excerptOf(path, text, wanted, room) : undefined;
    if (!excerpt && !fits) continue;
    const shown = excerpt?.text ?? all.join("\n");
    const block = [fileBlock(path, shown, excerpt?.remark), ...(await files.movedImportsOf(path))].join("\n");
    // The functions that a failing test calls are the ones to show of the long files that it imports.
    if (leads.failure) called.push(...(shown.match(/[\w$]+(?=\()/g) ?? []));
    if (visible.some((each) => each.text === block)) continue;
    attachments.push({ label: excerpt ? `${path} (${excerpt.remark})` : path, text: block, bare: true, seen });
    left -= estimateTokens(block);
  }
  return attachments;
}

/** Those that no compaction has removed from the request. */
function visibleAttachments(events: readonly ChatEvent[]): Attachment[] {
  const { dropBefore = 0, shortenBefore = 0 } = lastOfType(events, "compaction") ?? {};
  const latest = new Map<string, Attachment>();
  for (const event of events.slice(Math.max(dropBefore, shortenBefore))) {
    if ("attachments" in event) for (const each of event.attachments) latest.set(each.label, each);
    // After an edit, what was shown is history, even if the file has since become the same again.
    for (const { path } of event.type === "result" ? editsOf(event) : [])
      for (const [label, { seen }] of latest) if (seen?.path === path) latest.delete(label);
  }
  return [...latest.values()];
}
