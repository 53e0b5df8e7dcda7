/** The input box, and who gets the line that is sent from it. */
import { Editor, type TUI } from "@earendil-works/pi-tui";
import { unlessAborted } from "../../core/util";
import { EDITOR_THEME } from "./theme";

/** A question takes the keyboard only after this long without a key. Nobody has read a question and answered it sooner. */
const QUIET_MS = 600;
/** The library would turn a pasted tab into spaces, which breaks a Makefile. So it holds this in its place. */
const TAB = "⇥";

interface Question {
  text: string;
  isSecret: boolean;
  /** It has the keyboard. Until then, what is typed is a message. */
  isOpen: boolean;
  answer(text: string | undefined): void;
}

export class Input extends Editor {
  question?: Question;
  private quiet?: NodeJS.Timeout;
  private readonly sent: string[] = [];

  /** `onSent` is told of every line. `question` is the one that it answered, if any. */
  constructor(tui: TUI, onSent: (text: string, question?: Question) => void) {
    super(tui, EDITOR_THEME);
    this.onSubmit = (shown) => {
      const text = shown.replaceAll(TAB, "\t");
      // An answer that comes before its question has the keyboard is no answer, and no message either.
      if (this.question && !this.question.isOpen && /^[yn]$/i.test(text)) return;
      const question = this.question?.isOpen ? this.question : undefined;
      if (!question) {
        this.sent.push(shown);
        this.addToHistory(shown);
      }
      onSent(text, question);
      if (question) this.question = undefined;
      question?.answer(text);
    };
  }

  get isEmpty(): boolean {
    return this.getText() === "";
  }

  /** Stored messages, oldest first, may arrive after the user has sent some. Adding those again moves them to the front. */
  addEarlier(messages: string[]): void {
    for (const text of [...messages, ...this.sent]) this.addToHistory(text);
  }

  /** A secret's question opens at once, so that no part of the secret is shown or taken for a message. */
  async ask(text: string, isSecret: boolean, signal: AbortSignal): Promise<string | undefined> {
    const answered = new Promise<string | undefined>((answer) => {
      this.question = { text, isSecret, isOpen: isSecret, answer };
    });
    const asked = this.question;
    this.openWhenQuiet();
    const answer = await unlessAborted(answered, signal);
    if (this.question === asked) this.question = undefined;
    if (isSecret) this.setText("");
    this.tui.requestRender();
    return answer;
  }

  override handleInput(data: string): void {
    super.handleInput(data.startsWith("\x1b[200~") ? data.replaceAll("\t", TAB) : data);
    this.openWhenQuiet();
  }

  override render(width: number): string[] {
    if (!this.question?.isSecret || !this.question.isOpen) return super.render(width);
    const border = this.borderColor("─".repeat(width));
    return [border, "*".repeat(Math.min(width, this.getExpandedText().length)), border];
  }

  clear(): void {
    this.setText("");
    this.openWhenQuiet();
  }

  private openWhenQuiet(): void {
    clearTimeout(this.quiet);
    const { question } = this;
    if (!question || question.isOpen) return;
    this.quiet = setTimeout(() => {
      question.isOpen = this.isEmpty;
      this.tui.requestRender();
    }, QUIET_MS);
  }
}
