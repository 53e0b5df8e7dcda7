/** Remembers the latest commands in the user's terminals, for @terminal. VS Code offers no way to read a terminal later. */
import stripAnsi from "strip-ansi";
import * as vscode from "vscode";
import { sliceText } from "../../core/util";

const MAX_COMMANDS = 3;
const KEPT_CHARACTERS = 20_000;

interface Run {
  execution: vscode.TerminalShellExecution;
  output: string;
  exitCode?: number;
}

export class TerminalHistory {
  private readonly runs = new WeakMap<vscode.Terminal, Run[]>();
  private lastUsed?: vscode.Terminal;
  private readonly listeners = vscode.Disposable.from(
    vscode.window.onDidStartTerminalShellExecution((event) => this.record(event)),
    vscode.window.onDidEndTerminalShellExecution(({ terminal, execution, exitCode }) => {
      const run = this.runs.get(terminal)?.find((each) => each.execution === execution);
      if (run) run.exitCode = exitCode;
    }),
  );

  /** Of the active terminal or, where that has run nothing, the one last used. */
  text(): string | undefined {
    const runs = [vscode.window.activeTerminal, this.lastUsed].map((each) => each && this.runs.get(each)).find(Boolean);
    return runs
      ?.map(({ execution, output, exitCode }) => {
        const lines = stripAnsi(output)
          .split("\n")
          .map((line) => line.split("\r").findLast(Boolean) ?? "");
        // VS Code may pass on nothing for a command that ends at once.
        const seen = lines.join("\n").trimEnd() || "(no output was seen)";
        const ending = exitCode === undefined ? "" : `\nExit code: ${exitCode}`;
        return `$ ${execution.commandLine.value}\n${seen}${ending}`;
      })
      .join("\n\n");
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private async record({ terminal, execution }: vscode.TerminalShellExecutionStartEvent): Promise<void> {
    const run: Run = { execution, output: "" };
    this.runs.set(terminal, [...(this.runs.get(terminal) ?? []), run].slice(-MAX_COMMANDS));
    this.lastUsed = terminal;
    for await (const text of execution.read()) run.output = sliceText(run.output + text, -KEPT_CHARACTERS);
  }
}
