/** Notices a reply that is only copying what it was shown, which can take a local model minutes. */

import type { ChatEvent } from "../log/events";
import { currentTask, lastOfType, ofType } from "../log/queries";
import { solidLines } from "../syntax/merge/likeness";
import { quotationsOf } from "../syntax/merge/lines";
import { fencesIn } from "../text/fences";
import { sum } from "../util";
import { intentOf } from "../wording/intent";
import { type Block, blocksIn } from "./text-reply";

/** A shorter file is soon copied, and the change may follow it. */
const MIN_FILE_LINES = 20;
const MAX_COPIED_LINES = 40;

/**
 * Only a task's first reply is judged, so a model that has to copy before it changes anything gets there on its second.
 * Part of a file may be the start of an edit, or all that a deletion leaves. So that counts only when the check fails,
 * where a try is cheap to give up.
 */
export function onlyCopies(text: string, events: readonly ChatEvent[]): boolean {
  const task = currentTask(events);
  if (lastOfType(task, "reply") || intentOf(events).kind !== "change") return false;
  const shown = (lastOfType(task, "briefing")?.attachments ?? []).flatMap(({ seen, text }) =>
    fencesIn(text).map(({ body }) => ({ path: seen?.path, body })),
  );
  const sourcesOf = ({ path, code }: Block): string[] =>
    shown.flatMap((each) =>
      (!path || !each.path || each.path.endsWith(path)) && quotationsOf(code, each.body).length ? each.body : [],
    );
  const wholeLines = text.slice(0, text.lastIndexOf("\n") + 1);
  const blocks = blocksIn(`${wholeLines}\`\`\``).filter(({ code }) => code.trim());
  if (!blocks.every((block) => sourcesOf(block).length)) return false;

  const lengthOf = (code: string): number => solidLines(code).length;
  const isWholeFile = (block: Block): boolean =>
    block.end <= wholeLines.length &&
    lengthOf(block.code) >= MIN_FILE_LINES &&
    sourcesOf(block).some((body) => lengthOf(body) === lengthOf(block.code));
  const isMending =
    intentOf(events).aboutFailingTests &&
    ofType(task, "check").some(({ isBaseline, outcome }) => isBaseline && outcome === "failed");
  return blocks.some(isWholeFile) || (isMending && sum(blocks.map(({ code }) => lengthOf(code))) >= MAX_COPIED_LINES);
}
