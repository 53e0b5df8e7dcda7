/** Text for the user, and lines from them. `plain-terminal.ts` gives it as a log, and `interface/` as a live screen. */
import stripAnsi from "strip-ansi";
import type { Agent } from "../agent/agent";

const STYLES = {
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  strikethrough: [9, 29],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  cyan: [36, 39],
};
export type Style = keyof typeof STYLES;

/** What the terminal needs of the conversation that it shows. */
export interface Listener {
  /** A line that was sent while nothing waited for one. False to keep it for the next `nextLine`. */
  onLine(text: string): boolean;
  /** Esc or Ctrl+C. False if there was nothing to stop. */
  onStop(): boolean;
  onLeave(): void;
}

/** Whatever is written stays text: it cannot move the cursor or recolour. */
export interface Terminal {
  listener?: Listener;
  /** Whether someone can see a question and answer it. */
  readonly canAsk: boolean;
  line(text: string, style?: Style): void;
  /** A message of the user's from an earlier run. */
  showMessage(text: string): void;
  /** A piece of what a program printed. */
  writeOutput(text: string): void;
  /** The agent's progress has changed. */
  showProgress(agent: Agent): void;
  /** A whole reply, in Markdown. It takes the place of what `showProgress` has shown of it. */
  showReply(text: string): void;
  /** The next line, also one that was typed ahead. Undefined at the end of the input. */
  nextLine(signal: AbortSignal): Promise<string | undefined>;
  /** Only a line that is begun after the question has appeared answers it. */
  ask(question: string, signal: AbortSignal, options?: { isSecret?: boolean }): Promise<string | undefined>;
  /** Leaves the terminal as it was found. */
  close(): Promise<void>;
}

export function styled(text: string, style: Style | undefined, output: NodeJS.WriteStream): string {
  if (!style || !output.isTTY || !output.hasColors()) return text;
  const [on, off] = STYLES[style];
  return text.replace(/.+/g, (line) => `\x1b[${on}m${line}\x1b[${off}m`);
}

/** A program's colours and redrawn lines are dropped, and not spelt out. */
export const plainOutput = (text: string): string => stripAnsi(text).replace(/\r\n?/g, "\n");

/** Full-width letters come from a Japanese input method. */
export const asKey = (answer = ""): string => answer.normalize("NFKC").trim().toLowerCase();

export async function confirm(terminal: Terminal, question: string, signal: AbortSignal): Promise<boolean> {
  return /^y(es)?$/.test(asKey(await terminal.ask(`${question} [y/N]`, signal)));
}

/** An option's number stands for it, and any other answer is returned as it is. Undefined for an empty one. */
export async function choose(
  terminal: Terminal,
  question: string,
  options: { label: string; value: string }[],
  signal: AbortSignal,
): Promise<string | undefined> {
  for (const [index, { label }] of options.entries()) terminal.line(`  ${index + 1}. ${label}`);
  const answer = (await terminal.ask(question, signal))?.trim();
  return answer ? (options[Number(asKey(answer)) - 1]?.value ?? answer) : undefined;
}

export function showDiff(terminal: Terminal, diff: string): void {
  for (const line of diff.trimEnd().split(/\r?\n/))
    terminal.line(line, line.startsWith("+") ? "green" : line.startsWith("-") ? "red" : "dim");
}
