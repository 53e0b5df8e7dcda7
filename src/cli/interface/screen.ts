/** The live screen: the transcript, the end of what is arriving, the input and the status. It is loaded only in a terminal. */
import {
  type Component,
  isKeyRelease,
  matchesKey,
  ProcessTerminal,
  Spacer,
  TuiMainScreen,
} from "@earendil-works/pi-tui";
import type { Agent } from "../../agent/agent";
import { t } from "../../core/l10n";
import { sliceText, unlessAborted } from "../../core/util";
import { withVisibleControls } from "../../core/views/question";
import { type Listener, plainOutput, type Style, type Terminal } from "../terminal";
import { completionFrom, type Offers } from "./completion";
import { Input } from "./input";
import { activityLine, SPINNER_MS, statusLine } from "./status";
import { paint } from "./theme";
import { fitted, markdownBlock, Transcript, textBlock } from "./transcript";

/** A second Ctrl+C within this time leaves. */
const SECOND_PRESS_MS = 2000;
/** Of the window's height, for the reply that is arriving. A line that has scrolled off could not be redrawn. */
const ARRIVING_SHARE = 0.4;
const ERASE_SCROLLBACK = "\x1b[3J";

/** The library erases the scrollback when it redraws, and that holds the user's own shell session too. */
class KeepingScrollback extends ProcessTerminal {
  override write(data: string): void {
    super.write(data.replace(ERASE_SCROLLBACK, ""));
  }
}

export class Screen implements Terminal {
  readonly canAsk = true;
  listener?: Listener;
  private readonly tui = new TuiMainScreen(new KeepingScrollback());
  private readonly transcript = new Transcript(() => this.tui.terminal.rows);
  private readonly input = new Input(this.tui, (text, question) => {
    if (question) this.line(`${question.text} ${question.isSecret ? "" : text}`, "bold");
    else if (text) this.send(text);
  });
  private readonly typedAhead: string[] = [];
  private readonly ticker = setInterval(() => this.agent?.isBusy && this.tui.requestRender(), SPINNER_MS).unref();
  private deliver?: (line: string | undefined) => void;
  private agent?: Agent;
  /** The last line of a program's output, until it ends. */
  private openLine = "";
  private isReplyShown = false;
  private interruptedAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly redact: (text: string) => string) {
    const { tui } = this;
    const part = (lines: (width: number) => readonly string[]): Component => ({
      render: (width) => lines(width).map((line) => fitted(line, width)),
      invalidate() {},
    });
    tui.addChild(this.transcript);
    tui.addChild(part((width) => this.aboveInput(width)));
    tui.addChild(part((width) => this.input.render(width)));
    tui.addChild(part((width) => textBlock(paint(this.belowInput(), "dim"))(width)));
    tui.setFocus(this.input);
    tui.addInputListener((data) => ({ consume: !isKeyRelease(data) && this.handleKey(data) }));
    tui.start();
  }

  offer(offers: Offers): void {
    this.input.setAutocompleteProvider(completionFrom(offers));
  }

  /** `history` is oldest first. */
  remember(history: string[]): void {
    this.input.addEarlier(history.map(withVisibleControls));
  }

  line(text: string, style?: Style): void {
    this.endOutput();
    this.transcript.add(textBlock(paint(this.safe(text), style)));
    this.tui.requestRender();
  }

  showMessage(text: string): void {
    this.line("");
    this.line(`› ${text.replaceAll("\n", "\n  ")}`, "bold");
  }

  writeOutput(text: string): void {
    const lines = (this.openLine + plainOutput(text)).split("\n");
    this.openLine = "";
    const open = lines.pop() ?? "";
    if (lines.length) this.line(lines.join("\n"), "dim");
    this.openLine = open;
    this.tui.requestRender();
  }

  showProgress(agent: Agent): void {
    this.agent = agent;
    if (!agent.live.text) this.isReplyShown = false;
    this.tui.requestRender();
  }

  showReply(text: string): void {
    this.endOutput();
    this.isReplyShown = Boolean(this.agent?.live.text);
    this.transcript.add(markdownBlock(this.safe(text)));
    this.tui.requestRender();
  }

  async nextLine(signal: AbortSignal): Promise<string | undefined> {
    if (this.typedAhead.length) return this.typedAhead.shift();
    const sent = new Promise<string | undefined>((resolve) => {
      this.deliver = resolve;
    });
    return unlessAborted(sent, signal);
  }

  ask(question: string, signal: AbortSignal, { isSecret = false } = {}): Promise<string | undefined> {
    this.tui.requestRender();
    return this.input.ask(question, isSecret, signal);
  }

  async close(): Promise<void> {
    const { tui } = this;
    clearInterval(this.ticker);
    this.endOutput();
    const unsent = [...this.typedAhead, this.input.question ? "" : this.input.getExpandedText()].filter(Boolean);
    for (const text of unsent) this.line(t("Not sent: {0}", text), "yellow");
    tui.clear();
    tui.addChild(this.transcript);
    // As it stops, the library writes a space over the start of the last line.
    tui.addChild(new Spacer(1));
    tui.renderNow();
    // The terminal's late answers to the library's queries would otherwise land in the shell.
    await tui.terminal.drainInput();
    tui.stop();
  }

  private send(text: string): void {
    this.showMessage(text);
    const { deliver } = this;
    this.deliver = undefined;
    if (deliver) deliver(text);
    else if (!this.listener?.onLine(text)) this.typedAhead.push(text);
  }

  /** False for a key that is the input's own. */
  private handleKey(data: string): boolean {
    const { input } = this;
    if (matchesKey(data, "escape") && !input.isShowingAutocomplete()) this.stop();
    else if (matchesKey(data, "ctrl+c")) this.interrupt();
    else if (matchesKey(data, "ctrl+d") && input.isEmpty) this.endInput();
    else if (matchesKey(data, "ctrl+z") && process.platform !== "win32") this.suspend();
    else return false;
    this.tui.requestRender();
    return true;
  }

  private endInput(): void {
    if (this.deliver) this.deliver(undefined);
    else this.listener?.onLeave();
  }

  private stop(): void {
    if (!this.listener?.onStop()) this.input.question?.answer(undefined);
  }

  private interrupt(): void {
    const isSecond = Date.now() - this.interruptedAt < SECOND_PRESS_MS;
    this.interruptedAt = Date.now();
    setTimeout(() => this.tui.requestRender(), SECOND_PRESS_MS).unref();
    if (!this.input.isEmpty) this.input.clear();
    else if (isSecond) this.listener?.onLeave();
    else this.stop();
  }

  /** The signal takes effect before `kill` returns, so the rest runs once the shell has brought the program back. */
  private suspend(): void {
    this.tui.stop();
    process.kill(process.pid, "SIGTSTP");
    this.tui.start();
    this.tui.requestRender(true);
  }

  private aboveInput(width: number): string[] {
    const { agent, input } = this;
    const rows = Math.max(1, Math.floor(this.tui.terminal.rows * ARRIVING_SHARE));
    const { text = "", reasoning = "" } = this.isReplyShown ? {} : (agent?.live ?? {});
    const endOf = (all: string): string => this.safe(sliceText(all, Math.max(0, all.length - width * rows))).trim();
    const arriving = text ? endOf(text) : paint(endOf(reasoning || this.openLine), "dim");
    const activity = agent ? paint(this.safe(activityLine(agent)), "cyan") : "";
    const question = input.question?.isOpen ? paint(this.safe(input.question.text), "bold") : "";
    const hint =
      input.question && !input.isEmpty ? t("A question is waiting. Send your message, or clear it with Ctrl+C.") : "";
    return [
      ...(arriving ? textBlock(arriving)(width).slice(-rows) : []),
      ...textBlock(question || paint(hint, "yellow") || activity)(width),
    ];
  }

  private belowInput(): string {
    if (Date.now() - this.interruptedAt < SECOND_PRESS_MS) return t("Press Ctrl+C again to leave.");
    return this.agent ? this.safe(statusLine(this.agent)) : "";
  }

  private endOutput(): void {
    const open = this.openLine;
    this.openLine = "";
    if (open) this.line(open, "dim");
  }

  private safe(text: string): string {
    return withVisibleControls(this.redact(text).replaceAll("\r\n", "\n"));
  }
}
