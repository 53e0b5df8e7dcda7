/** The lines around the input: what is happening now, and how the chat stands. */
import type { Agent } from "../../agent/agent";
import { fillOf } from "../../core/context/meter";
import { t } from "../../core/l10n";
import { ofType } from "../../core/log/queries";
import { describeSpeed, waitsForUser } from "../../core/views/activity";
import { shortModelName } from "../../core/views/model-name";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
export const SPINNER_MS = 250;

/** Empty while nothing runs, and while it is the user's turn. */
export function activityLine({ live, queued }: Agent): string {
  if (!live.activity || waitsForUser(live.activity)) return "";
  const elapsed = Date.now() - live.since;
  const parts = [
    `${SPINNER[Math.floor(elapsed / SPINNER_MS) % SPINNER.length]} ${live.description}`,
    t("{0} s", Math.floor(elapsed / 1000)),
    queued.length ? t("Messages waiting for the next step: {0}", queued.length) : t("Esc stops it"),
  ];
  return parts.join(" · ");
}

export function statusLine({ chat, services, live, mode, runningMode }: Agent): string {
  const { model, reasoningEffort } = services.host.settings();
  const fill = fillOf(chat.events);
  const parts = [
    shortModelName(String(model ?? "")) + (reasoningEffort ? ` (${reasoningEffort})` : ""),
    runningMode ?? mode,
    t("Context {0}%", fill ? Math.ceil((100 * fill.used) / fill.window) : 0),
    t("Requests: {0}", ofType(chat.events, "request").filter(({ dryRun }) => !dryRun).length),
    live.speed && describeSpeed(live.speed),
  ];
  return parts.filter(Boolean).join(" · ");
}
