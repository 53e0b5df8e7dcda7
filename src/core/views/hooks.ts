import { t } from "../l10n";
import type { HookEvent } from "../log/events";

export function describeHook({ point, outcome }: HookEvent): string {
  switch (outcome) {
    case "passed":
      return t("{0} hook ran", point);
    case "asked":
      return t("{0} hook left it to you", point);
    case "blocked":
      return t("{0} hook objected", point);
    case "failed":
      return t("{0} hook failed, and was ignored", point);
  }
}

/** Most runs pass without a word, and would only crowd the chat. The log has them all. */
export const isWorthShowing = ({ outcome, output }: HookEvent): boolean => outcome !== "passed" || output !== "";
