import { rgPath } from "@vscode/ripgrep";
import { describe, expect, test } from "vitest";
import { OutsideWorkspace } from "../../../src/core/paths/outside";
import { editorRipgrepFolders, findRipgrep } from "../../../src/system/files/ripgrep";
import { walk } from "../../../src/system/files/tree";
import { DiskWorkspace } from "../../../src/system/files/workspace";
import { SEARCH_CASES, SEARCHED_FILES } from "../../fixtures/searches.mjs";
import { scratch } from "../scratch.mjs";

describe("paths", () => {
  const layout = () =>
    scratch(
      { "app/src/a.js": "", "app-old/a.js": "", "lib/b.js": "", "other/app/c.js": "", "out/secret": "" },
      {
        "app/alias": "src",
        "app/door": "../out",
        "app/leak": "../out/secret",
        "app/later": "src/new.js",
        "app/trap": "../out/new",
        "app/chain": "trap",
        "app/loop": "loop",
        "app/sibling": "../lib",
        linked: "app",
      },
    );

  test.each([
    ["app", "./src/../src/a.js", "src/a.js"],
    ["app", "src/..", "."],
    ["app", "new/deep/file", "new/deep/file"],
    ["app", "..hidden", "..hidden"],
    ["app", "alias/a.js", "src/a.js", "alias/a.js"],
    ["app", "later", "src/new.js", "later"],
    ["linked", "src/a.js", "src/a.js"],
    ["app lib", "lib/b.js", "lib/b.js"],
    ["app lib", "src/a.js", "app/src/a.js"],
    ["app lib", "app/sibling/b.js", "lib/b.js", "app/sibling/b.js"],
    ["app other/app", "app-2/c.js", "app-2/c.js"],
    ["app app/src", "app/src/a.js", "src/a.js"],
  ])("in %s, %s is %s", (roots, given, path, named = path) => {
    const folders = layout().open(...roots.split(" "));
    expect(folders.resolve(given)).toEqual({ path, named });
  });

  test.each(["..", "../app-old/a.js", "door/secret", "door/new/file", "leak", "trap", "chain", "sibling", "~/x"])(
    "%s is outside the workspace",
    (given) => expect(() => layout().open("app").resolve(given)).toThrow(OutsideWorkspace),
  );

  test("an absolute path counts by where it leads", () => {
    const files = layout();
    expect(files.open("linked").resolve(files.path("app/src/a.js")).path).toBe("src/a.js");
    expect(() => files.open("app", "lib").resolve(files.root)).toThrow(OutsideWorkspace);
  });

  test.each(["loop", "a\0b"])("%j is an error", (given) => {
    expect(() => layout().open("app").resolve(given)).toThrow();
  });
});

describe("the tree", () => {
  const contents = {
    "app/.gitignore": "*.log\r\nbuild/\n/top\n",
    "app/.git/info/exclude": "mine",
    "app/.ci/run": "",
    "app/a.log": "",
    "app/mine": "",
    "app/top": "",
    "app/build/out.log": "",
    "app/src/.gitignore": "!keep.log",
    "app/src/keep.log": "",
    "app/src/drop.log": "",
    "app/src/top": "",
    "lib/b.log": "",
  };
  const inSrc = "src/.gitignore src/keep.log src/top";

  test.each([
    ["one level", "app", ".", 1, ".ci .gitignore door src"],
    ["nested rules, and no link followed", "app", ".", 9, `.ci .ci/run .gitignore door src ${inSrc}`],
    ["rules from above", "app", "src", 9, inSrc],
    ["an ignored folder that is named", "app", "build", 9, "build/out.log"],
    ["each root by its own rules", "app lib", ".", 1, "app app/.ci app/.gitignore app/door app/src lib lib/b.log"],
    ["one root of several", "app lib", "lib", 1, "lib/b.log"],
    ["what is ignored, on request", "app", "src", 1, "src/.gitignore src/drop.log src/keep.log src/top", true],
  ])("%s", async (_, roots, start, depth, expected, withIgnored) => {
    const folders = scratch(contents, { "app/door": "../lib" }).open(...roots.split(" "));
    const { items, complete } = await walk(folders, folders.resolve(start), depth, { withIgnored });
    expect(items.map(({ path }) => path).sort()).toEqual(expected.split(" "));
    expect(complete).toBe(true);
  });
});

describe.each([
  ["ripgrep", rgPath],
  ["no ripgrep", undefined],
])("search with %s", (_, program) => {
  function find(contents, { pattern, regex = false, path = ".", accepts = () => true }) {
    const folders = scratch(contents).open(".");
    const query = { pattern, regex, place: folders.resolve(path), accepts };
    return new DiskWorkspace(folders, program).search(query, new AbortController().signal);
  }

  test.each(SEARCH_CASES)("%s", async (_, query, expected) => {
    const { items, complete } = await find(SEARCHED_FILES, query);
    expect(items.map(({ path, line }) => `${path}:${line}`).sort()).toEqual(expected);
    expect(complete).toBe(true);
  });

  test("leaves out files that are not accepted", async () => {
    const { items } = await find({ a: "x", b: "x" }, { pattern: "x", accepts: (path) => path === "b" });
    expect(items).toEqual([{ path: "b", line: 1, text: "x" }]);
  });

  test("shows the part of a long line that matches", async () => {
    const { items } = await find({ a: `${"x".repeat(9000)}needle${"x".repeat(9000)}` }, { pattern: "needle" });
    expect(items[0].text).toMatch(/^…x{1,200}needlex{1,200}…$/);
  });

  test("says when it stopped early", async () => {
    expect((await find({ a: "x\n".repeat(6000) }, { pattern: "x" })).complete).toBe(false);
  });

  test("a bad regex ends in an error", async () => {
    await expect(find({ a: "x" }, { pattern: "(", regex: true })).rejects.toThrow(/not valid/);
  });
});

test.each([
  "node_modules/@vscode/ripgrep/bin",
  `node_modules.asar.unpacked/@vscode/ripgrep-universal/bin/${process.platform}-${process.arch}`,
])("VS Code's ripgrep is found in %s", (folder) => {
  const program = `${folder}/${process.platform === "win32" ? "rg.exe" : "rg"}`;
  const files = scratch({ [program]: "" });
  expect(findRipgrep(editorRipgrepFolders(files.root))).toBe(files.path(program));
});
