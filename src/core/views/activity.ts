import { t } from "../l10n";
import type { Activity } from "../ports/user";

export function describeActivity(activity: Activity): string {
  switch (activity.is) {
    case "starting":
      return t("Starting");
    case "gathering":
      return t("Gathering context");
    case "summarising":
      return t("Summarising earlier steps");
    case "working":
      return t("Working");
    case "waitingForFolder":
      return t("Waiting for another task in this folder");
    case "waitingForModel":
      if (activity.read === undefined) return activity.isLocal ? t("The model is reading") : t("Waiting for the model");
      return activity.read < 1
        ? t("The model is reading: {0}%", Math.floor(activity.read * 100))
        : t("Waiting for the model");
    case "retrying":
      return t("Trying again in {0} s: {1}", activity.seconds, activity.reason);
    case "proving":
      return {
        copying: t("Copying the project, to see whether the tests need this change"),
        oldSource: t("Running {0} on a copy without the change", activity.command),
        oldTests: t("Running {0} on a copy with the tests as they were", activity.command),
        control: t("Running {0} on a copy with the change", activity.command),
      }[activity.step];
    case "runningHook":
      return t("Running a hook");
    case "asking":
    case "askingAboutPrograms":
      return t("Waiting for your approval");
    case "reviewing":
      return t("Waiting for your review");
    case "inquiring":
      return t("Waiting for your answer");
    case "running":
      if (activity.action.kind === "command") return t("Running a command");
      return activity.action.kind === "code" ? t("Running code") : t("Working");
  }
}

export function describeSpeed(tokensPerSecond: number): string {
  return t("{0} tokens/s", tokensPerSecond.toFixed(tokensPerSecond < 10 ? 1 : 0));
}

export function waitsForUser(activity: Activity | undefined): boolean {
  return ["asking", "askingAboutPrograms", "reviewing", "inquiring"].includes(activity?.is ?? "");
}
