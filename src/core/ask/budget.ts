import { t } from "../l10n";
import { currentTask, ofType } from "../log/queries";
import { WARNING_SHARE } from "../views/usage";
import type { AskContext } from "./context";

/** On crossing 80%, and after that at each task's first request. */
export function warnNearLimit({ chat, settings }: Pick<AskContext, "chat" | "settings">, used: number): void {
  const limit = settings.monthlyRequestLimit;
  const threshold = Math.ceil(limit * WARNING_SHARE);
  if (!limit || used < threshold || (used > threshold && ofType(currentTask(chat.events), "request").length)) return;
  chat.add({
    type: "notice",
    level: "warning",
    text: t("{0} of this month's {1} requests are used: 80% or more.", used, limit),
  });
}
