import type { JSX } from "preact";
import { t } from "../core/l10n";
import type { ViewState } from "../core/views/protocol";
import { host } from "./host";

export const labelOf = (profile: string): string => profile || t("Default");

/** A running task keeps the model that it began with, so the choice is closed until it ends. */
export function ProfileSwitch({ profile, profiles, running }: ViewState): JSX.Element | null {
  if (profiles.every((each) => each === profile)) return null;
  return (
    <fieldset class="modes profiles" aria-label={t("Profile")}>
      {profiles.map((each) => (
        <button
          key={each}
          type="button"
          class="picker"
          aria-pressed={each === profile}
          disabled={running}
          title={t("Use the profile {0}", labelOf(each))}
          onClick={() => host.postMessage({ type: "setProfile", profile: each })}
        >
          <span class="target">{labelOf(each)}</span>
        </button>
      ))}
    </fieldset>
  );
}
