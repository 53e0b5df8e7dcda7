import stripAnsi from "strip-ansi";
import * as vscode from "vscode";
import type { Delta, Progress } from "../core/ports";

const OUTPUT_CHARACTERS = 4000;

/** What the running task is doing right now. It is shown, and never stored. */
export class Live implements Progress {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  state = { waiting: "", text: "", reasoning: "", output: "" };

  waitsForUser = false;

  waiting(what: string, forUser = false): void {
    this.waitsForUser = forUser;
    this.state = { waiting: what, text: "", reasoning: "", output: "" };
    this.changed.fire();
  }

  delta({ text = "", reasoning = "" }: Delta): void {
    this.state.text += text;
    this.state.reasoning += reasoning;
    this.changed.fire();
  }

  output(text: string): void {
    this.state.output = (this.state.output + stripAnsi(text.slice(-OUTPUT_CHARACTERS))).slice(-OUTPUT_CHARACTERS);
    this.changed.fire();
  }
}
