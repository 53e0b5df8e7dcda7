import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { waitFor } from "../../scripts/lib/wait.mjs";
import { canConfine } from "../rig/sandbox.mjs";
import { call, hold, httpError } from "../rig/scripted-model.mjs";
import { project } from "./rig.mjs";

const FILES = { "a.txt": "one\n" };
const edit = (from = "one", to = "two") => call("edit_file", { path: "a.txt", old_string: from, new_string: to });
const run = (command) => call("run_command", { command });

describe("with no terminal", () => {
  test("--yes edits, shows the diff and the three verdicts, and --revert takes it back", async () => {
    const { files, model, run: myagent } = await project(FILES);
    model.queue(edit(), run("echo x > made.txt"), "All done.");
    const { code, stdout } = await myagent(["--yes", "Change it"]);
    expect([code, files.read("a.txt")]).toEqual([0, "two\n"]);
    expect(stdout).toMatch(/- one\n\+ two\n.*All done\..*Task: Unverified.*Safety: .*Integrity: .*a\.txt.*made\.txt/s);

    await myagent(["Only a question"]);
    expect((await myagent(["--revert"])).code).toBe(1);
    expect(files.read("a.txt")).toBe("two\n");
    expect((await myagent(["--revert", "--yes"])).code).toBe(0);
    expect([files.read("a.txt"), files.exists("made.txt")]).toEqual(["one\n", false]);
  });

  test("--revert names its copy of what changed during a command, and --undo-revert brings that back", async () => {
    const { files, model, run: myagent } = await project(FILES);
    model.queue(run("echo mine >> a.txt"));
    await myagent(["--yes", "Change it"]);
    const [, folder] = /kept in (.*)/.exec((await myagent(["--revert", "--yes"])).stdout);
    expect([files.read("a.txt"), fs.readFileSync(`${folder}/a.txt`, "utf8")]).toEqual(["one\n", "one\nmine\n"]);
    expect([(await myagent(["--undo-revert", "--yes"])).code, files.read("a.txt")]).toEqual([0, "one\nmine\n"]);
  });

  test("--revert goes back through earlier runs, newest first", async () => {
    const { files, model, run: myagent } = await project(FILES);
    model.queue(edit(), "Done.", edit("two", "three"), "Done.");
    for (const request of ["First", "Second"]) await myagent(["--yes", request]);
    for (const text of ["two\n", "one\n"]) {
      await myagent(["--revert", "--yes"]);
      expect(files.read("a.txt")).toBe(text);
    }
  });

  test("--revert after a kill takes back the killed task's edit and command, and not the one before", async () => {
    const { files, model, start, run: myagent } = await project(FILES);
    model.queue(edit(), "Done.", edit("two", "three"), call("run_command", { command: "mv a.txt b.txt" }), hold());
    await myagent(["--yes", "First"]);
    const killed = start(["--yes", "Second"]);
    await model.request(5);
    killed.child.kill("SIGKILL");
    await killed.ended;
    await myagent(["--revert", "--yes"]);
    expect(files.read("a.txt")).toBe("two\n");
  });

  test("what would ask is refused, though the input says y", async () => {
    const { files, model, start } = await project(FILES);
    model.queue(edit(), run("touch made.txt"));
    const myagent = start(["--json", "Change it"], { input: "y\ny\n" });
    const { code, stdout } = await myagent.ended;
    const { report } = JSON.parse(stdout);
    expect(code).toBe(1);
    expect([report.blocked.length, files.read("a.txt"), files.exists("made.txt")]).toEqual([2, "one\n", false]);
  });

  test.each([
    [["--yes", "--mode", "readOnly"], "one\n", false],
    [["--mode", "auto"], "two\n", canConfine],
    [["--yes"], "two\n", true],
  ])("%j", async (flags, text, hasRun) => {
    const { files, model, run: myagent } = await project({ ...FILES, ".env": "SECRET=1" });
    model.queue(edit(), run("touch made.txt"), call("read_file", { path: ".env" }));
    await myagent([...flags, "Change it"]);
    expect([files.read("a.txt"), files.exists("made.txt")]).toEqual([text, hasRun]);
    expect(model.requests[3].results[2]).toMatch(/^PERMISSION_DENIED/);
  });

  test.each([
    ["a failing check", [edit(), "Done."], [], "done"],
    ["the turn limit", [edit()], ["--max-turns", "1"], "max_turns"],
    ["a refused key", [httpError(401)], [], "error"],
  ])("%s exits with 1", async (_, replies, flags, status) => {
    const { home, model, run: myagent } = await project(FILES);
    home.write({ ".myagent/config.json": JSON.stringify({ settings: { verifyCommand: "grep one a.txt" } }) });
    model.queue(...replies);
    const { code, stdout } = await myagent(["--yes", "--json", ...flags, "Change it"]);
    expect([code, JSON.parse(stdout).status]).toEqual([1, status]);
  });

  test("Ctrl+C ends the command, and the task still gives its report", async () => {
    const { files, model, start } = await project(FILES);
    model.queue(edit(), run("echo $$ > pid; exec sleep 60"));
    const myagent = start(["--yes", "--json", "Change it"]);
    const pid = Number(await waitFor("the command", () => files.exists("pid") && files.read("pid")));
    myagent.child.kill("SIGINT");
    const { code, stdout } = await myagent.ended;
    expect([code, JSON.parse(stdout)]).toMatchObject([130, { status: "cancelled", report: { edited: ["a.txt"] } }]);
    expect(() => process.kill(pid, 0)).toThrow("ESRCH");
  });

  test("the reply streams, and cannot steer the terminal", async () => {
    const { model, start } = await project();
    const reply = hold("So far\x1b[2J");
    model.queue(reply);
    const myagent = start(["Hello"]);
    await myagent.shows("So far");
    reply.release(" and the rest.");
    expect((await myagent.ended).stdout).toContain("So far\\u{1b}[2J and the rest.\n");
  });

  test("-i takes requests and its own words from a pipe", async () => {
    const { model, start } = await project();
    const myagent = start(["-i"], { input: "First\nSecond\nsummary\nreset\nThird\nQUIT\nNever\n" });
    const { code, stdout } = await myagent.ended;
    expect([code, model.requests.map(({ messages }) => messages.length)]).toEqual([0, [2, 4, 2]]);
    expect(stdout).toContain("Requests: 2");
  });

  test("a dated log in the workspace holds no key, and is no side effect", async () => {
    const { files, model, run: myagent } = await project();
    const key = "sk-cli-not-a-real-key";
    model.queue(run("true"));
    const { stdout } = await myagent(["--yes", "--json", "--log-dir", "logs", `Use ${key}`], {
      env: { MYAGENT_API_KEY: key },
    });
    const [name] = fs.readdirSync(files.path("logs"));
    expect(name).toMatch(/^myagent_\d{8}_\d{6}\.log$/);
    expect(files.read(`logs/${name}`)).toMatch(
      /task \(agent\): \d+ characters\n.*run_command: ok.*done after 2 turns/s,
    );
    expect(files.read(`logs/${name}`)).not.toContain(key);
    expect(JSON.parse(stdout).report.sideEffects).toEqual([]);
  });

  test("old logs stay in a folder that the user has named", async () => {
    const old = "logs/myagent_20200101_000000.log";
    const { files, run: myagent } = await project({ [old]: "kept" });
    fs.utimesSync(files.path(old), 0, 0);
    await myagent(["--log-dir", "logs", "Hello"]);
    expect([fs.readdirSync(files.path("logs")).length, files.read(old)]).toEqual([2, "kept"]);
  });

  test("code actions run, and messages follow the locale", async () => {
    const { home, model, run: myagent } = await project(FILES);
    home.write({ ".myagent/config.json": JSON.stringify({ settings: { actions: "code", maxTurns: 2 } }) });
    model.queue('```js\nfinal_answer(read_file({ path: "a.txt" }))\n```');
    expect((await myagent(["Read it"], { env: { LANG: "ja_JP.UTF-8" } })).stdout).toMatch(/1: one.*タスク: /s);
  });
});

describe.runIf(process.platform === "linux")("the verdict", () => {
  const CHECKED = { ...FILES, Makefile: "test:\n\tgrep two a.txt\n" };

  test("in a terminal, a check that would be offered is asked about, and proved", async () => {
    const { model, open } = await project(CHECKED);
    model.queue(edit());
    const myagent = open("myagent Change it");
    await myagent.answer("Change a.txt?", "y");
    await myagent.shows("make test");
    await myagent.answer("Run this command?", "y");
    await myagent.shows("on a copy without the change");
    await myagent.shows("Task: Verified");
    expect((await myagent.ended).code).toBe(0);
  });

  test("a kill during the proof leaves no copy behind", async () => {
    const { model, start, home } = await project({ ...FILES, Makefile: "test:\n\tsh tests/a.sh\n", "tests/a.sh": "" });
    fs.mkdirSync(home.path("tmp"));
    model.queue(edit(), call("write_file", { path: "tests/a.sh", content: "grep two a.txt || sleep 50\n" }));
    const myagent = start(["--yes", "Change it"], { env: { TMPDIR: home.path("tmp") } });
    await myagent.shows("on a copy without the change");
    expect(fs.readdirSync(home.path("tmp"))).toHaveLength(1);
    myagent.child.kill("SIGKILL");
    await waitFor("the copy to go", () => !fs.readdirSync(home.path("tmp")).length);
  });
});

test("under Electron, whose fs takes an .asar file for a folder, files are read with the plain one", async () => {
  const electron = `
    const [fs, Module] = [require("node:fs"), require("node:module")];
    const [plain, load] = [{ ...fs }, Module._load];
    process.versions.electron = "39.0.0";
    Module._load = (name, ...rest) => (name === "original-fs" ? plain : load(name, ...rest));
    for (const name of ["statSync", "lstatSync"])
      fs[name] = (file, ...rest) => plain[name](String(file).endsWith(".asar") ? "." : file, ...rest);`;
  const { files, model, run } = await project({ "app.asar": "PACKED\n", "electron.cjs": electron });
  model.queue(call("read_file", { path: "app.asar" }));
  await run(["--yes", "Do the work."], { env: { NODE_OPTIONS: `--require ${files.path("electron.cjs")}` } });
  expect(model.requests.at(-1).results).toEqual([expect.stringContaining("PACKED")]);
});
