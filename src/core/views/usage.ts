import { t } from "../l10n";
import type { ChatEvent, EndEvent, TaskResult, Usage } from "../log/events";
import { currentTask, ofType } from "../log/queries";
import { sum } from "../util";

export interface MonthlyUsage extends Usage {
  requests: number;
  /** 0 is no limit. */
  limit: number;
}

export const WARNING_SHARE = 0.8;

export function describeUsage({ requests, prompt, completion, cost, limit }: MonthlyUsage): {
  text: string;
  /** For a place where nothing around it says what is counted. */
  label: string;
  detail: string;
  isNearLimit: boolean;
} {
  const counted = t(
    "{0} requests and {1} tokens to this endpoint this month. Only MyAgent's own requests are counted.",
    requests,
    prompt + completion,
  );
  return {
    text: limit ? t("{0} / {1} this month", requests, limit) : t("{0} this month", requests),
    label: t("Requests this month: {0}", limit ? `${requests} / ${limit}` : requests),
    detail: cost ? `${counted} ${t("Cost, as the server reported it: {0}", dollars(cost))}` : counted,
    isNearLimit: limit > 0 && requests >= limit * WARNING_SHARE,
  };
}

/** All that servers reported in one chat. */
export function usageOf(events: readonly ChatEvent[]): Required<Usage> {
  const replies = ofType(events, "reply");
  const total = (kind: keyof Usage): number => sum(replies.map(({ usage }) => usage?.[kind] ?? 0));
  return { prompt: total("prompt"), completion: total("completion"), cached: total("cached"), cost: total("cost") };
}

/** Of the chat's latest task, which `end` has ended. */
export function resultOf(chat: { id: string; events: readonly ChatEvent[] }, end: EndEvent): TaskResult {
  const { status, answer, turns, requests, report } = end;
  const { prompt, completion, cost } = usageOf(currentTask(chat.events));
  const usage = { promptTokens: prompt, completionTokens: completion, ...(cost ? { cost } : {}) };
  return { status, answer, turns, requests, report, chat: chat.id, usage };
}

/** One request often costs less than a cent. */
export function dollars(cost: number): string {
  return `$${cost.toFixed(cost < 0.1 ? 4 : 2)}`;
}
