// The live screen, through a real pseudo-terminal.
import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { call, chunk, frames, hold } from "../rig/scripted-model.mjs";
import { project } from "./rig.mjs";

const FILES = { "a.txt": "one\n" };
const [ESC, CTRL_C, CTRL_D, UP] = ["\x1b", "\x03", "\x04", "\x1b[A"];
const edit = (from = "one", to = "two") => call("edit_file", { path: "a.txt", old_string: from, new_string: to });
const lastMessage = (request) => request.messages.at(-1).content;

async function conversation(files = FILES, line = "myagent", options = {}) {
  const p = await project(files);
  const terminal = p.open(line, options);
  await terminal.shows("Context 0%");
  return { ...p, terminal };
}

describe.runIf(process.platform !== "win32")("in a terminal", () => {
  test("an edit is shown in colour before its question, and y, N, a, s and a reason mean what they say", async () => {
    const { files, model, open } = await project(FILES);
    const mkdir = (name) => call("run_command", { command: `mkdir ${name}` });
    const no = edit("two", "no");
    model.queue(edit(), no, edit("two", "nor"), mkdir("x"), mkdir("y"), no, edit("two", "never"));
    const terminal = open("myagent Change it");
    for (const answer of ["y", "", "no, keep it short", "a", "s"]) await terminal.answer("[y/N/s/a]", answer);
    await terminal.ended;
    expect(terminal.raw().split("[y/N")[0]).toMatch(/\[31m- one.*\[32m\+ two/s);
    expect([files.read("a.txt"), files.exists("x"), files.exists("y")]).toEqual(["two\n", true, true]);
    const { results } = model.requests.at(-1);
    expect(results[2]).toMatch(/^PERMISSION_DENIED.*keep it short/s);
    expect(results.at(-1)).toContain("Always Skip");
  });

  test("a paste is one request, keeps its tabs, and is not sent until Enter", async () => {
    const { model, terminal } = await conversation();
    const pasted = `all:\n\techo 日本語\n${"line\n".repeat(20)}/new\nexit`;
    terminal.paste(pasted);
    await terminal.shows("[paste");
    expect(model.requests).toEqual([]);
    terminal.type("\r");
    expect(lastMessage(await model.request(1)).endsWith(pasted)).toBe(true);
  });

  test("what is typed during a task joins it at the next step", async () => {
    const { model, terminal } = await conversation();
    const reply = hold("Looking");
    model.queue(reply, "Both done.");
    terminal.type("First\r");
    await terminal.shows("Looking");
    terminal.type("Use tabs\r");
    await terminal.shows("Messages waiting for the next step: 1");
    reply.release(".");
    await terminal.shows("Integrity");
    expect(lastMessage(model.requests[1])).toContain("Use tabs");
    expect(terminal.text().match(/Task: /g)).toHaveLength(1);
  });

  test("invariant 10: a question that appears while typing is answered by none of it", async () => {
    const { files, model, terminal } = await conversation();
    model.queue(async () => {
      terminal.type("y\r");
      await terminal.shows("› y");
      terminal.type("ye");
      await terminal.shows("\nye");
      return edit();
    });
    terminal.type("Change it\r");
    await terminal.shows("A question is waiting");
    terminal.type("s\r");
    await terminal.shows("› yes");
    await terminal.answer("Change a.txt?", "n");
    await terminal.shows("Integrity");
    expect(files.read("a.txt")).toBe("one\n");
    expect(JSON.stringify(model.requests[1].messages)).toContain("yes");
  });

  test("Esc stops the task and keeps the chat, also at a question", async () => {
    const { files, model, terminal } = await conversation();
    model.queue(hold("Half a thought"), edit(), "Fine.");
    terminal.type("First\r");
    await terminal.shows("Half a thought");
    terminal.type(ESC);
    await terminal.shows("Integrity");
    terminal.type("Second\r");
    await terminal.shows("[y/N");
    terminal.type(ESC);
    await terminal.shows("Integrity", 2);
    terminal.type("Third\r");
    await terminal.shows("Integrity", 3);
    expect(terminal.text().match(/Half a thought/g)).toHaveLength(1);
    expect(JSON.stringify(model.requests[2].messages)).toMatch(/First.*Second.*Third/);
    terminal.type(CTRL_D);
    expect([(await terminal.ended).code, files.read("a.txt")]).toEqual([0, "one\n"]);
  });

  test.each([
    ["Ctrl+C twice", (terminal) => terminal.type(CTRL_C + CTRL_C)],
    ["a signal", (_, pid) => process.kill(pid, "SIGTERM")],
  ])("%s leaves, and the terminal is as it was", async (_, leave) => {
    const line = `stty -g > before; sh -c 'echo $$ > pid; exec "$NODE" "$PROGRAM"'; echo "status $?"; stty -g > after`;
    const { files, model, terminal } = await conversation(FILES, line);
    model.queue(hold("Thinking"));
    terminal.type("First\r");
    await terminal.shows("Thinking");
    leave(terminal, Number(files.read("pid")));
    await terminal.ended;
    expect(files.read("after")).toBe(files.read("before"));
    expect(terminal.text()).toMatch(/Integrity.*\nTo go on with this chat.*status 130/s);
    expect(terminal.text()).not.toContain("───");
    expect(terminal.screen.modes.bracketedPasteMode).toBe(false);
    expect(
      terminal
        .raw()
        .match(/\[\?25[hl]/g)
        .at(-1),
    ).toBe("[?25h");
  });

  test("one Ctrl+C clears the input, and does not leave", async () => {
    const { model, terminal } = await conversation();
    terminal.type(`never${CTRL_C}`);
    await terminal.shows("again to leave");
    terminal.type("Hello\r");
    expect(lastMessage(await model.request(1))).not.toContain("never");
  });

  test("Markdown is rendered, and wide characters follow a resize, which keeps the scrollback", async () => {
    const line = "seq -f 'shell line %g' 60; myagent";
    const { model, terminal } = await conversation(FILES, line, { cols: 60, rows: 20 });
    const sentence = "日本語の文章はスペースなしで続きます。".repeat(4);
    model.queue(
      `# Title\n\n**bold** \x1b[2J\n\n- a\n  - b\n    - ${sentence}\n\n| x | y |\n|---|---|\n| 1 | 2 |`,
      sentence,
    );
    terminal.type("First\r");
    await terminal.shows("Integrity");
    expect(terminal.text()).toMatch(/\nTitle\n+bold \\u\{1b\}\[2J\n.*│ 1 │ 2 │/s);
    for (const columns of [8, 23]) {
      terminal.resize(columns, 20);
      await terminal.until("the redraw", () => terminal.lines().slice(-20).includes("─".repeat(columns)));
    }
    terminal.type("Second\r");
    await terminal.until("the reply", () => terminal.text().split("› Second")[1]?.includes("Integrity"));
    expect(terminal.text().split("› Second")[1].replaceAll("\n", "")).toContain(sentence);
    expect(terminal.text()).toContain("shell line 1\n");
  });

  test("NO_COLOR leaves no colour", async () => {
    const { model, terminal } = await conversation(FILES, "myagent --yes", { env: { NO_COLOR: "1" } });
    model.queue(edit(), "Changed `a.txt`.");
    terminal.type("Change it\r");
    await terminal.shows("Integrity");
    expect(terminal.text()).toMatch(/- one\n\+ two\nChanged `a.txt`/);
    expect(terminal.raw()).not.toMatch(/\[(\d+;)*[349]\d(;\d+)*m/);
  });

  test("a slow model shows that it is reading, and the status line has the chat's figures", async () => {
    const { model, terminal } = await conversation(FILES, "myagent --reasoning low --mode readOnly");
    const progress = { ...chunk({}), prompt_progress: { total: 1000, cache: 0, processed: 400 } };
    model.queue(frames(progress, () => new Promise(() => {})));
    terminal.type("First\r");
    await terminal.until("the seconds", () => /The model is reading: 40% · [1-9]\d* s/.test(terminal.text()));
    expect(terminal.text()).toMatch(/scripted \(low\) · readOnly · Context \d+% · Requests: 1$/);
  });

  test("@ and / complete, and Up recalls a message of an earlier run", async () => {
    const skill = "---\ndescription: Ships it\n---\nShip on Fridays.";
    const p = await project({ "src/my file.txt": "quokka\n", ".env": "A=1", ".agents/skills/ship/SKILL.md": skill });
    await p.run(["An earlier message"]);
    const terminal = p.open();
    await terminal.shows("scripted · ");
    terminal.type("/sh");
    await terminal.shows("Ships it");
    terminal.type("\t@my");
    await terminal.shows("src/my file.txt");
    terminal.type("\t\r");
    expect(lastMessage(await p.model.request(2))).toMatch(/Fridays.*quokka.*\/ship @"src\/my file.txt"/s);
    await terminal.shows("Integrity");
    terminal.type(UP + UP);
    await terminal.shows("An earlier message");
  });

  test("a chat that is taken up again is shown, and revert asks", async () => {
    const { files, model, run, open } = await project(FILES);
    model.queue(edit(), "Changed it.");
    await run(["--yes", "Change it"]);
    const terminal = open("myagent -c");
    await terminal.shows("/help");
    expect(terminal.text()).toMatch(/› Change it.*\+ two\nChanged it/s);
    terminal.type("revert\r");
    await terminal.answer("[y/N]", "y");
    await terminal.shows("Restored");
    terminal.type("exit\r");
    expect([(await terminal.ended).code, files.read("a.txt")]).toEqual([0, "one\n"]);
  });

  test("/commit shows the message and the files, and leaves a protected file out", async () => {
    const { files, model, terminal } = await conversation({ ...FILES, ".env": "A=1" });
    const git = (...args) => execFileSync("git", args, { cwd: files.root, encoding: "utf8" });
    git("init", "-q");
    git("config", "user.name", "Test");
    git("config", "user.email", "test@example.invalid");
    model.queue("Add a");
    terminal.type("/commit\r");
    await terminal.answer("Commit these files?", "y");
    await terminal.shows("Committed as");
    expect(git("log", "--format=%s", "--name-only")).toBe("Add a\n\na.txt\n");
  });

  test.each([
    ["after a pipe", "echo quokka | myagent Change it"],
    ["with --json", "myagent --json Change it"],
  ])("%s, a question is still asked at the keyboard", async (_, line) => {
    const { files, model, open } = await project(FILES);
    model.queue(edit());
    const terminal = open(line);
    await terminal.shows("[y/N/s/a]");
    terminal.type("y\r");
    expect([(await terminal.ended).code, files.read("a.txt")]).toEqual([0, "two\n"]);
  });

  test("with nothing configured it asks for a server, hides the key, and saves both", async () => {
    const { home, model, open, run } = await project();
    const [key, env] = ["sk-typed-not-a-real-key", { MYAGENT_BASE_URL: "", MYAGENT_MODEL: "" }];
    home.write({ ".myagent/config.json": '{\n  // Mine\n  "settings": { "maxTurns": 9 }\n}\n' });
    model.key = key;
    const terminal = open("myagent Hello", { env });
    await terminal.answer("Where does the model run?", model.url);
    await terminal.answer("API key for", key);
    expect((await terminal.ended).code).toBe(0);
    expect(terminal.raw()).not.toContain(key.slice(3));
    expect(home.read(".myagent/config.json")).toContain("// Mine");
    expect((await run(["Again"], { env })).code).toBe(0);
    expect(model.requests.map(({ headers }) => headers.authorization)).toEqual(Array(2).fill(`Bearer ${key}`));
  });
});
