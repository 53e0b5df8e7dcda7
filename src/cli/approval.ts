import { t } from "../core/l10n";
import type { Answer, Question } from "../core/ports";
import { describeCaution, describeGrant, subjectOfQuestion, titleOfQuestion } from "../core/views/question";
import type { Printer } from "./printer";
import type { Terminal } from "./terminal";

const ANSWERS = new Map<string | undefined, Answer>([
  ["y", "allow"],
  ["yes", "allow"],
  ["s", "alwaysSkip"],
  ["skip", "alwaysSkip"],
  ["a", "alwaysAllow"],
  ["always", "alwaysAllow"],
]);

/** Anything but a known answer is a no. */
export async function askInTerminal(
  question: Question,
  signal: AbortSignal,
  { terminal, printer }: { terminal: Terminal; printer: Printer },
): Promise<Answer> {
  const { call, action, cautions, grant } = question;
  if (!terminal.canAsk) return "nobodyThere";
  if (action.kind === "edit") printer.showProposal(call, subjectOfQuestion(question));
  else terminal.line(subjectOfQuestion(question), "bold");
  for (const caution of cautions) terminal.line(describeCaution(caution), "yellow");
  terminal.line(t("y: allow, N: refuse, s: always skip this tool in this chat"), "dim");
  if (grant) terminal.line(`a: ${describeGrant(grant)}`, "dim");
  const answer = ANSWERS.get(await terminal.ask(`${titleOfQuestion(question)} [y/N/s${grant ? "/a" : ""}]`, signal));
  return answer ?? "cancel";
}
