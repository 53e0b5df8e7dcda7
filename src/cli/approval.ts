import { t } from "../core/l10n";
import type { Inquiry } from "../core/log/events";
import type { Answer, Question } from "../core/ports/user";
import {
  describeCaution,
  describeGrant,
  describeSkip,
  subjectOfQuestion,
  titleOfQuestion,
} from "../core/views/question";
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
  const { call, action, cautions, grant, skip } = question;
  if (!terminal.canAsk) return "nobodyThere";
  if (action.kind === "edit") printer.showProposal(call, subjectOfQuestion(question));
  else terminal.line(subjectOfQuestion(question), "bold");
  for (const caution of cautions) terminal.line(describeCaution(caution), "yellow");
  terminal.line(t("y: allow, N: refuse"), "dim");
  terminal.line(`s: ${describeSkip(skip)}`, "dim");
  if (grant) terminal.line(`a: ${describeGrant(grant)}`, "dim");
  const key = await terminal.askForKey(`${titleOfQuestion(question)} [y/N/s${grant ? "/a" : ""}]`, signal);
  return ANSWERS.get(key) ?? "cancel";
}

/** What `--yes` allows besides the built-in tools, whose levels it raises. */
export function isCoveredByYes({ action, cautions }: Question): boolean {
  return action.kind === "external" || (cautions.length > 0 && cautions.every(({ is }) => is === "outsideSandbox"));
}

/** An option's number stands for it. */
export async function inquireInTerminal(
  { question, options }: Inquiry,
  signal: AbortSignal,
  terminal: Terminal,
): Promise<string | undefined> {
  if (!terminal.canAsk) return undefined;
  terminal.line(question, "bold");
  for (const [index, option] of options.entries()) terminal.line(`  ${index + 1}. ${option}`);
  const answer = (await terminal.ask(t("Your answer:"), signal))?.trim();
  return answer ? (options[Number(answer.normalize("NFKC")) - 1] ?? answer) : undefined;
}
