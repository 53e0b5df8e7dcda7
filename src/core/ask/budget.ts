import { currentTask, ofType } from "../events";
import { t } from "../l10n";
import type { Failure } from "../ports";
import type { Task } from "../task";
import { WARNING_SHARE } from "../views/usage";

export function overBudget({ settings }: Task): Failure {
  return {
    cure: "stop",
    retries: 0,
    overBudget: true,
    remedy: "openSettings",
    message: t("This month's limit of {0} requests to this endpoint has been reached.", settings.monthlyRequestLimit),
    advice: t("Raise myagent.monthlyRequestLimit, or choose another endpoint."),
  };
}

/** On crossing 80%, and after that at each task's first request. */
export function warnNearLimit({ chat, settings }: Task, used: number): void {
  const limit = settings.monthlyRequestLimit;
  const threshold = Math.ceil(limit * WARNING_SHARE);
  if (!limit || used < threshold || (used > threshold && ofType(currentTask(chat.events), "request").length)) return;
  chat.add({
    type: "notice",
    level: "warning",
    text: t("{0} of this month's {1} requests are used: 80% or more.", used, limit),
  });
}
