import { t } from "../l10n";
import type { Completion, Delta, Failure, Prompt } from "../ports/model";
import { isRecord } from "../util";
import type { AskContext } from "./context";

interface Listeners {
  signal: AbortSignal;
  /** The request is about to leave. `used` is the month's count, with this one. */
  onCounted?(used: number): void;
  onDelta(delta: Delta): void;
}

/** Every request to a model leaves through here, so none escapes the monthly count. */
export async function sendRequest(
  { model, budget, settings }: Pick<AskContext, "model" | "budget" | "settings">,
  prompt: Prompt,
  { signal, onCounted, onDelta }: Listeners,
): Promise<Completion | Failure> {
  const used = budget.take();
  if (used === undefined) return overBudget(settings);
  onCounted?.(used);
  const answer = await model.complete(prompt, onDelta, signal);
  if ("cure" in answer && answer.isUnsent) budget.giveBack();
  if ("usage" in answer && answer.usage) budget.record(answer.usage);
  return answer;
}

function overBudget({ monthlyRequestLimit: limit, profile, profiles }: AskContext["settings"]): Failure {
  const own = profiles[profile];
  const owner = isRecord(own) && "monthlyRequestLimit" in own ? ` ${t("The profile “{0}” has its own.", profile)}` : "";
  return {
    cure: "stop",
    retries: 0,
    overBudget: true,
    remedy: "openSettings",
    message: t("This month's limit of {0} requests to this endpoint has been reached.", limit),
    advice: t("Raise myagent.monthlyRequestLimit, or choose another endpoint.") + owner,
  };
}
