/** What a button in the chat does with no request: each is a small task, so it is ruled on, reported and revertible. */

import { readContext } from "../ask/reply";
import { roomForResult } from "../ask/window";
import { perform } from "../call/perform";
import { Check } from "../check/check";
import { describeFailure } from "../check/failure";
import { failuresIn } from "../check/verdict";
import { t } from "../l10n";
import { type Ending, stopped } from "../log/ending";
import { newCallId, ofType } from "../log/queries";
import { targetOf } from "../protocols/block-target";
import { blocksIn } from "../protocols/text-reply";
import { applyBlock } from "../tools/apply-block";
import { mentionsIn } from "../wording/intent";
import type { Task } from "./task";

export type Click =
  | { kind: "check" }
  | { kind: "apply" /** The position of the answer. */; index: number; code: string; activeFile?: string };

export async function carryOut(task: Task, click: Click): Promise<Ending> {
  const ending = await (click.kind === "check" ? runCheck(task) : apply(task, click));
  return task.signal.aborted ? stopped() : ending;
}

async function runCheck(task: Task): Promise<Ending> {
  const check = new Check(task);
  const standing = await check.settle(true);
  const verdict = await check.verdict(standing);
  const [run] = failuresIn(standing);
  if (!run)
    return {
      status: "done",
      answer: verdict.checks.length ? t("The check has run.") : t("The check did not run."),
      verdict,
    };
  task.chat.add({ type: "note", text: describeFailure(run, (await roomForResult(task, 2)).tokens) });
  return { status: "done", answer: t("The check failed."), remedy: "continue", verdict };
}

async function apply(task: Task, { index, code, activeFile }: Extract<Click, { kind: "apply" }>): Promise<Ending> {
  const { chat } = task;
  const event = chat.events[index];
  const answer = (event?.type === "reply" ? event.text : event?.type === "result" ? event.finalAnswer : "") ?? "";
  const withoutSpace = (text: string): string => text.replace(/\s/g, "");
  const written = blocksIn(answer).findLast((each) => withoutSpace(code).endsWith(withoutSpace(each.code)));
  const block = written ?? { code: `${code}\n`, language: "", lead: "", end: 0 };
  const asked = ofType(chat.events.slice(0, index), "task").at(-1)?.text ?? "";
  const target = await targetOf(block, [block], mentionsIn(asked), readContext(task));
  const path = target?.rival ?? target?.path ?? activeFile;
  if (!path)
    return {
      status: "error",
      answer: t("The block names no file. Open the file that it is meant for, and press Apply again."),
    };

  const call = {
    id: newCallId(chat.events),
    name: applyBlock.spec.name,
    arguments: JSON.stringify({ path, blocks: [block.code], whole: written?.isWhole }),
  };
  chat.add({ type: "call", call, by: "user" });
  const result = await perform(task, call, { room: await roomForResult(task, 2), nested: true });
  chat.add({ type: "note", text: result.text });
  if (result.outcome === "error") return { status: "error", answer: result.text.replace(/^ERROR: /, "") };
  if (!result.edit) return { status: "done", answer: t("{0} is unchanged.", path) };
  const check = new Check(task);
  return {
    status: "done",
    answer: t("The block was applied to {0}.", path),
    verdict: await check.verdict(await check.settle()),
  };
}
