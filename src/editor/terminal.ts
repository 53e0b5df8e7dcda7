import * as vscode from "vscode";
import { oneLine } from "../core/util";
import { describeState } from "../core/views/command-state";
import type { Display } from "../system/shell/commands";

const FLUSH_MS = 150;
/** More than this in one flush would scroll past unread, and only slow the window down. */
const MAX_PENDING = 64 * 1024;

/** A terminal that shows output. It takes no input but Ctrl+C. */
class OutputTerminal {
  private readonly written = new vscode.EventEmitter<string>();
  private pending = "";
  private timer?: NodeJS.Timeout;
  private isOpen = false;
  isClosed = false;
  interrupt?: () => void;

  constructor(name: string) {
    const pty: vscode.Pseudoterminal = {
      onDidWrite: this.written.event,
      // What is written before `open` is lost, so it waits in `pending`.
      open: () => {
        this.isOpen = true;
        this.flush();
      },
      close: () => {
        this.isClosed = true;
        this.interrupt?.();
      },
      handleInput: (input) => input === "\x03" && this.interrupt?.(),
    };
    // It is never shown unasked: the panel would cover part of a review, and the chat has the output too.
    vscode.window.createTerminal({
      name,
      pty,
      iconPath: new vscode.ThemeIcon("sparkle"),
      isTransient: true,
      location: vscode.TerminalLocation.Panel,
    });
  }

  write(text: string): void {
    this.pending += text;
    if (this.pending.length > MAX_PENDING * 2) this.pending = `\n[…]\n${this.pending.slice(-MAX_PENDING)}`;
    this.timer ??= setTimeout(() => this.flush(), FLUSH_MS);
  }

  private flush(): void {
    this.timer = undefined;
    if (!this.isOpen || !this.pending) return;
    this.written.fire(this.pending.replace(/\r?\n/g, "\r\n"));
    this.pending = "";
  }
}

/** Commands share the terminal named MyAgent. A background command, or a second chat's, has one of its own. */
export function terminalDisplay(): Display {
  let shared: OutputTerminal[] = [];
  const freeTerminal = (): OutputTerminal => {
    shared = shared.filter(({ isClosed }) => !isClosed);
    const terminal = shared.find(({ interrupt }) => !interrupt) ?? new OutputTerminal("MyAgent");
    if (!shared.includes(terminal)) shared.push(terminal);
    return terminal;
  };
  return ({ command, background }, interrupt) => {
    const terminal = background ? new OutputTerminal(`MyAgent: ${oneLine(command, 30)}`) : freeTerminal();
    let endsLine = true;
    terminal.interrupt = interrupt;
    terminal.write(`\x1b[1m$ ${command.replace(/(?!\n)\p{Cc}/gu, " ")}\x1b[0m\n`);
    return {
      write(text) {
        endsLine = text.endsWith("\n");
        terminal.write(text);
      },
      end(state) {
        terminal.interrupt = undefined;
        terminal.write(`${endsLine ? "" : "\n"}\x1b[0;2m${describeState(state)}\x1b[0m\n\n`);
      },
    };
  };
}
