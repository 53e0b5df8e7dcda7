import { roomForResult } from "../ask/window";
import { perform } from "../call/perform";
import { toolNamed } from "../call/prepare";
import { ReplyReview } from "../call/reply-review";
import type { Check } from "../check/check";
import { t } from "../l10n";
import type { Call, ReplyEvent, ResultEvent } from "../log/events";
import { actionsOf } from "../protocols/index";
import { finalAnswer } from "../tools/final-answer";
import { readFile } from "../tools/read-file";
import { targetOf } from "../views/calls";
import { closeOpenCalls } from "./recovery";
import type { Task } from "./task";

/** Does what the reply asks. Returns the model's answer if it has given one. */
export async function act(task: Task, reply: ReplyEvent, check: Check): Promise<string | undefined> {
  if (reply.cutOff === "repeatedCalls") {
    closeOpenCalls(task.chat, "ERROR: Not run yet, because your reply kept repeating its calls. Send one call, once.");
    return undefined;
  }
  if (reply.cutOff === "copying") return reply.text;
  if (reply.cutOff) {
    closeOpenCalls(task.chat, "ERROR: This call was not run, because the reply was cut off.");
    task.chat.add({
      type: "note",
      text: "Your reply hit the output limit and was cut off, so nothing in it ran. Go on in smaller steps.",
    });
    return undefined;
  }
  if (reply.offered) {
    const text = t("The code for {0} is only offered, so it was not written.", reply.offered.join(", "));
    task.chat.add({ type: "notice", level: "info", text });
  }
  if (!reply.calls.length) return reply.text;

  // An answer depends on how the other calls went, wherever it stands among them.
  const calls = reply.calls.toSorted(
    (a, b) => Number(a.name === finalAnswer.spec.name) - Number(b.name === finalAnswer.spec.name),
  );
  const results: ResultEvent[] = [];
  const review = new ReplyReview(task);
  const isRejected = (): boolean => review.hasRejection || results.some((result) => result.isRejected);
  for (const [index, call] of calls.entries()) {
    const kind = toolNamed(task, call.name)?.kind;
    const presumesAnswer = kind !== "read" && kind !== "inquiry" && results.some(({ inquiry }) => inquiry);
    if (kind === "edit") await check.beforeEdits(editedBy(task, calls.slice(index)));
    if (!isRejected() && !presumesAnswer) await review.hold(calls.slice(index));
    const result = await perform(task, call, {
      room: await roomForResult(task, calls.length - index, call.name === readFile.spec.name),
      editFollows: toolNamed(task, calls[index + 1]?.name)?.kind === "edit",
      approval: await review.approvalOf(call, isRejected()),
      follows: isRejected() ? "rejection" : presumesAnswer ? "answer" : undefined,
    });
    results.push(result);
    if (result.ran || result.name === "code") await check.adoptLatestRun();
  }
  return actionsOf(task.chat.events).answerOf(reply, results);
}

/** The files that these calls name for editing. */
function editedBy(task: Task, calls: Call[]): string[] {
  const edits = calls.filter(({ name }) => toolNamed(task, name)?.kind === "edit");
  return edits
    .flatMap((call) => targetOf(call).split(/, | → /))
    .flatMap((path) => {
      try {
        return task.workspace.resolve(path).path;
      } catch {
        return [];
      }
    });
}
