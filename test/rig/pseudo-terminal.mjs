// A real pseudo-terminal, and the screen that a terminal emulator makes of what is written to it.
import pty from "@lydell/node-pty";
import xterm from "@xterm/headless";
import { waitFor } from "../../scripts/lib/wait.mjs";

export function startInTerminal(program, args, { cols = 100, rows = 30, ...options }) {
  const screen = new xterm.Terminal({ cols, rows, scrollback: 10_000, allowProposedApi: true });
  const child = pty.spawn(program, args, { cols, rows, name: options.env.TERM, ...options });
  let [raw, hasEnded] = ["", false];
  child.onData((data) => {
    raw += data;
    screen.write(data);
  });
  screen.onData((reply) => hasEnded || child.write(reply));

  /** The scrollback and the screen. */
  const lines = () => {
    const { active } = screen.buffer;
    return Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString(true));
  };
  const text = () => lines().join("\n").trimEnd();
  const until = (what, holds) =>
    waitFor(what, holds).catch((error) => {
      throw new Error(`${error.message}\nThe screen:\n${text()}`);
    });
  return {
    screen,
    lines,
    text,
    until,
    raw: () => raw,
    type: (keys) => child.write(keys),
    paste: (pasted) => child.write(`\x1b[200~${pasted.replaceAll("\n", "\r")}\x1b[201~`),
    /** Waits until the text is there `count` times. */
    shows: (wanted, count = 1) => until(`"${wanted}"`, () => text().split(wanted).length > count),
    /** Waits until the question stands right above the input, and so takes the answer. */
    async answer(question, keys) {
      const isAsked = () => lines().some((line, row, all) => line.includes(question) && all[row + 1]?.startsWith("──"));
      await until(`the question "${question}"`, isAsked);
      child.write(`${keys}\r`);
      await until("the answer to be taken", () => hasEnded || !isAsked());
    },
    resize(columns, height) {
      screen.resize(columns, height);
      child.resize(columns, height);
    },
    /** With the shell's children. */
    kill: () => hasEnded || process.kill(-child.pid, "SIGKILL"),
    ended: new Promise((resolve) =>
      child.onExit(({ exitCode }) => {
        hasEnded = true;
        screen.write("", () => resolve({ code: exitCode }));
      }),
    ),
  };
}
