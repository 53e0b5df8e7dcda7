/** A small model that is told why its block changed nothing often copies that reply, again and again. */

import { t } from "../l10n";
import { type ChatEvent, currentTask, ofType, type ReplyEvent } from "../log/events";
import { isSmall } from "../protocols/choose";
import { actionsOf } from "../protocols/index";
import { fencesIn } from "../text/fences";
import { applyBlock } from "../tools/apply-block";
import type { Task } from "./task";

const MAX_RESTARTS = 3;

/** Hides the replies that led nowhere, so that the model is asked afresh. Nothing was written in them. */
export async function restartIfStuck(task: Task): Promise<void> {
  const { chat, model } = task;
  const { events } = chat;
  if (actionsOf(events).kind !== "text") return;
  const since = events.findLastIndex(isWorthKeeping);
  const [latest, ...earlier] = ofType(events.slice(since), "reply").reverse();
  const code = latest && codeIn(latest);
  // A block that was refused may be on its way to being right, as long as it differs from the earlier ones.
  if (!code || !earlier.some((reply) => !latest.calls.length || codeIn(reply) === code)) return;
  const restarts = ofType(currentTask(events), "restart").filter(({ isGuess }) => !isGuess);
  if (restarts.length >= MAX_RESTARTS || !isSmall(await model.traits())) return;
  chat.add({ type: "restart", from: events.findIndex(({ type }, index) => index > since && type === "reply") });
  chat.add({
    type: "notice",
    level: "info",
    text: t("The model twice wrote code that changed nothing, so it starts afresh."),
  });
}

const codeIn = ({ text }: ReplyEvent): string =>
  fencesIn(text)
    .map(({ body }) => body)
    .sort()
    .join("");

function isWorthKeeping(event: ChatEvent): boolean {
  if (event.type === "result") return event.name !== applyBlock.spec.name || event.outcome !== "error";
  if (event.type === "note") return event.sendsBack !== undefined && event.sendsBack !== "unfinished";
  return ["task", "steer", "rules", "setup", "compaction", "restart"].includes(event.type);
}
