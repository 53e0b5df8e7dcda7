import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { cellsOf } from "../../../../src/core/text/notebook";
import { replaceInCells } from "../../../../src/core/text/notebook-edit";
import { call as wireCall } from "../../../rig/scripted-model.mjs";
import { openHost, revertLast } from "../../agent-rig.mjs";
import { diskWorld } from "../../disk-world.mjs";
import { scratch } from "../../scratch.mjs";
import { call, world } from "../../world.mjs";

const edit = (path, old_string, new_string) => ({ path, old_string, new_string });

async function resultOf(files, name, args, options) {
  const w = diskWorld({ files, script: [call(name, args)], ...options });
  await w.run();
  return w.results()[0];
}

describe("read_file", () => {
  test("a missing file among several costs only its own part", async () => {
    const text = await resultOf({ a: "A\n", b: "B\n" }, "read_file", { paths: ["a", "gone", "b"] });
    expect(text).toMatch(/^a\n +1: A\n\ngone does not exist.*\n\nb\n +1: B$/);
  });

  test("a protected file among several asks, and shows nothing when refused", async () => {
    const w = world({
      files: { a: "A", ".env": "SECRET" },
      settings: { protectedPaths: [".env"] },
      script: [call("read_file", { paths: ["a", ".env"] })],
    });
    await w.run();
    expect(w.questions[0].cautions).toEqual([{ is: "protectedPath", path: ".env" }]);
    expect(w.results()[0]).toMatch(/^PERMISSION_DENIED/);
  });

  test("an ordinary file of 800 lines comes whole, and a long one leaves room for its neighbour", async () => {
    const long = "    const total = items.reduce((sum, item) => sum + item, 0);\n".repeat(800);
    expect(await resultOf({ long }, "read_file", { path: "long" })).toMatch(/800: .*0\);$/);
    expect((await resultOf({ huge: "word ".repeat(200_000) }, "read_file", { path: "huge" })).length).toBeLessThan(
      41_000,
    );
    const small = { settings: { contextWindow: 8000 } };
    expect(await resultOf({ long, b: "B\n" }, "read_file", { paths: ["long", "b"] }, small)).toMatch(
      /offset=\d+[\s\S]*1: B$/,
    );
  });
});

describe("edit_file with edits", () => {
  const edits = [edit("a", "one", "1"), edit("b", "two", "2"), edit("a", "1", "I")];
  const start = (options) =>
    world({ files: { a: "one\n", b: "two\n" }, script: [call("edit_file", { edits })], ...options });

  test("each edit sees those before it, and all files are reported", async () => {
    const w = start();
    expect((await w.run()).report.edited).toEqual(["a", "b"]);
    expect(w.files).toEqual({ a: "I\n", b: "2\n" });
  });

  const own = edit("a", "x", "y");
  test.each([
    [{ edits: [{ ...own, replace_all: "true" }, edit("b", "x", "x!")] }],
    [{ ...own, replace_all: true, edits: [edit("", "", "")] }],
    [{ ...own, replace_all: true, edits: [{ ...own, replace_all: true }] }],
    [{ ...edit("", "", ""), edits: [{ ...own, replace_all: true }, edit("b", "x", "x!")] }],
    [{ replace_all: true, edits: [own, edit("b", "x", "x!")] }],
  ])("%j is taken as it is meant", async (args) => {
    const w = world({ files: { a: "x x", b: "x" }, script: [call("edit_file", args)] });
    await w.run();
    expect(w.files.a).toBe("y y");
  });

  test("a miss names its edit, and nothing is written", async () => {
    const w = start({ files: { a: "one\n", b: "other\n" } });
    await w.run();
    expect(w.results()[0]).toMatch(/^ERROR: Edit 2 of 3 failed, so none was made/);
    expect(w.files.a).toBe("one\n");
  });

  test("when a later file cannot be written, the earlier is put back", async () => {
    const w = diskWorld({ files: { a: "one\n", b: "two\n" }, script: [call("edit_file", { edits })] });
    fs.chmodSync(w.disk.path("b"), 0o444);
    const { report } = await w.run();
    expect(w.results()[0]).toMatch(/read-only.*\nNone of the edits was made/);
    expect([w.disk.read("a"), report.edited, report.sideEffects]).toEqual(["one\n", [], []]);
  });

  test("its files are one review, in which the user may keep some", async () => {
    const review = (file) =>
      file.openIds.forEach((id) => void (file.proposal.path === "a" ? file.accept(id) : file.reject(id)));
    const w = start({ settings: { editApproval: "inline", permissions: {} }, review });
    await w.run();
    expect([w.reviews, w.files]).toEqual([[["a", "b"]], { a: "I\n", b: "two\n" }]);
    expect(w.results()[0]).toMatch(/Changed a[\s\S]*b: the user rejected/);
  });
});

describe("search_files", () => {
  const files = { "a.py": "import os\n\ndef price(net):\n    tax = 2\n    return net + tax\n", "b.txt": "Tax\ntax\n" };
  test.each([
    [{ pattern: "TAX", ignore_case: true, files_only: true }, /^a\.py \(2\)\nb\.txt \(2\)$/],
    [
      { pattern: "tax =", context: 1 },
      /^a\.py-3- def price\(net\):\na\.py:4: {5}tax = 2\na\.py-5- {5}return net \+ tax$/,
    ],
    [{ pattern: "tax =" }, /^a\.py:4:.*\n\na\.py \(price, lines 3-5\)\n +3: def price[\s\S]*5: +return/],
    [{ pattern: "price|cost", context: 0 }, /^a\.py:3:.*\n\[.*read as a regex/],
    [{ pattern: "net.tax" }, /^No matches\. Ignored, protected and binary files are not searched\.$/],
  ])("%j", async (args, expected) => expect(await resultOf(files, "search_files", args)).toMatch(expected));

  test("it names a file that is too large, unless that is ignored", async () => {
    const w = diskWorld({
      files: { ".gitignore": "b.csv", "a.csv": "", "b.csv": "" },
      script: [call("search_files", { pattern: "x1" })],
    });
    for (const name of ["a.csv", "b.csv"]) fs.truncateSync(w.disk.path(name), 17 * 1024 * 1024);
    await w.run();
    expect(w.results()[0]).toMatch(/over 16 MB: a\.csv\.$/);
  });
});

test.each([
  ["timeout", /^The language server timed out/],
  [[], /^No language server answered/],
])("navigate tells %j apart, and falls back to the text", async (answer, cause) => {
  const files = { "a.rb": "price(1)\npriceless\n", "b.rb": "def price(n)\nend\n" };
  const text = await resultOf(
    files,
    "navigate",
    { find: "definition", symbol: "price" },
    { navigator: { find: async () => answer } },
  );
  expect(text).toMatch(cause);
  expect(text.split("\n").slice(1)).toEqual(["b.rb:1: def price(n)", "a.rb:1: price(1)"]);
});

describe("move_file and delete_file", () => {
  test("any bytes and modes move, and come back with a revert", async () => {
    const bytes = Buffer.from([0, 255, 1]);
    const h = await openHost({ files: scratch({ "old/deep/tool": bytes, "old/a.txt": "A\r\n", "logo.png": bytes }) });
    fs.chmodSync(h.files.path("old/deep/tool"), 0o755);
    const { report } = await h.run(
      wireCall("move_file", { path: "old", to: "new/place" }),
      wireCall("delete_file", { path: "logo.png" }),
    );
    const modeOf = (name) => fs.statSync(h.files.path(name)).mode & 0o777;
    expect([fs.readdirSync(h.files.root), report.sideEffects]).toEqual([["new"], []]);
    expect([h.files.bytes("new/place/deep/tool"), modeOf("new/place/deep/tool")]).toEqual([bytes, 0o755]);
    await revertLast(h.agent);
    expect(fs.readdirSync(h.files.root).sort()).toEqual(["logo.png", "old"]);
    expect([h.files.read("old/a.txt"), h.files.bytes("logo.png"), modeOf("old/deep/tool")]).toEqual([
      "A\r\n",
      bytes,
      0o755,
    ]);
  });

  test.each([
    ["move_file", { path: "a", to: "d/b" }, /^ERROR: d\/b exists already/],
    ["move_file", { path: "d", to: "d/e" }, /^ERROR: .*into itself/],
    ["move_file", { path: "a", to: "../a" }, /^ERROR: Path escapes workspace/],
    ["move_file", { path: "a", to: "a.ipynb" }, /^ERROR: .*would not be a notebook/],
    ["move_file", { path: "d", to: "e" }, /^PERMISSION_DENIED: .*protected path/],
    ["delete_file", { path: "d" }, /^ERROR: d is a folder/],
  ])("%s %j is refused", async (name, args, expected) => {
    const files = { a: "A", "d/b": "B", "d/.env": "S" };
    expect(await resultOf(files, name, args, { settings: { protectedPaths: [".env"] } })).toMatch(expected);
  });

  test("a folder that cannot be moved whole stays as it is", async () => {
    const h = await openHost({ files: scratch({ "one/a": "A", "two/a": "A", "two/big": "" }) });
    fs.mkdirSync(h.files.path("one/uploads"));
    fs.truncateSync(h.files.path("two/big"), 17 * 1024 * 1024);
    expect(await h.use("move_file", { path: "one", to: "new" })).toMatch(/holds an empty folder/);
    expect(await h.use("move_file", { path: "two", to: "new" })).toMatch(/16 MB.*\nNothing was changed/);
    expect(fs.readdirSync(h.files.root)).toEqual(["one", "two"]);
  });

  test.each(["move_file", "delete_file", "rename_symbol"])("%s has edit_file's level", async (name) => {
    const text = await resultOf(
      { a: "A" },
      name,
      { path: "a", to: "b" },
      { settings: { permissions: { edit_file: "deny" } } },
    );
    expect(text).toMatch(/^PERMISSION_DENIED: .*denies edit_file/);
  });
});

describe("notebooks", () => {
  const cell = (source, outputs = []) => ({ cell_type: "code", metadata: {}, outputs, source });
  const notebook = (cells, indent = 1) => `${JSON.stringify({ cells, metadata: {}, nbformat: 4 }, null, indent)}\n`;
  const plot = { output_type: "display_data", data: { "image/png": "QUJD".repeat(500) } };
  const files = { "n.ipynb": notebook([cell(["a = 1\n", 'print("a")'], [{ text: ["a\n"] }, plot]), cell("b = 2")]) };

  test("a read shows cells and text outputs", async () => {
    const lines = (await resultOf(files, "read_file", { path: "n.ipynb" })).replace(/^ *\d+: /gm, "").split("\n");
    expect(lines).toEqual([
      "# %% cell 1 (code)",
      "a = 1",
      'print("a")',
      "#> a",
      "#> [image/png, not shown]",
      "# %% cell 2 (code)",
      "b = 2",
    ]);
  });

  test("a patch applies to the lines that a read shows", async () => {
    const body = '@@\n # %% cell 1 (code)\n-a = 1\n+a = "2"\n print("a")\n #> a\n@@\n b = 2\n+c = 3';
    const w = world({
      files: { ...files },
      script: [call("apply_patch", { patch: `*** Begin Patch\n*** Update File: n.ipynb\n${body}\n*** End Patch` })],
    });
    await w.run();
    expect(cellsOf(w.files["n.ipynb"]).map(({ source }) => source)).toEqual(['a = "2"\nprint("a")', "b = 2\nc = 3"]);
  });

  test("a cell keeps its CRLF, and escaped text is found", async () => {
    const { text } = replaceInCells(notebook([cell(["a\r\n", "b\r\n", "c"])]), "a\nb", "x\ny", false);
    expect(cellsOf(text)[0].source).toBe("x\r\ny\r\nc");
    const escaped = { "n.ipynb": notebook([cell("# X")]).replace("X", "\\u5408\\u8a08") };
    expect(await resultOf(escaped, "search_files", { pattern: "合計" })).toBe("n.ipynb:2: # 合計");
  });

  test("a search sees the lines that a read shows", async () => {
    expect(await resultOf(files, "search_files", { pattern: 'print("a")' })).toBe('n.ipynb:3: print("a")');
    expect(await resultOf(files, "search_files", { pattern: "a = 1", context: 20 })).not.toContain("QUJD");
  });

  test.each([
    ["write_file", { path: "n.ipynb", content: "a = 2\n" }],
    ["write_file", { path: "new.ipynb", content: '{"cells": [{}]}' }],
    ["write_file", { path: "new.ipynb", content: '{"cells": [{"cell_type": "code", "source": "a"}]}' }],
    ["edit_file", edit("n.ipynb", '"nbformat": 4', '"format": 4')],
    ["edit_file", edit("n.ipynb", "b = 2", "b = 2\n# %% cell 3 (markdown)\nText")],
    ["edit_file", edit("n.ipynb", '"nbformat": 4', '"nbformat": ')],
    ["edit_file", edit("n.ipynb", 'print("a")\nb = 2', "")],
    [
      "apply_patch",
      { patch: '*** Begin Patch\n*** Update File: n.ipynb\n@@\n- "nbformat": 4\n+ nbformat\n*** End Patch' },
    ],
  ])("%s cannot break one: %j", async (name, args) => {
    const w = world({ files: { ...files }, script: [call(name, args)] });
    await w.run();
    expect([w.results()[0].slice(0, 6), w.files]).toEqual(["ERROR:", files]);
  });

  test.each([
    [{}, {}, "Create"],
    [{ nbformat_minor: undefined }, {}, "nbformat_minor"],
    [{}, { execution_count: undefined }, "execution_count"],
    [{ nbformat_minor: 5 }, {}, "cells.0.id"],
    [{}, { outputs: [{ output_type: "stream", text: "a" }] }, "outputs.0.name"],
  ])("a new one with %j and %j: %s", async (top, own, expected) => {
    const cells = [{ ...cell("a = 1"), execution_count: null, ...own }];
    const content = JSON.stringify({ nbformat: 4, nbformat_minor: 4, metadata: {}, cells, ...top });
    expect(await resultOf({}, "write_file", { path: "new.ipynb", content })).toContain(expected);
  });

  test("for any text, an edit changes that source alone, and the reverse edit restores every byte", () => {
    const text = fc
      .array(fc.constantFrom("x", " ", "\n", '"', "\\", "日", "😀", "\t", "$&"))
      .map((parts) => `<${parts.join("")}>`);
    const property = fc.property(text, fc.constantFrom(0, 1, 2), fc.boolean(), (added, indent, isList) => {
      const before = notebook([cell(["first"], [plot]), cell(isList ? ["p\n", "MARK\n", "q"] : "p\nMARK\nq")], indent);
      const after = replaceInCells(before, "MARK", added, false).text;
      expect(cellsOf(after).map(({ source }) => source)).toEqual(["first", `p\n${added}\nq`]);
      expect(replaceInCells(after, added, "MARK", false).text).toBe(before);
    });
    fc.assert(property, { seed: 15 });
  });
});
