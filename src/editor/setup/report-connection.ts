import type { Models } from "../../agent/models";
import { t } from "../../core/l10n";
import { chosenProfile, withProfile } from "../../core/settings/profiles";
import { parseSettings } from "../../core/settings/settings";
import { notify, withCancel } from "../dialogs";
import { settingValues } from "../settings";

/** Below this, a few files fill the window, and tasks spend their requests on summaries. */
export const WORKING_WINDOW = 16_000;

/** Tests the settings in force, and tells the user all that would get in a task's way. */
export async function reportConnection(models: Models): Promise<void> {
  const plain = parseSettings(settingValues());
  const settings = withProfile(plain);
  const outcome = await withCancel(t("Testing the connection"), (signal) =>
    models.test(settings, signal, chosenProfile(plain)),
  );
  if (!outcome) return;
  if ("problem" in outcome) return notify("error", outcome.problem);

  const { model, actions, dryRun } = settings;
  const { window, windowAdvice = t("Give the model a larger window on its server.") } = outcome.traits;
  const answered = outcome.calledTool
    ? t("{0} answered, and called the test's tool.", model)
    : actions === "auto" || actions === "tools"
      ? t("{0} answered, but did not call the test's tool. It can work with text actions.", model)
      : t("{0} answered.", model);
  notify("info", [answered, ...outcome.lessons].join(" "));
  if (window && window < WORKING_WINDOW)
    notify(
      "warning",
      `${t("The model's window of {0} tokens is enough only for small tasks.", window)} ${windowAdvice}`,
    );
  if (dryRun)
    notify("warning", t("Dry run is on, so tasks send nothing to the model. Turn off myagent.dryRun to begin."));
}
