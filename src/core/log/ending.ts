import { t } from "../l10n";
import type { EndEvent, Remedy, Status, TaskVerdict } from "./events";

export interface Ending {
  status: Status;
  answer: string;
  remedy?: Remedy;
  /** Without one, nothing describes the files as they are now, except a failure that still stands. */
  verdict?: TaskVerdict;
  offeredChecks?: EndEvent["offeredChecks"];
}

export function stopped(): Ending {
  return { status: "cancelled", answer: t("You stopped the task."), remedy: "continue" };
}

export function hookAborted(reason: string): Ending {
  return { status: "error", answer: t("A hook ended the task: {0}", reason) };
}
