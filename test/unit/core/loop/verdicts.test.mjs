import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { GrantFile } from "../../../../src/system/store/grant-file";
import { Ledger } from "../../../../src/system/store/ledger";
import { scratch } from "../../scratch.mjs";
import { call, world } from "../../world.mjs";

const write = (path, content = "new\n") => call("write_file", { path, content });
const stored = (name) => fs.readFileSync(new URL(`../../../fixtures/stored/${name}`, import.meta.url), "utf8");

describe("verify", () => {
  test.each([
    [0, "passing", 2],
    [3, "passing", 5],
    [9, "failed", 5],
  ])("a check that passed at first, after %i failures ends %s after %i runs", async (failures, verdict, runs) => {
    const w = world({
      settings: { verifyCommand: "check" },
      script: [..."abcdef"].flatMap((path) => [write(path), "Done."]),
      print: () => "WANTED",
    });
    w.exitCode = () => Number(w.commands.length > 1 && w.commands.length <= failures + 1);
    const { report, status } = await w.run();
    expect([status, report.task, w.commands.length]).toEqual(["done", verdict, runs]);
    expect(JSON.stringify(w.requests.at(-1)).includes("WANTED")).toBe(failures > 0);
  });

  test("a failure stands when the turns run out", async () => {
    const end = await world({
      settings: { verifyCommand: "check", maxTurns: 2 },
      script: [write("a")],
      exitCode: () => 1,
    }).run();
    expect([end.status, end.report.task]).toEqual(["max_turns", "failed"]);
  });

  test.each([
    ["no command", { verifyCommand: "" }, [write("a")]],
    ["no change", {}, []],
    ["a denied command", { deniedCommands: ["check"] }, [write("a")]],
    ["a declined command", { permissions: { write_file: "auto" } }, [write("a")]],
  ])("with %s nothing runs", async (_, settings, script) => {
    const w = world({ settings: { verifyCommand: "check", ...settings }, script });
    expect([(await w.run()).report.task, w.commands]).toEqual(["unverified", []]);
  });
});

test("the report keeps task, safety and integrity apart", async () => {
  const w = world({
    files: { gone: "x" },
    settings: { verifyCommand: "check", deniedCommands: ["touch"] },
    script: [write("a.test.js"), ...["touch x", "build"].map((command) => call("run_command", { command }))],
    print(command) {
      if (command !== "build") return "";
      Object.assign(w.files, { made: "x", "tests/a.pyc": "x" });
      delete w.files.gone;
      return "";
    },
  });
  expect((await w.run()).report).toMatchObject({
    task: "passing",
    editedTests: ["a.test.js"],
    blocked: [expect.stringMatching(/touch x.*deniedCommands/)],
    unconfined: 4,
    edited: ["a.test.js"],
    sideEffects: ["gone", "made", "tests/a.pyc"],
  });
});

test("a task warns once at 80% and stops at the limit", async () => {
  const w = world({ settings: { monthlyRequestLimit: 5 }, script: [..."abcdef"].map((path) => write(path)) });
  expect(await w.run()).toMatchObject({ status: "over_budget", requests: 5 });
  expect(w.ofType("notice").map(({ text }) => text)).toEqual([expect.stringMatching(/^4 of .* 5 /)]);
});

describe("the ledger", () => {
  const A = "https://a.example/v1";
  const june = () => new Date(2025, 5, 30);

  test("two windows share one limit, and each endpoint has its own", () => {
    const { root } = scratch();
    const [one, two] = [new Ledger(root, june), new Ledger(root, june)];
    expect([one, two, one, two].map((each) => each.budget(A, 3).take())).toEqual([1, 2, 3, undefined]);
    expect([two.budget("other", 3).take(), one.budget(A, 0).take()]).toEqual([1, 4]);
  });

  test("of two windows that both see room, one gets the last request", () => {
    const { root } = scratch();
    const [one, two] = [new Ledger(root, june), new Ledger(root, june)];
    one.totals = () => ({ requests: two.budget(A, 1).take() - 1 });
    expect([one.budget(A, 1).take(), two.totals(A).requests]).toEqual([undefined, 1]);
  });

  test("it reads version 1, and carries on after a torn line", () => {
    const ledger = new Ledger(
      scratch({ "2025-06.jsonl": `${stored("ledger-v1.jsonl")}\n{"version":1,"ba` }).root,
      june,
    );
    ledger.budget(A, 0).take();
    ledger.budget(A, 0).record({ prompt: 1, completion: 2 });
    expect(ledger.totals(A)).toEqual({ requests: 2, prompt: 121, completion: 32, cached: 0, cost: 0 });
  });

  test("a new month, or a deleted folder, starts from nothing", () => {
    let date = june();
    const folder = scratch().path("ledger");
    const ledger = new Ledger(folder, () => date);
    ledger.budget(A, 1).take();
    date = new Date(2025, 6, 1);
    expect(ledger.budget(A, 1).take()).toBe(1);
    fs.rmSync(folder, { recursive: true });
    expect(() => ledger.budget(A, 0).take()).not.toThrow();
  });
});

test("grants: version 1 is read, windows share it, and a broken file is named", () => {
  const disk = scratch({ "grants.json": stored("grants-v1.json") });
  const [one, two] = [1, 2].map(() => new GrantFile(disk.path("grants.json")));
  one.forChat("chat-2").add("commands", ["ls", "npm test"]);
  expect(two.forChat("chat-1").read()).toEqual({
    commands: ["npm test", "ls"],
    tools: ["edit_file"],
    checks: [],
    skipped: ["run_command"],
  });
  expect(two.forChat("chat-2").read().skipped).toEqual([]);
  disk.write({ "grants.json": "{" });
  expect(() => one.read()).toThrow(/Reset Permissions/);
  one.reset();
  expect(two.read().commands).toEqual([]);
});
