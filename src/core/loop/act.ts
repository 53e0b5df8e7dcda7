import { roomForResult } from "../ask/window";
import { hookAbortReason } from "../call/hooks/run";
import { perform } from "../call/perform";
import { toolNamed } from "../call/prepare";
import { ReplyReview } from "../call/reply-review";
import type { Check } from "../check/check";
import { describeFailure } from "../check/failure";
import { relevanceOfRun } from "../check/relevance";
import { eventsAfter } from "../check/state";
import { t } from "../l10n";
import type { Call, ReplyEvent, ResultEvent } from "../log/events";
import { lastOfType, ofType } from "../log/queries";
import { protocolOf } from "../protocols/index";
import { finalAnswer } from "../tools/final-answer";
import { readFile } from "../tools/read-file";
import { targetOf } from "../views/calls";
import type { Turn } from "./facts";
import { discardGuess } from "./guesses";
import { closeOpenCalls } from "./recovery";
import { Attempt } from "./take-back";
import type { Task } from "./task";

/** Does what the reply asks. A guess is tried at once, and taken back unless the check passes. */
export async function act(task: Task, reply: ReplyEvent, check: Check): Promise<Turn> {
  if (reply.cutOff === "repetition" || reply.cutOff === "endless") return { reply, isDiscardedGuess: false };
  const attempt = await Attempt.begin(task, reply);
  const answer = await performCalls(task, reply, check);
  const isDiscardedGuess = reply.isGuess && attempt ? await discardGuess(check, attempt) : false;
  if (answer === undefined && !isDiscardedGuess && !hookAbortReason(task.chat.events)) await reportCheck(task, check);
  return { reply, answer, attempt, isDiscardedGuess };
}

/** Returns the model's answer if it has given one. */
async function performCalls(task: Task, reply: ReplyEvent, check: Check): Promise<string | undefined> {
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
  return protocolOf(task.chat.events).answerOf(reply, results);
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

/** After a reply that ended in edits: a quick check's result goes along with theirs, which saves the model a request. */
async function reportCheck(task: Task, check: Check): Promise<void> {
  const { chat } = task;
  const results = ofType(eventsAfter(chat.events, lastOfType(chat.events, "reply")), "result");
  const runs = results.findLast(({ edit, ran }) => edit || ran)?.edit ? await check.runIfQuick() : [];
  for (const { outcome, command } of runs)
    if (outcome === "passed") chat.add({ type: "note", text: `\`${command}\` passes.` });
  const run = runs.at(-1);
  if (run?.outcome !== "failed") return;
  const isOthers = (await relevanceOfRun(task, run)) === "unrelated";
  const text = isOthers
    ? `\`${run.command}\` fails as it did before this task, in other code. Leave that alone.`
    : describeFailure(run, (await roomForResult(task, 2)).tokens);
  chat.add({ type: "note", text });
}
