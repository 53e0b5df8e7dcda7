import { t } from "../l10n";
import type { Grounds, Report } from "../log/events";
import { MAX_TEST_NAMES } from "../text/test-results";

const MAX_LISTED = 30;
const MAX_IN_A_WARNING = 8;
const MAX_TESTS = 5;

export interface Verdicts {
  /** The task's verdict in a word or two. */
  word: string;
  /** Why. It is never folded away. */
  grounds: string[];
  verdicts: { name: string; lines: string[] }[];
  /** How many files changed other than by an edit. */
  sideEffects: string;
  /** What a revert will not cover. It is never folded away. */
  warnings: string[];
}

/** A report's three verdicts, in the words that every host uses. */
export function verdictsOf(report: Report, { turns, requests }: { turns: number; requests: number }): Verdicts {
  const { blocked, edited, sideEffects, editedTests, unconfined, confined, unchecked, leftAlone } = report;
  const word = {
    verified: t("Verified"),
    passing: t("Tests pass"),
    unverified: t("Unverified"),
    failed: t("Check failed"),
  }[report.task];
  const task = [
    ...report.checks.map(({ command, folder, passed }) => {
      const check = folder === "." ? command : t("{0} in {1}", command, folder);
      return passed ? t("Passed: {0}", check) : t("Did not pass: {0}", check);
    }),
    list(t("Test files changed:"), editedTests),
    t("Turns: {0} · Requests: {1}", turns, requests),
  ];
  const safety = [
    ...blocked.slice(0, MAX_LISTED),
    t("Commands: {0} in the sandbox, {1} unconfined", confined, unconfined),
  ];
  const integrity = [
    !edited.length && !sideEffects.length && t("No checked file changed."),
    list(t("Edited:"), edited),
    list(t("Changed otherwise:"), sideEffects),
    list(t("Changed by you, and left alone:"), leftAlone?.user),
  ];
  const { ignored, tooLarge, unlisted = [], unreadable = [], changedIgnored = [], incomplete } = unchecked;
  // Where nothing ran that could write, the edits are all there is, and each of those has its revert.
  const gaps = [
    list(t("Changed, but ignored, so Revert cannot restore:"), changedIgnored, MAX_IN_A_WARNING),
    list(
      t("Ignored, so not covered by Revert:"),
      ignored.filter((path) => !changedIgnored.includes(path)),
      MAX_IN_A_WARNING,
    ),
    list(t("Too large or unreadable, so not covered by Revert:"), tooLarge, MAX_IN_A_WARNING),
    list(t("Too many files for Revert to cover them all:"), unlisted, MAX_IN_A_WARNING),
    list(t("Cannot be opened, so not covered by Revert:"), unreadable, MAX_IN_A_WARNING),
  ];
  const warnings = [
    list(t("Changed by another program meanwhile, and left alone:"), leftAlone?.others, MAX_IN_A_WARNING),
    ...(unchecked.ranPrograms ? gaps : []),
    incomplete && !unlisted.length && !unreadable.length && t("The workspace could not be checked in full."),
  ];
  const isKnown = !incomplete && !(unchecked.ranPrograms && gaps.some(Boolean));
  const count = sideEffects.length;
  const words = isKnown
    ? t("Side effects: {0}", count)
    : count
      ? t("Side effects: at least {0}", count)
      : t("Side effects: none seen");
  // Whatever the model says that it did, this stands first.
  const changedNothing = turns > 0 && isKnown && !edited.length && !count;
  const unchanged = report.task === "unverified" ? t("No files changed") : t("{0}, no files changed", word);
  const present = (lines: (string | false | undefined)[]): string[] => lines.flatMap((line) => line || []);
  return {
    word: changedNothing ? unchanged : editedTests.length ? t("{0}, tests edited", word) : word,
    grounds: changedNothing && report.task !== "failed" ? [] : present(describeGrounds(report.grounds)),
    verdicts: [
      { name: t("Task"), lines: present(task) },
      { name: t("Safety"), lines: safety },
      { name: t("Integrity"), lines: present(integrity) },
    ],
    sideEffects: words,
    warnings: present(warnings),
  };
}

function describeGrounds(grounds: Grounds): (string | false)[] {
  const tests = (label: string, names: string[]): string | false => {
    const count = names.length < MAX_TEST_NAMES ? String(names.length) : `${names.length}+`;
    return list(names.length > MAX_TESTS ? `${label} (${count}):` : `${label}:`, names, MAX_TESTS);
  };
  switch (grounds.is) {
    case "proven":
      return [
        tests(t("Tests that fail without this change"), grounds.tests) || t("The check fails without this change."),
      ];
    case "passedBefore":
      return [t("The tests pass, as they do without this change.")];
    case "noProof":
      return [t("The tests pass. Whether they need this change is not known.")];
    case "notRun":
      return [t("The check did not run.")];
    case "noTests":
      return [t("The check ran no test: it found none, or skipped them all.")];
    case "uncovered":
      return [list(t("No check covers:"), grounds.paths, MAX_IN_A_WARNING)];
    case "bent":
      return [
        list(t("The check passes only because tests or their set-up changed:"), grounds.paths, MAX_IN_A_WARNING) ||
          t("The check passes only because the failing tests no longer run."),
      ];
    case "failed": {
      const { failedBefore } = grounds;
      const fresh = grounds.tests.filter((name) => !failedBefore?.includes(name));
      if (!grounds.tests.length)
        return [failedBefore ? t("The check failed before this task too.") : t("The check failed.")];
      return [tests(t("Failing"), fresh), tests(t("Failing, as before this task"), failedBefore ?? [])];
    }
  }
}

function list(label: string, paths: string[] = [], most = MAX_LISTED): string | false {
  const more = paths.length > most ? ", …" : "";
  return paths.length > 0 && `${label} ${paths.slice(0, most).join(", ")}${more}`;
}
