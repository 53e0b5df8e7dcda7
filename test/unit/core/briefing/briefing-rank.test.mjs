import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { CodeIndex, INDEX_LIMITS } from "../../../../src/core/briefing/code-index";
import { sourceOf } from "../../../../src/core/project/pieces";
import { termsIn } from "../../../../src/core/wording/stems";
import { gitPort } from "../../../../src/system/git/repository";
import { diskWorld } from "../../disk-world.mjs";
import { parser } from "../../parser.mjs";
import { git } from "../../scratch.mjs";

const repeat = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("");
const filler = (count) => repeat(count, (n) => `    def step${n}(self):\n        return ${n}\n\n`);
const others = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`src/m${n}.py`, `def step${n}():\n    return ${n}\n`]));
const REFUND = "def pay_refund(parcel):\n    return parcel.price\n";

async function briefed(files, task, { settings, ...options } = {}) {
  const w = diskWorld({ files, settings: { verifyCommand: "off", ...settings }, ...options });
  await w.run(task);
  return w;
}

test.each([
  ["parseHTTPHeaders", "http header"],
  ["retry_count", "retries counting"],
  ["wrap", "wrapped"],
  ["скидка", "скидку"],
  ["会員割引率を返す", "割引"],
])("%s is found by %s", (code, words) => {
  expect(termsIn(code)).toEqual(expect.arrayContaining(termsIn(words)));
});

describe("ranking", { timeout: 20_000 }, () => {
  test("shows the method whose split name matches, inside its class", async () => {
    const shop = `class Shop:\n${filler(50)}    def roundShippingCost(self):\n        return 1\n\n${filler(50)}`;
    const w = await briefed({ "shop.py": shop }, "Why are shipping costs rounded?");
    expect(w.sent()).toContain("```py\nclass Shop:\n\n    def roundShippingCost(self):\n        return 1\n```");
  });

  test("finds a Japanese word inside a longer one", async () => {
    const files = { "a.py": "# 会員割引率を返す\ndef rate():\n    return 1\n", ...others(30) };
    expect((await briefed(files, "割引はどこで計算していますか？")).attached()).toEqual(["a.py"]);
  });

  const PROJECT = {
    "src/pay.py": REFUND,
    "CHANGELOG.md": "Refunds for parcels.\n",
    "docs/pay.md": "Refunds for parcels.\n",
    "tests/test_pay.py": "def test_refund_parcel():\n    pass\n",
    "dist/pay.py": REFUND,
  };
  test.each([
    ["Round refunds for parcels.", []],
    ["Add a test of refunds for parcels.", ["tests/test_pay.py"]],
    ["Update the documentation of refunds for parcels.", ["docs/pay.md"]],
    ["Add refunds for parcels to the changelog.", ["CHANGELOG.md"]],
  ])("%s brings, beside the code, %j", async (task, wanted) => {
    expect((await briefed(PROJECT, task)).attached().toSorted()).toEqual([...wanted, "src/pay.py"].toSorted());
  });

  test("turns to documents when no code holds the task's words", async () => {
    const w = await briefed({ "notes/trip.md": "The ferry leaves at six.\n", "a.py": REFUND }, "When is the ferry?");
    expect(w.attached()).toEqual(["notes/trip.md"]);
  });

  test("brings nothing for a task that only makes a new file", async () => {
    expect((await briefed({ "pay.py": REFUND }, "Create poem.txt about a parcel.")).attached()).toEqual([]);
  });

  test("reads a language without a grammar by its paragraphs", async () => {
    const w = await briefed({ "Pay.swift": "func payRefund() {}\n", ...others(3) }, "Where are refunds paid?");
    expect(w.attached()).toEqual(["Pay.swift"]);
  });

  test("puts an uncommitted change first, but not for a task that points nowhere", async () => {
    const w = diskWorld({ files: { "a.py": REFUND, "b.py": "def check_refund(parcel):\n    return 1\n" } });
    w.ports.git = gitPort(w.ports.workspace, (text) => text);
    for (const args of [["init"], ["add", "."], ["commit", "-m", "Start"]]) git(w.disk.root, ...args);
    w.disk.write({ "b.py": "def check_refund(parcel):\n    return 2\n" });
    await w.run("Do the work.");
    expect(w.attached()).toEqual([]);
    await w.run("Why is the price of a parcel's refund so low?");
    expect(w.attached()).toEqual(["b.py", "a.py"]);
  });
});

describe("the index", { timeout: 30_000 }, () => {
  test("follows edited, new and deleted files", async () => {
    const w = await briefed({ "a.py": REFUND, "b.py": "x = 1\n", "c.py": REFUND }, "Where are refunds paid?");
    w.disk.write({ "a.py": "y = 1\n", "b.py": `\n\n${REFUND}`, "d.py": REFUND });
    fs.rmSync(w.disk.path("c.py"));
    await w.run("Where are refunds paid?");
    expect(w.attached()).toEqual(["b.py", "d.py"]);
    expect(w.codeIndex.paths.toSorted()).toEqual(["a.py", "b.py", "d.py"]);
  });

  test("gives nothing from a file that is protected, even if it was indexed before", async () => {
    const w = await briefed({ "a.py": REFUND, "b.py": REFUND }, "Where are refunds paid?", {
      settings: { protectedPaths: ["a.py"] },
    });
    expect(w.codeIndex.paths).toEqual(["b.py"]);
    w.events.length = 0;
    w.settings.protectedPaths = ["b.py"];
    await w.run("Where are refunds paid?");
    expect(w.attached()).toEqual(["a.py"]);
  });

  test("past its limit, holds only the files that a search chose", async () => {
    const w = diskWorld({ files: { ...others(30), "src/pay.py": REFUND } });
    const { workspace } = w.ports;
    const stampOf = workspace.stampOf.bind(workspace);
    workspace.stampOf = (path) => ({ ...stampOf(path), size: INDEX_LIMITS.bytes / 20 });
    await w.run("Where are refunds paid?");
    expect([w.attached(), w.codeIndex.paths]).toEqual([["src/pay.py"], ["src/pay.py"]]);
  });

  test("makes room by dropping its oldest file", async () => {
    const index = new CodeIndex(async () => {});
    for (const path of ["a.py", "b.py", "c.py"])
      index.put(path, { size: INDEX_LIMITS.bytes / 2, version: "1" }, await sourceOf(parser, path, REFUND));
    expect(index.definitionsNamed("pay_refund").map(({ path }) => path)).toEqual(["b.py", "c.py"]);
    expect(index.search(new Map([["refund", 1]]))).toHaveLength(2);
  });

  test("lets a later background job take over", async () => {
    const index = new CodeIndex(async () => {});
    const added = [];
    const add = async (path) => added.push(path);
    await Promise.all([index.fillInBackground(["a", "b"], add), index.fillInBackground(["c", "d"], add)]);
    expect(added).toEqual(["c", "d"]);
  });
});
