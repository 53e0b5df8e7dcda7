/** A small model that is told why its block was refused often sends the same block again, and again. */
import { isSmall } from "../actions/choose";
import { type ChatEvent, currentTask, ofType } from "../events";
import { t } from "../l10n";
import type { Task } from "../task";
import { applyBlock } from "../tools/apply-block";

const MOST_RESTARTS = 3;

/** Hides the replies that led nowhere, so that the request before them is sent again. Nothing was written in them. */
export async function restartIfStuck({ chat, model }: Task): Promise<void> {
  const { events } = chat;
  const since = events.findLastIndex(isWorthKeeping);
  const replies = ofType(events.slice(since), "reply");
  const [latest, ...earlier] = replies
    .map(({ calls }) =>
      calls
        .map((call) => call.arguments)
        .sort()
        .join(),
    )
    .reverse();
  if (!latest || !earlier.includes(latest)) return;
  if (ofType(currentTask(events), "restart").length >= MOST_RESTARTS || !isSmall(await model.traits())) return;
  chat.add({ type: "restart", from: events.findIndex(({ type }, index) => index > since && type === "reply") });
  chat.add({
    type: "notice",
    level: "info",
    text: t("The model repeated a block that could not be applied, so it starts afresh."),
  });
}

function isWorthKeeping(event: ChatEvent): boolean {
  if (event.type === "result") return event.name !== applyBlock.spec.name || event.outcome !== "error";
  return ["task", "steer", "setup", "compaction", "restart"].includes(event.type);
}
