import type { Report } from "../events";
import { t } from "../l10n";

const MOST_LISTED = 30;

export interface Verdicts {
  /** The task's verdict in a word or two. */
  word: string;
  verdicts: { name: string; lines: string[] }[];
}

/** A report's three verdicts, in the words that every host uses. */
export function verdictsOf(report: Report, { turns, requests }: { turns: number; requests: number }): Verdicts {
  const { blocked, edited, sideEffects, editedTests, unconfined, unchecked } = report;
  const [word = "", explanation] = {
    verified: [t("Verified"), t("The verify command passed.")],
    failed: [t("Check failed"), t("The verify command failed.")],
    unverified: [t("Unverified"), t("No verify command confirmed this.")],
  }[report.task];
  const task = [
    explanation,
    list(t("Test files changed:"), editedTests),
    t("Turns: {0} · Requests: {1}", turns, requests),
  ];
  const safety = [...blocked.slice(0, MOST_LISTED), t("Commands that ran unconfined: {0}", unconfined)];
  const integrity = [
    !edited.length && !sideEffects.length && t("No checked file changed."),
    list(t("Edited:"), edited),
    list(t("Changed otherwise:"), sideEffects),
    list(t("Ignored, so not checked:"), unchecked.ignored),
    list(t("Too large to check:"), unchecked.tooLarge),
    unchecked.incomplete && t("The workspace could not be checked in full."),
  ];
  const present = (lines: (string | false | undefined)[]): string[] => lines.flatMap((line) => line || []);
  return {
    word: editedTests.length ? t("{0}, tests edited", word) : word,
    verdicts: [
      { name: t("Task"), lines: present(task) },
      { name: t("Safety"), lines: safety },
      { name: t("Integrity"), lines: present(integrity) },
    ],
  };
}

function list(label: string, paths: string[]): string | false {
  const more = paths.length > MOST_LISTED ? ", …" : "";
  return paths.length > 0 && `${label} ${paths.slice(0, MOST_LISTED).join(", ")}${more}`;
}
