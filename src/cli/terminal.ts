import readline from "node:readline";
import stripAnsi from "strip-ansi";
import { t } from "../core/l10n";
import { sleep, unlessAborted } from "../core/util";
import { withVisibleControls } from "../core/views/question";

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };
export type Style = keyof typeof STYLES;

/** Long enough for the keys that were typed ahead to arrive. */
const TYPE_AHEAD_MS = 50;
const MARK_PASTES = { on: "\x1b[?2004h", off: "\x1b[?2004l" };

/** Text for the user, and lines from them. What is written stays text: it cannot move the cursor or recolour. */
export class Terminal {
  /** Called for Ctrl+C, which does not arrive as a signal while lines are being read. */
  onInterrupt = (_clearedText: boolean): void => {};
  private reader?: readline.Interface;
  private readonly typedAhead: string[] = [];
  /** The finished lines of a paste that has yet to be sent. */
  private readonly pasted: string[] = [];
  private deliver?: (line: string | undefined) => void;
  private hasEnded = false;
  private isAtLineStart = true;

  constructor(
    private readonly input: NodeJS.ReadStream,
    private readonly output: NodeJS.WriteStream,
    private readonly redact: (text: string) => string,
  ) {}

  /** Whether someone can see a question and answer it. */
  get canAsk(): boolean {
    return Boolean(this.input.isTTY && this.output.isTTY) && !this.hasEnded;
  }

  write(text: string, style?: Style): void {
    if (!text) return;
    this.output.write(this.styled(withVisibleControls(this.redact(text).replaceAll("\r\n", "\n")), style));
    this.isAtLineStart = text.endsWith("\n");
  }

  /** For what a program printed, whose colours and redrawn lines are dropped instead of spelt out. */
  writeOutput(text: string): void {
    this.write(stripAnsi(text).replace(/\r\n?/g, "\n"), "dim");
  }

  line(text: string, style?: Style): void {
    this.endLine();
    this.write(`${text}\n`, style);
  }

  endLine(): void {
    if (!this.isAtLineStart) this.write("\n");
  }

  /** The next line, also one that was typed ahead. Undefined at the end of the input. */
  async nextLine(prompt: string, signal: AbortSignal): Promise<string | undefined> {
    this.listen();
    return this.typedAhead.shift() ?? this.waitForLine(prompt, signal);
  }

  /** Only a line that is begun after the question has appeared answers it. */
  async ask(question: string, signal: AbortSignal): Promise<string | undefined> {
    if (!this.reader) {
      this.listen();
      await sleep(TYPE_AHEAD_MS, signal);
    }
    // Whoever is in the middle of a line will finish it before they notice the question.
    if (this.clearLine()) await this.waitForLine(`${t("A question is waiting. Press Enter to see it.")} `, signal);
    const answer = await this.waitForLine(`${question} `, signal);
    this.clearLine();
    return answer;
  }

  async askForKey(question: string, signal: AbortSignal): Promise<string | undefined> {
    // Full-width letters come from a Japanese input method.
    return (await this.ask(question, signal))?.normalize("NFKC").trim().toLowerCase();
  }

  async confirm(question: string, signal: AbortSignal): Promise<boolean> {
    return /^y(es)?$/.test((await this.askForKey(`${question} [y/N]`, signal)) ?? "");
  }

  private async waitForLine(prompt: string, signal: AbortSignal): Promise<string | undefined> {
    if (this.hasEnded || signal.aborted) return undefined;
    const line = new Promise<string | undefined>((resolve) => {
      this.deliver = resolve;
    });
    if (this.canAsk) {
      this.endLine();
      this.reader?.setPrompt(this.styled(withVisibleControls(prompt), "bold"));
      this.reader?.prompt(true);
      this.isAtLineStart = false;
    }
    const answer = await unlessAborted(line, signal);
    this.deliver = undefined;
    this.reader?.setPrompt("");
    if (answer !== undefined) this.isAtLineStart = true;
    return answer;
  }

  /** Drops what has been typed of a line. False if there was nothing. */
  private clearLine(): boolean {
    const hasText = Boolean(this.reader?.line) || this.pasted.splice(0).length > 0;
    if (hasText) for (const name of ["e", "u"]) this.reader?.write(null, { ctrl: true, name });
    return hasText;
  }

  private listen(): void {
    if (this.reader) return;
    const { input, output, canAsk } = this;
    let isPasting = false;
    this.reader = readline.createInterface({ input, output: canAsk ? output : undefined, prompt: "" });
    if (canAsk) {
      // The terminal then marks where a paste starts and ends, so that its lines can stay one request.
      output.write(MARK_PASTES.on);
      process.on("exit", () => output.write(MARK_PASTES.off));
      input.on("keypress", (_, { name }: readline.Key) => {
        if (name === "paste-start" || name === "paste-end") isPasting = name === "paste-start";
      });
    }
    this.reader.on("SIGINT", () => {
      const hadText = this.clearLine();
      this.onInterrupt(hadText);
    });
    this.reader.on("line", (line) => {
      this.pasted.push(line);
      if (isPasting) return;
      const text = this.pasted.splice(0).join("\n");
      if (this.deliver) this.deliver(text);
      else this.typedAhead.push(text);
      this.deliver = undefined;
    });
    this.reader.on("close", () => {
      this.hasEnded = true;
      this.deliver?.(undefined);
    });
  }

  private styled(text: string, style: Style | undefined): string {
    if (!style || !this.output.isTTY || !this.output.hasColors()) return text;
    return text.replace(/.+/g, (line) => `\x1b[${STYLES[style]}m${line}\x1b[0m`);
  }
}
