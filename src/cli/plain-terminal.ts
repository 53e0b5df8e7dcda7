/** A log that only grows: for pipes, for `--json`, and for a terminal that cannot move its cursor. */
import readline from "node:readline";
import { Writable } from "node:stream";
import type { Agent } from "../agent/agent";
import { t } from "../core/l10n";
import { sleep, unlessAborted } from "../core/util";
import { withVisibleControls } from "../core/views/question";
import { type Listener, plainOutput, type Style, styled, type Terminal } from "./terminal";

/** Long enough for the keys that were typed ahead to arrive. */
const TYPE_AHEAD_MS = 50;
const MARK_PASTES = { on: "\x1b[?2004h", off: "\x1b[?2004l" };
const READING_STEP = 0.25;

export class PlainTerminal implements Terminal {
  listener?: Listener;
  private reader?: readline.Interface;
  private readonly typedAhead: string[] = [];
  /** The finished lines of a paste that has yet to be sent. */
  private readonly pasted: string[] = [];
  private deliver?: (line: string | undefined) => void;
  private hasEnded = false;
  private isAtLineStart = true;
  private isEchoOff = false;
  /** What has been printed of the reply that is arriving. */
  private streamed = "";
  private readSteps = 0;

  constructor(
    private readonly input: NodeJS.ReadStream,
    private readonly output: NodeJS.WriteStream,
    private readonly redact: (text: string) => string,
  ) {}

  get canAsk(): boolean {
    return Boolean(this.input.isTTY && this.output.isTTY) && !this.hasEnded;
  }

  line(text: string, style?: Style): void {
    this.endLine();
    this.write(`${text}\n`, style);
  }

  showMessage(text: string): void {
    this.line(`myagent> ${text}`, "bold");
  }

  writeOutput(text: string): void {
    this.write(plainOutput(text), "dim");
  }

  showProgress({ live: { activity, text, addedText } }: Agent): void {
    if (text.length > this.streamed.length) {
      if (!this.streamed) this.endLine();
      this.write(addedText);
    }
    this.streamed = text;
    const read = activity?.is === "waitingForModel" ? (activity.read ?? 0) : 0;
    const steps = Math.floor(read / READING_STEP);
    if (steps > this.readSteps && read < 1) this.line(t("The model is reading: {0}%", Math.floor(read * 100)), "dim");
    this.readSteps = steps;
  }

  showReply(text: string): void {
    if (!this.streamed.trim()) this.line(text);
  }

  async nextLine(signal: AbortSignal): Promise<string | undefined> {
    this.listen();
    return this.typedAhead.shift() ?? this.waitForLine("myagent> ", signal);
  }

  async ask(question: string, signal: AbortSignal, { isSecret = false } = {}): Promise<string | undefined> {
    if (!this.reader) {
      this.listen();
      await sleep(TYPE_AHEAD_MS, signal);
    }
    // Whoever is in the middle of a line will finish it before they notice the question.
    if (this.clearLine()) await this.waitForLine(`${t("A question is waiting. Press Enter to see it.")} `, signal);
    const answered = this.waitForLine(`${question} `, signal);
    this.isEchoOff = isSecret;
    const answer = await answered;
    this.clearLine();
    this.isEchoOff = false;
    if (isSecret) this.write("\n");
    return answer;
  }

  async close(): Promise<void> {
    this.endLine();
  }

  private write(text: string, style?: Style): void {
    if (!text) return;
    this.output.write(styled(withVisibleControls(this.redact(text).replaceAll("\r\n", "\n")), style, this.output));
    this.isAtLineStart = text.endsWith("\n");
  }

  private endLine(): void {
    if (!this.isAtLineStart) this.write("\n");
  }

  private async waitForLine(prompt: string, signal: AbortSignal): Promise<string | undefined> {
    if (this.hasEnded || signal.aborted) return undefined;
    const line = new Promise<string | undefined>((resolve) => {
      this.deliver = resolve;
    });
    if (this.canAsk) {
      this.endLine();
      this.reader?.setPrompt(styled(withVisibleControls(prompt), "bold", this.output));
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
    const echo = new Writable({
      write: (chunk, _, done) => {
        if (!this.isEchoOff) output.write(chunk);
        done();
      },
    });
    Object.defineProperty(echo, "columns", { get: () => output.columns });
    this.reader = readline.createInterface({ input, output: canAsk ? echo : undefined, terminal: canAsk, prompt: "" });
    if (canAsk) {
      // The terminal then marks where a paste starts and ends, so that its lines can stay one request.
      output.write(MARK_PASTES.on);
      process.on("exit", () => output.write(MARK_PASTES.off));
      input.on("keypress", (_, { name }: readline.Key) => {
        if (name === "paste-start" || name === "paste-end") isPasting = name === "paste-start";
      });
    }
    // Ctrl+C does not arrive as a signal while lines are being read.
    this.reader.on("SIGINT", () => {
      const hadText = this.clearLine();
      if (!this.listener?.onStop() && !hadText) this.listener?.onLeave();
    });
    this.reader.on("line", (line) => {
      this.pasted.push(line);
      if (isPasting) return;
      const text = this.pasted.splice(0).join("\n");
      const { deliver } = this;
      this.deliver = undefined;
      if (deliver) deliver(text);
      else if (!canAsk || !this.listener?.onLine(text)) this.typedAhead.push(text);
    });
    this.reader.on("close", () => {
      this.hasEnded = true;
      this.deliver?.(undefined);
    });
  }
}
