import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { runCommand } from "../../../src/core/tools/run-command";
import { Capture } from "../../../src/system/shell/capture";
import { Commands } from "../../../src/system/shell/commands";
import { userShell } from "../../../src/system/shell/user-shell";
import { OutputFiles } from "../../../src/system/store/outputs";
import { scratch } from "../scratch.mjs";

const KEY = "sk-unit-not-a-real-key";
const PATIENT = { timeout: 20_000 };
const outputsIn = (files) => new OutputFiles(files.path("outputs"), (text) => text.replaceAll(KEY, "[API key]"));
const numbers = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}`);

function capture(chunks, outputs = outputsIn(scratch())) {
  const captured = new Capture(outputs);
  for (const chunk of chunks) captured.write(chunk);
  return captured.take();
}

async function allPages(outputs, id, size) {
  const lines = [];
  for (;;) {
    const page = await outputs.page(id, lines.length + 1, size);
    if (!page.lines.length) return lines;
    lines.push(...page.lines);
  }
}

describe("captured output", PATIENT, () => {
  test.each([
    ["colours", "\x1b[31mred\x1b[0m\n", "red"],
    ["a progress bar", "10%\r50%\r100%\ndone\n", "100%\ndone"],
    ["an erased line", "wait\x1b[2K\x1b[1Gready\n", "ready"],
    ["CRLF", "a\r\n\r\nb\r\n", "a\n\nb"],
    ["controls", "a\0\x07bx\bc", "abc"],
  ])("is cleaned of %s, wherever it is split", (_, printed, text) => {
    for (const chunks of [[printed], [...printed]]) expect(capture(chunks)).toEqual({ text });
  });

  test("paging reaches every line, and the gap counts what is not held", async () => {
    const outputs = outputsIn(scratch());
    const property = fc.asyncProperty(fc.integer({ min: 9000, max: 20_000 }), fc.nat(30_000), async (count, size) => {
      const lines = numbers(count);
      const chunks = lines.join("\n").match(new RegExp(`.{1,${size + 100}}`, "gs"));
      const { text, gap, savedAs } = capture(chunks, outputs);
      const [head, tail] = [text.split("\n"), gap?.tail.split("\n") ?? []];
      expect([...head, ...tail].join()).toBe(lines.toSpliced(head.length, gap?.skipped ?? 0).join());
      expect((await allPages(outputs, savedAs, 7001)).join()).toBe(lines.join());
    });
    await fc.assert(property, { seed: 1, numRuns: 8 });
  });

  test.each([
    ["one very long line", "あ😀x".repeat(5000)],
    ["a line with other separators in it", `${"x".repeat(1500)}\u2028\rx`.repeat(4)],
  ])("paging reaches every character of %s", async (_, text) => {
    const outputs = outputsIn(scratch());
    const lines = await allPages(outputs, outputs.save(text), 3);
    expect(lines.join("")).toBe(text);
    expect(lines.every((line) => line.isWellFormed() && [...line].length <= 2000)).toBe(true);
  });

  test.each([
    ["lines", "a line of output\n"],
    ["one line", "x"],
    ["redraws", "\r42%"],
  ])("4 MB of %s is held in bounded memory", (_, piece) => {
    const captured = new Capture(outputsIn(scratch()));
    const chunk = piece.repeat(65_536 / piece.length);
    for (let count = 0; count < 64; count++) captured.write(chunk);
    const held = Object.values(captured).filter((value) => typeof value === "string");
    expect(held.join("").length).toBeLessThan(200_000);
  });

  test("a disk that refuses still leaves the start and the end", () => {
    const lines = numbers(20_000).map((line) => `${line}\n`);
    const { text, gap, savedAs } = capture(lines, outputsIn(scratch({ outputs: "a file is in the way" })));
    expect([text.slice(0, 6), gap.tail.slice(-10), savedAs]).toEqual(["line 1", "line 20000", undefined]);
  });

  test("saved output has no key, pages from its end, and answers only to its id", async () => {
    const files = scratch({ "other.txt": "x" });
    const id = outputsIn(files).save(`a\nb\n${KEY}\n`);
    const later = outputsIn(files);
    expect(later.save("next")).not.toBe(id);
    expect(await later.page(id, -2, 9)).toEqual({ lines: ["b", "[API key]"], first: 2, total: 3 });
    expect(await later.page("../other", 1, 9)).toBeUndefined();
  });
});

describe.skipIf(process.platform === "win32")("commands", PATIENT, () => {
  function start() {
    const files = scratch({ "sub/file": "" });
    const [folders, outputs] = [files.open("."), outputsIn(files)];
    const terminal = { text: "" };
    const commands = new Commands();
    const display = (_, interrupt) => {
      terminal.interrupt = interrupt;
      return { write: (text) => (terminal.text += text), end() {} };
    };
    onTestFinished(() => commands.dispose());
    const shell = commands.portFor(folders, outputs, display);
    const stop = new AbortController();
    const run = (command, { cwd = ".", timeoutMs = 60_000, background = false } = {}) =>
      shell.run({ command, cwd: folders.resolve(cwd), timeoutMs, background }, stop.signal);
    return { files, folders, outputs, terminal, commands, shell, stop, run };
  }

  /** A grandchild that ignores SIGTERM, and prints its pid once it does. */
  const STUBBORN = `sh -c 'trap "" TERM; echo $$; exec sleep 60' &`;

  function isAlive(pid) {
    try {
      process.kill(pid, 0);
      // In a container nothing may reap an orphan.
      return process.platform !== "linux" || !/\) Z/.test(fs.readFileSync(`/proc/${pid}/stat`, "utf8"));
    } catch {
      return false;
    }
  }

  async function expectEnded(printedPid) {
    expect(printedPid).toMatch(/^\d+$/);
    await expect.poll(() => isAlive(Number(printedPid)), PATIENT).toBe(false);
  }

  const exited = (code) => ({ is: "exited", code });

  test.each([
    ["both streams, in order", "echo a; echo b >&2; echo c; exit 3", "a\nb\nc", exited(3)],
    ["a closed stdin", "cat; echo on", "on", exited(0)],
    ["no pager or editor", "echo $GIT_PAGER $GIT_EDITOR", "cat false", exited(0)],
    ["a heredoc", "cat <<'END'\n\ta!b\nEND", "\ta!b", exited(0)],
    ["its folder", "ls", "file", exited(0)],
    ["a syntax error", "echo 'open", expect.stringMatching(/\w/), exited(expect.any(Number))],
    ["a signal", "kill -KILL $$", "", { is: "killed", signal: "SIGKILL" }],
    ["a child that keeps the pipe open", "sleep 60 & echo left", "left", exited(0)],
  ])("%s", async (_, command, text, state) => {
    expect(await start().run(command, { cwd: "sub" })).toEqual({
      output: { text },
      state,
      lingers: command.includes(" & "),
    });
  });

  test("the key is in no variable", async () => {
    onTestFinished(vi.unstubAllEnvs);
    vi.stubEnv("MYAGENT_API_KEY", "short").stubEnv("COPY", `Bearer ${KEY}`).stubEnv("KEPT", "kept");
    expect((await start().run('echo "$MYAGENT_API_KEY$COPY$KEPT"')).output.text).toBe("kept");
  });

  test.each([
    ["a timeout", "timedOut", 2000, () => {}],
    ["Stop", "stopped", 60_000, ({ stop }) => stop.abort()],
    ["Ctrl+C in the terminal", "stopped", 60_000, ({ terminal }) => terminal.interrupt()],
  ])("%s ends the whole group, and keeps the output", async (_, is, timeoutMs, end) => {
    const world = start();
    const running = world.run(`${STUBBORN} wait`, { timeoutMs });
    await expect.poll(() => world.terminal.text, PATIENT).toMatch(/\d\n/);
    end(world);
    const { output, state } = await running;
    expect(state).toEqual({ is });
    await expectEnded(output.text);
  });

  test("a background command is read and stopped by a later task", async () => {
    const { run, files, folders, outputs, commands } = start();
    const command = "echo $$; until [ -e go ]; do sleep 0.05; done; echo later; sleep 60";
    const { output, state } = await run(command, { background: true, timeoutMs: 1 });
    expect(state).toEqual({ is: "running" });
    files.write({ go: "" });
    await expect.poll(() => allPages(outputs, output.savedAs, 9), PATIENT).toEqual([output.text, "later"]);
    const later = commands.portFor(folders, outputsIn(files));
    await later.stop(output.savedAs);
    expect(await later.stateOf(output.savedAs)).toEqual({ is: "stopped" });
    await expectEnded(output.text);
  });

  test.each([
    ["a background command", `${STUBBORN} wait`],
    ["a child that outlived its shell", `${STUBBORN} sleep 0.5`],
  ])("%s ends with the window", async (_, command) => {
    const { run, commands } = start();
    const { output } = await run(command, { background: true });
    commands.dispose();
    await expectEnded(output.text);
  });

  test("only a POSIX shell is taken from SHELL", () => {
    expect(userShell({ SHELL: "/bin/sh" }).program).toBe("/bin/sh");
    expect(userShell({ SHELL: scratch({ fish: "" }).path("fish") }).name).toMatch(/^(ba)?sh$/);
  });
});

test("a key is hidden even where a long line is broken", async () => {
  const line = `${"x".repeat(1990)}${KEY}${"x".repeat(100)}\n`;
  const outputs = outputsIn(scratch());
  const { lines } = await outputs.page(outputs.save(line), 1, 9);
  for (const text of [lines.join(""), capture([line]).text.replaceAll("\n", "")]) expect(text).not.toContain(KEY);
});

describe("a command that outlives its time", PATIENT, () => {
  async function overdue(command) {
    const files = scratch();
    const [commands, folders, stop] = [new Commands(), files.open("."), new AbortController()];
    onTestFinished(() => commands.dispose());
    const shell = commands.portFor(folders, outputsIn(files), () => ({ write() {}, end() {} }));
    const request = { command, cwd: folders.resolve("."), timeoutMs: 50, outlivesTimeout: true };
    const { state, output } = await shell.run(request, stop.signal);
    expect(state).toEqual({ is: "running" });
    return { files, stop, outcome: () => shell.stateOf(output.savedAs, new AbortController().signal) };
  }

  test("goes on, and a look at it waits for its end", async () => {
    const { files, outcome } = await overdue("until [ -e go ]; do sleep 0.05; done; exit 3");
    files.write({ go: "" });
    expect(await outcome()).toEqual({ is: "exited", code: 3 });
  });

  test("still ends with Stop", async () => {
    const { stop, outcome } = await overdue("sleep 60");
    stop.abort();
    expect(await outcome()).toEqual({ is: "stopped" });
  });

  test("is ended only by a timeout that the model set", async () => {
    const workspace = { resolve: () => ({}), kindOf: () => "folder" };
    const prepare = (more) => runCommand.prepare({ command: "make", ...more }, { workspace, events: [] });
    expect(await prepare({})).toMatchObject({ timeoutMs: 60_000, outlivesTimeout: true });
    expect(await prepare({ timeout: 60 })).toMatchObject({ timeoutMs: 60_000, outlivesTimeout: false });
  });
});
