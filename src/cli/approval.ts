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
import { asKey, choose, type Terminal } from "./terminal";

const ANSWERS = new Map<string, Answer>([
  ["y", "allow"],
  ["yes", "allow"],
  ["s", "alwaysSkip"],
  ["skip", "alwaysSkip"],
  ["a", "alwaysAllow"],
  ["always", "alwaysAllow"],
]);

/** Anything but a known answer is a no, and any words in it go to the model as the reason. */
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
  terminal.line(t("y: allow, N: refuse. Other words refuse it, and tell the model why."), "dim");
  terminal.line(`s: ${describeSkip(skip)}`, "dim");
  if (grant) terminal.line(`a: ${describeGrant(grant)}`, "dim");
  const answer = await terminal.ask(`${titleOfQuestion(question)} [y/N/s${grant ? "/a" : ""}]`, signal);
  const reason = answer?.trim().replace(/^(no?|ｎ)(?:$|[\s,.:、。]+)/i, "");
  return ANSWERS.get(asKey(answer)) ?? (reason ? { reason } : "cancel");
}

/** What `--yes` allows besides the built-in tools, whose levels it raises. */
export function isCoveredByYes({ action, cautions }: Question): boolean {
  return action.kind === "external" || (cautions.length > 0 && cautions.every(({ is }) => is === "outsideSandbox"));
}

export async function inquireInTerminal(
  { question, options }: Inquiry,
  signal: AbortSignal,
  terminal: Terminal,
): Promise<string | undefined> {
  if (!terminal.canAsk) return undefined;
  terminal.line(question, "bold");
  return choose(
    terminal,
    t("Your answer:"),
    options.map((value) => ({ label: value, value })),
    signal,
  );
}
