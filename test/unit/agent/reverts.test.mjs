// Reverts as a user meets them: through an agent, with real commands.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { waitFor } from "../../../scripts/lib/wait.mjs";
import { revertChanges } from "../../../src/agent/revert";
import { endAt } from "../../../src/core/log/queries";
import { filePlan, planBackTo, undoPlan } from "../../../src/core/views/reverts";
import { itemsOf, slim } from "../../../src/core/views/transcript";
import { verdictsOf } from "../../../src/core/views/verdicts";
import { call } from "../../rig/scripted-model.mjs";
import { message, openHost, revertLast } from "../agent-rig.mjs";
import { scratch } from "../scratch.mjs";

const command = (text) => call("run_command", { command: text });
const edit = (path, old_string, new_string) => call("edit_file", { path, old_string, new_string });
const lastEnd = ({ chat }) => chat.events.findLastIndex(({ type }) => type === "end");

async function hostWith(contents) {
  const host = await openHost({ files: scratch(contents), settings: { verifyCommand: "off" } });
  const task = (...replies) => {
    host.model.queue(...replies, "Done.");
    return host.agent.send(message("Work"));
  };
  return { ...host, task, undo: () => revertChanges(host.agent, undoPlan(host.agent.chat.events)) };
}

describe.skipIf(process.platform === "win32")("a revert", { timeout: 30_000 }, () => {
  test("goes past a file that cannot be merged, and comes back to it once it can", async () => {
    const { files, agent, task } = await hostWith({ first: "one\n", second: "uno\n" });
    await task(edit("first", "one", "two"));
    await task(edit("second", "uno", "dos"));
    files.write({ second: "mine\n" });
    expect((await revertLast(agent)).left).toMatchObject([{ path: "second" }]);
    await revertLast(agent);
    expect([files.read("first"), files.read("second")]).toEqual(["one\n", "mine\n"]);
    files.write({ second: "dos\n" });
    await revertLast(agent);
    expect(files.read("second")).toBe("uno\n");
  });

  test("that took several tries is undone as one, and can then be made again", async () => {
    const { files, agent, task, undo } = await hostWith({ a: "1\n", b: "1\n" });
    await task(command("echo 2 > a; echo 2 > b; echo 2 > c"));
    const state = () => ["a", "b", "c"].map((name) => files.exists(name) && files.read(name).trim()).join();
    files.write({ b: "mine\n", c: "mine\n" });
    await revertLast(agent);
    await revertChanges(agent, filePlan(agent.chat.events, lastEnd(agent), "b"));
    files.write({ c: "2\n" });
    await revertLast(agent);
    expect(state()).toBe("1,mine,false");
    await undo();
    expect(state()).toBe("2,mine,2");
    await revertLast(agent);
    expect(state()).toBe("1,mine,false");
  });

  test("of one file leaves the others, and takes a moved file home", async () => {
    const { files, agent, task } = await hostWith({ a: "1\n", b: "1\n", old: "precious\n" });
    await task(command("echo 2 > a; echo 3 > b; mv old new"));
    for (const path of ["a", "new"]) await revertChanges(agent, filePlan(agent.chat.events, lastEnd(agent), path));
    expect([...["a", "b", "old"].map(files.read), files.exists("new")]).toEqual(["1\n", "3\n", "precious\n", false]);
    expect((await revertLast(agent)).changes.map(({ path }) => path)).toEqual(["b"]);
  });

  test("of one end of a move takes the other, and no file that merely has the same content", async () => {
    const { agent, task } = await hostWith({ "x/one": "same\n", "x/two": "same\n", filled: "" });
    await task(command("mv x y; echo text > filled; touch empty"));
    const pathsWith = (path) => filePlan(agent.chat.events, lastEnd(agent), path).paths;
    expect(["x/one", "y/two", "empty"].map(pathsWith)).toEqual([["x/one", "y/one"], ["y/two", "x/two"], ["empty"]]);
  });

  test("of one file after another is undone one after another", async () => {
    const { files, agent, task, undo } = await hostWith({});
    await task(command("echo 1 > one; echo 2 > two"));
    for (const path of ["one", "two"]) await revertChanges(agent, filePlan(agent.chat.events, lastEnd(agent), path));
    const states = [];
    for (const _ of [1, 2, 3]) states.push(await undo().then(() => fs.readdirSync(files.root).sort().join()));
    expect(states).toEqual(["two", "one,two", "two"]);
  });

  test("that the disk has refused again and again works once it has room", async () => {
    const { files, agent, task } = await hostWith({ a: "1\n" });
    await task(edit("a", "1", "2"));
    const refusing = vi.spyOn(fs, "renameSync").mockImplementation(() => {
      throw new Error("ENOSPC");
    });
    for (const _ of [1, 2, 3]) await revertLast(agent);
    refusing.mockRestore();
    await revertLast(agent);
    expect(files.read("a")).toBe("1\n");
  });

  test("back to a message follows a folder through moves, edits and earlier reverts", async () => {
    const { files, agent, task } = await hostWith({ ".gitignore": "data/\n", "data/a": "1\n" });
    await task(command("mv data sets"));
    await task(edit("sets/a", "1", "2"), command("mv sets last"));
    await revertLast(agent);
    expect((await revertChanges(agent, planBackTo(agent.chat.events, 0))).left).toEqual([]);
    expect([fs.readdirSync(files.root).sort(), files.read("data/a")]).toEqual([[".gitignore", "data"], "1\n"]);
  });

  test("says when git's index still holds the change", async () => {
    const { files, agent, task } = await hostWith({ a: "text\n", b: "staged before\n" });
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    for (const args of [["init"], ["add", "a"], [...identity, "commit", "-m", "Start"], ["add", "b"]])
      execFileSync("git", args, { cwd: files.root, stdio: "ignore" });
    await task(command("git mv a moved; echo more >> b"));
    expect((await revertLast(agent)).staged).toEqual(["a", "moved"]);
  });

  test("takes back what a command's leftover child wrote", async () => {
    const { files, agent, task } = await hostWith({});
    await task(command("(sleep 0.5; touch late) &"), () =>
      waitFor("the child", () => files.exists("late")).then(() => "Done."),
    );
    await revertLast(agent);
    expect(files.exists("late")).toBe(false);
  });

  test("of a task that a reload cut short covers its command, and not what was done after", async () => {
    const before = await hostWith({ kept: "precious\n", later: "old\n" });
    const { files, storage, shared } = before;
    void before.task(command("rm kept; touch started; sleep 30"));
    await waitFor("the command", () => files.exists("started"));
    before.chats.dispose();
    await before.agent.stop();
    files.write({ later: "the user's\n" });
    // As if that had been an hour after the reload.
    const hourOn = Date.now() + 3600_000;
    const { lstatSync } = fs;
    vi.spyOn(fs, "lstatSync").mockImplementation((file, how) => {
      const stat = lstatSync(file, how);
      return String(file).endsWith("/later") ? Object.assign(stat, { ctimeMs: hourOn, mtimeMs: hourOn }) : stat;
    });
    const after = await openHost({ files, storage, shared });
    const [agent] = after.chats.openInterrupted();
    await agent.settled().finally(() => vi.restoreAllMocks());

    const { files: rows, report } = endAt(agent.chat.events, lastEnd(agent));
    expect([rows.map(({ path }) => path), report.leftAlone.others]).toEqual([["kept", "started"], ["later"]]);
    await revertLast(agent);
    expect([files.read("kept"), files.read("later"), files.exists("started")]).toEqual([
      "precious\n",
      "the user's\n",
      false,
    ]);
    expect(after.services.snapshots.journals.chatIds()).toEqual([]);
  });
});

test("a task that version 1 stored is reverted from its snapshots, and loses no moved file", async () => {
  const files = scratch({ "edited.txt": "two\n", "datasets/rows.csv": "the only copy\n", ".gitignore": "data/\n" });
  const storage = scratch().root;
  fs.cpSync(new URL("../../fixtures/stored/task-v1", import.meta.url), storage, { recursive: true });
  // The task ran between the making of those files and of this one.
  await new Promise((resolve) => setTimeout(resolve, 60));
  const chatFile = `${storage}/chats/old/chat.jsonl`;
  fs.writeFileSync(chatFile, fs.readFileSync(chatFile, "utf8").replace(/"at":\d+/g, `"at":${Date.now() - 30}`));
  const { chats, model } = await openHost({ files, storage });
  const agent = chats.open("old");
  files.write({ "made.txt": "new\n" });

  expect((await revertLast(agent)).left).toMatchObject([{ path: "datasets/rows.csv" }]);
  expect([files.read("edited.txt"), files.read("deleted.txt"), files.exists("made.txt")]).toEqual([
    "one\n",
    "precious\n",
    false,
  ]);
  model.queue(edit("edited.txt", "one", "three"));
  expect((await agent.send(message("Go on"))).report).toMatchObject({ edited: ["edited.txt"], sideEffects: [] });
});

describe("the card", () => {
  const report = (unchecked) => ({
    task: "unverified",
    grounds: { is: "notRun" },
    checks: [],
    blocked: [],
    edited: [],
    editedTests: [],
    sideEffects: [],
    unconfined: 1,
    unchecked: { ignored: [], tooLarge: [], ranPrograms: true, ...unchecked },
  });

  test.each([
    [{}, true, 0],
    [{ ignored: ["dist"], ranPrograms: false }, true, 0],
    [{ ignored: ["dist"] }, false, 1],
    [{ tooLarge: ["film.mp4"] }, false, 1],
    [{ unlisted: ["node_modules"], unreadable: ["locked"], incomplete: true }, false, 2],
    [{ incomplete: true, ranPrograms: undefined }, false, 1],
  ])("with %j, knows that there were no side effects: %s", (unchecked, isKnown, warnings) => {
    const verdicts = verdictsOf(report(unchecked), { turns: 1, requests: 1 });
    expect([verdicts.sideEffects === "Side effects: 0", verdicts.warnings.length]).toEqual([isKnown, warnings]);
  });

  test("is told of the rows that it is not sent, also by a late survey", () => {
    const files = Array.from({ length: 350 }, (_, n) => ({ path: `f${n}` }));
    const end = { type: "end", files: [], changes: [], report: report({}), isUnsurveyed: true };
    const [{ event }] = itemsOf([end, { type: "survey", end: 7, files, changes: [] }].map(slim), 7);
    expect([event.files.length, event.moreFiles]).toEqual([300, 50]);
  });
});
