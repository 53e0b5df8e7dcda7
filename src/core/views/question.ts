/** The words that both hosts use for a call that waits for the user. */
import { t } from "../l10n";
import type { FileEdit } from "../ports/action";
import type { Caution, Grant, Question, Skip } from "../ports/user";
import { formatHunks, hunksBetween } from "../text/hunks";
import { parseJson } from "../util";
import { joinDiffs } from "./calls";
import type { ApprovalCard } from "./protocol";

export function titleOfQuestion({ call, action, cautions }: Question): string {
  if (cautions.some(({ is }) => is === "outsideSandbox")) return t("Run this command outside the sandbox?");
  if (action.kind === "hooks") return t("Run the hooks in {0}?", action.file);
  if (action.kind === "servers") return t("Start the MCP servers in {0}?", action.file);
  if (action.kind === "settings") return t("Use this workspace's settings for MyAgent?");
  if (action.kind === "command")
    return action.background ? t("Run this command in the background?") : t("Run this command?");
  if (action.kind === "move")
    return action.to ? t("Move {0} to {1}?", action.from.path, action.to.path) : t("Delete {0}?", action.from.path);
  const [file, ...others] = action.kind === "edit" ? action.files : [];
  if (!file) return t("Allow {0}?", call.name);
  if (others.length) return t("Change {0} files?", others.length + 1);
  if (file.deletes) return t("Delete {0}?", file.place.path);
  return file.before === undefined ? t("Create {0}?", file.place.path) : t("Change {0}?", file.place.path);
}

/** The whole command with its folder, the edit as a diff, or any other call's arguments. */
export function subjectOfQuestion({ call, action }: Question): string {
  if ("content" in action) return action.content;
  const diffsOf = (files: FileEdit[]): { path: string; diff: string }[] =>
    files.map(({ place, before = "", after }) => ({
      path: place.path,
      diff: formatHunks(hunksBetween(before, after)),
    }));
  if (action.kind === "edit") return joinDiffs(diffsOf(action.files));
  if (action.kind === "move") {
    const moves = action.files.map(({ from, to }) => (to ? `${from.path} → ${to.path}` : from.path)).join("\n");
    return [moves, ...diffsOf(action.edits ?? []).map(({ path, diff }) => `${path}\n${diff.trimEnd()}`)].join("\n\n");
  }
  if (action.kind !== "command") return JSON.stringify(parseJson(call.arguments), null, 2);
  return `${action.command}\n\n${describeFolder(action.cwd.path)}`;
}

/** All that the dialog and the chat's card show. */
export function cardOf(question: Question, id: number): ApprovalCard {
  const { action, cautions, grant, skip } = question;
  const isCommand = action.kind === "command";
  return {
    id,
    kind: isCommand
      ? "command"
      : action.kind === "edit" || action.kind === "move"
        ? "edit"
        : "content" in action
          ? "programs"
          : "other",
    title: titleOfQuestion(question),
    subject: isCommand ? action.command : subjectOfQuestion(question),
    folder: isCommand ? describeFolder(action.cwd.path) : undefined,
    cautions: cautions.map(describeCaution),
    alwaysAllow: grant && describeGrant(grant),
    alwaysSkip: describeSkip(skip),
    mayAskInChatOnly: isCommand || action.kind === "external",
  };
}

function describeFolder(path: string): string {
  return t("Folder: {0}", path === "." ? t("the workspace root") : path);
}

export function describeCaution(caution: Caution): string {
  switch (caution.is) {
    case "protectedPath":
      return t("{0} is a protected path.", caution.path);
    case "complexSyntax":
      return t("A command with a redirect, substitution, assignment or other complex syntax asks every time.");
    case "repositoryCheck":
      return t("This repository's settings name this command as the check. MyAgent asks about it once.");
    case "repositoryPrograms":
      return t(
        "They come with this repository, and can run any program as you. Allow holds until these lines, or the scripts that they name, change.",
      );
    case "repositorySettings":
      return t("They come with this repository, and take the place of your own. Allow holds until they change.");
    case "unknownFiles":
      return t("It may show protected files. MyAgent could not tell.");
    case "hook":
      return `${t("A hook wants you to decide.")} ${caution.reason}`.trim();
    case "outsideSandbox":
      return t("Outside the sandbox it has your account's full access to files and the network.");
    case "noSandbox":
      return t("There is no sandbox, so it has your account's full access to files and the network.");
  }
}

export function describeGrant({ kind, values }: Grant): string {
  const quoted = values.map((value) => `“${value}”`).join(", ");
  return kind === "commands"
    ? t("Always Allow covers commands that start with {0}, in this workspace.", quoted)
    : t("Always Allow covers {0} in this workspace.", values.join(", "));
}

export function describeSkip(skip: Skip | undefined): string {
  if (!skip) return t("Always Skip leaves them off in this workspace until they change.");
  if (skip.kind === "path") return t("Always Skip refuses {0}, and no other file, in this chat.", skip.path);
  if (skip.kind === "outsideSandbox") return t("Always Skip refuses commands outside the sandbox in this chat.");
  return skip.name === "run_command"
    ? t("Always Skip refuses every command in this chat.")
    : t("Always Skip refuses every use of {0} in this chat.", skip.name);
}

/** Control and direction characters could make a dialog or a terminal show something other than what will run. */
export function withVisibleControls(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu,
    (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );
}
