/** The words that both hosts use for a call that waits for the user. */
import { t } from "../l10n";
import type { Caution, Grant, Question } from "../ports";
import { formatHunks, hunksBetween } from "../text/hunks";
import { parseJson } from "../util";

export function titleOfQuestion({ call, action }: Question): string {
  if (action.kind === "command")
    return action.background ? t("Run this command in the background?") : t("Run this command?");
  if (action.kind !== "edit") return t("Allow {0}?", call.name);
  if (action.deletes) return t("Delete {0}?", action.place.path);
  return action.before === undefined ? t("Create {0}?", action.place.path) : t("Change {0}?", action.place.path);
}

/** The whole command with its folder, the edit as a diff, or any other call's arguments. */
export function subjectOfQuestion({ call, action }: Question): string {
  if (action.kind === "edit") return formatHunks(hunksBetween(action.before ?? "", action.after));
  if (action.kind !== "command") return JSON.stringify(parseJson(call.arguments), null, 2);
  const folder = action.cwd.path === "." ? t("the workspace root") : action.cwd.path;
  return `${action.command}\n\n${t("Folder: {0}", folder)}`;
}

export function describeCaution(caution: Caution): string {
  if (caution.is === "protectedPath") return t("{0} is a protected path.", caution.path);
  return caution.is === "complexSyntax"
    ? t("A command with a redirect, substitution, assignment or other complex syntax asks every time.")
    : t("This repository's settings name this command as the check. MyAgent asks about it once.");
}

export function describeGrant({ kind, values }: Grant): string {
  const quoted = values.map((value) => `“${value}”`).join(", ");
  return kind === "commands"
    ? t("Always Allow covers commands that start with {0}, in this workspace.", quoted)
    : t("Always Allow covers {0} in this workspace.", values.join(", "));
}

/** Control and direction characters could make a dialog or a terminal show something other than what will run. */
export function withVisibleControls(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}
