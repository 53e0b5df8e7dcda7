import stripAnsi from "strip-ansi";
import { estimateTokens } from "../core/context/tokens";
import { t } from "../core/l10n";
import type { Delta } from "../core/ports/model";
import type { Activity, Progress } from "../core/ports/user";
import { describeActivity } from "../core/views/activity";

const OUTPUT_CHARACTERS = 4000;
/** Servers send a token a piece, or several when they are fast. A piece up to this length is taken for one. */
const TOKEN_CHARACTERS = 12;

/** What an agent's task is doing right now. It is shown, and never stored. */
export class Live implements Progress {
  /** Undefined while the agent is idle. */
  activity?: Activity;
  /** The reply so far. */
  text = "";
  reasoning = "";
  /** What the latest piece added to `text`. Slicing that off would copy all of it each time. */
  addedText = "";
  /** The end of what the running command has printed. */
  output = "";

  /** When this kind of activity began. */
  since = 0;
  /** Tokens a second, of the reply that is arriving or else of the last. Undefined until one has lasted a second. */
  speed?: number;
  /** Since the reply's first piece. */
  private written?: { since: number; tokens: number };

  constructor(private readonly onChange: () => void) {}

  get isWriting(): boolean {
    return this.written !== undefined;
  }

  /** What is happening, in words. Empty while the agent is idle. */
  get description(): string {
    if (!this.activity) return "";
    if (!this.written) return describeActivity(this.activity);
    return this.reasoning && !this.text ? t("The model is thinking") : t("The model is writing");
  }

  show(activity: Activity | undefined): void {
    if (activity?.is !== this.activity?.is || this.written) this.since = Date.now();
    this.written = undefined;
    this.activity = activity;
    this.text = this.reasoning = this.output = "";
    this.onChange();
  }

  delta({ text = "", reasoning = "", arguments: args = "" }: Delta): void {
    this.count(text + reasoning + args);
    this.text += text;
    this.addedText = text;
    this.reasoning += reasoning;
    this.onChange();
  }

  addOutput(text: string): void {
    this.output = (this.output + stripAnsi(text.slice(-OUTPUT_CHARACTERS))).slice(-OUTPUT_CHARACTERS);
    this.onChange();
  }

  private count(piece: string): void {
    if (!piece) return;
    const now = Date.now();
    if (!this.written) this.written = { since: now, tokens: 0 };
    else this.written.tokens += piece.length > TOKEN_CHARACTERS ? estimateTokens(piece) : 1;
    const seconds = (now - this.written.since) / 1000;
    if (seconds >= 1) this.speed = this.written.tokens / seconds;
  }
}
