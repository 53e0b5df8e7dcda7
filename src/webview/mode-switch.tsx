import type { JSX } from "preact";
import { t } from "../core/l10n";
import { MODES, type Mode } from "../core/log/events";
import { Icon, once } from "./controls";

export function lookOfMode(mode: Mode): { icon: string; name: string; meaning: string } {
  return {
    readOnly: { icon: "lock", name: t("Read-only"), meaning: t("Looks and plans, and changes nothing") },
    agent: { icon: "tools", name: t("Agent"), meaning: t("You review edits and approve commands") },
    auto: { icon: "rocket", name: t("Auto"), meaning: t("Edits apply at once, and commands run in a sandbox") },
  }[mode];
}

/** Only the chosen mode shows its name, so that all three fit a narrow sidebar. */
export function ModeSwitch({
  mode,
  disabled,
  onChange,
}: {
  mode: Mode;
  disabled: boolean;
  onChange(mode: Mode): void;
}): JSX.Element {
  return (
    <fieldset class="modes" aria-label={t("Mode")} disabled={disabled}>
      {MODES.map((each) => {
        const { icon, name, meaning } = lookOfMode(each);
        return (
          <button
            key={each}
            type="button"
            class={`picker ${each}`}
            aria-pressed={each === mode}
            aria-label={name}
            title={`${name}: ${meaning}`}
            onClick={once(() => onChange(each))}
          >
            <Icon name={icon} />
            <span class="name">{name}</span>
          </button>
        );
      })}
    </fieldset>
  );
}
