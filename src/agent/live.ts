import stripAnsi from "strip-ansi";
import type { Delta } from "../core/ports/model";
import type { Activity, Progress } from "../core/ports/user";

const OUTPUT_CHARACTERS = 4000;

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

  constructor(private readonly onChange: () => void) {}

  show(activity: Activity | undefined): void {
    this.activity = activity;
    this.text = this.reasoning = this.output = "";
    this.onChange();
  }

  delta({ text = "", reasoning = "" }: Delta): void {
    this.text += text;
    this.addedText = text;
    this.reasoning += reasoning;
    this.onChange();
  }

  addOutput(text: string): void {
    this.output = (this.output + stripAnsi(text.slice(-OUTPUT_CHARACTERS))).slice(-OUTPUT_CHARACTERS);
    this.onChange();
  }
}
