/** What one run of a check comes to. */
import type { CheckEvent, Run } from "../log/events";

/** Shells give 126 and 127 for a program that they cannot start. PowerShell and Python's `-m` say so in words. */
const NOT_STARTED =
  /python[\d.]*(\.exe)?: No module named|CommandNotFoundException|PSSecurityException|running scripts is disabled|is not recognized as (the|a) name of a cmdlet/;
/** With these, runners fail for having found nothing to run. The code is pytest's and unittest's. */
const NOTHING_FOUND = { exitCode: 5, words: /^No tests? (files )?found/m };

export function outcomeOf({ exitCode, isWatcher, tests }: Run, output: string): CheckEvent["outcome"] {
  const hasFailures = Boolean(tests?.failed.length || tests?.isBroken);
  const ranNone = tests !== undefined && !tests.passed && !hasFailures;
  if (isWatcher) return !tests ? "unavailable" : hasFailures ? "failed" : ranNone ? "noTests" : "passed";
  if (exitCode === 0) return ranNone ? "noTests" : "passed";
  if (ranNone && (exitCode === NOTHING_FOUND.exitCode || NOTHING_FOUND.words.test(output))) return "noTests";
  const couldNotStart = exitCode === 126 || exitCode === 127 || NOT_STARTED.test(output.slice(0, 600));
  return couldNotStart && !hasFailures ? "unavailable" : "failed";
}
