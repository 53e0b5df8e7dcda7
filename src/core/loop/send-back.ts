/** Carries out a decision to send the task back: what the model is told, and what the user is. */
import { readContext } from "../ask/reply";
import { roomForResult } from "../ask/window";
import { describeFailure } from "../check/failure";
import { t } from "../l10n";
import { type Log, type NoteEvent, REFUSED } from "../log/events";
import { ofType } from "../log/queries";
import { editsIn } from "../protocols/block-edits";
import { switchToText } from "../protocols/choose";
import { protocolOf } from "../protocols/index";
import type { SendBack } from "./decide";
import type { Attempt } from "./take-back";
import type { Task } from "./task";

type For<Reason> = Extract<SendBack, { reason: Reason }>;

const MAX_NAMED_FILES = 10;

export async function sendBack(task: Task, step: SendBack, attempt?: Attempt): Promise<void> {
  const { chat } = task;
  switch (step.reason) {
    case "unfinished":
      return remind(task, step);
    case "check":
      return returnFailure(task, step, attempt);
    case "bent":
      return returnBentCheck(chat, step, attempt);
    case "restart":
      chat.add({ type: "restart", from: step.from });
      return tellUser(chat, t("The model twice wrote code that changed nothing, so it starts afresh."));
    case "hook":
      return tellModel(chat, "hook", `A hook says that you are not done. ${step.objections.join("\n")}`.trim());
    case "rules":
      return tellModel(
        chat,
        "rules",
        "These rules are new to you. Make your changes follow them, if they do not, and then answer.",
      );
  }
}

/** A model that writes its edit as a block again, after being told to call a tool, is better served by text actions. */
async function remind(task: Task, { note, answer, isReminded }: For<"unfinished">): Promise<void> {
  const { chat, model } = task;
  const hasNeverCalled = !ofType(chat.events, "reply").some(({ calls }) => calls.length);
  const onlyTalks = isReminded && (hasNeverCalled || (await editsIn(answer, readContext(task))).calls.length > 0);
  if (onlyTalks) {
    const hasSwitched = switchToText(task, t("This model talks where it should call a tool."));
    if (hasSwitched) model.learn({ refused: [REFUSED.tools] });
  }
  tellUser(chat, t("The reply left its work undone, so it goes back to the model."));
  tellModel(chat, "unfinished", `${note} ${protocolOf(chat.events).reminder}`);
}

async function returnFailure(
  task: Task,
  { failure, round, lastRound }: For<"check">,
  attempt?: Attempt,
): Promise<void> {
  const { chat } = task;
  const isRelated = failure.relevance === "related";
  const isTakenBack = isRelated ? await attempt?.takeBack() : false;
  if (isTakenBack)
    return tellUser(
      chat,
      t("The check failed, so the attempt was taken back and the model starts afresh ({0} of {1}).", round, lastRound),
    );
  const demand = isRelated
    ? "The task is not done. Fix the cause."
    : "It failed in the same way before your change. Fix the cause if it is part of the task; otherwise say so.";
  tellUser(chat, t("The check failed, so the task goes back to the model ({0} of {1}).", round, lastRound));
  tellModel(chat, "check", `${describeFailure(failure.run, (await roomForResult(task, 2)).tokens)}\n${demand}`);
}

async function returnBentCheck(chat: Log, { paths }: For<"bent">, attempt?: Attempt): Promise<void> {
  const cause = paths.length
    ? `you changed ${paths.slice(0, MAX_NAMED_FILES).join(", ")}`
    : "the failing tests no longer run";
  const wayOut = 'If the test itself is wrong, answer "The test is wrong" and say why: the user will decide.';
  const isTakenBack = await attempt?.takeBack();
  const demand = isTakenBack
    ? "Fix the code, and leave the tests as they are."
    : `The check passes only because ${cause}. Undo that, and fix the code. ${wayOut}`;
  tellUser(chat, t("The check passes only because its tests were changed, so the task goes back to the model."));
  tellModel(chat, "bent", demand);
}

function tellModel(chat: Log, sendsBack: NoteEvent["sendsBack"], text: string): void {
  chat.add({ type: "note", text, sendsBack });
}

function tellUser(chat: Log, text: string): void {
  chat.add({ type: "notice", level: "info", text });
}
