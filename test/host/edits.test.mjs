import assert from "node:assert/strict";
import fs from "node:fs";
import iconv from "iconv-lite";
import { waitFor } from "../../scripts/lib/wait.mjs";
import { test } from "../rig/host.mjs";

const replace = (path, old_string, new_string) => ["edit_file", { path, old_string, new_string }];

test("encodings, line ends and the mode survive, with and without a tab", async ({ files, useTool, show }) => {
  const duplicates = Buffer.from("8790ed40fa4a0a", "hex");
  const kinds = [
    [(text) => Buffer.concat([duplicates, iconv.encode(`// 合計を計算する\n${text}\n`, "shiftjis")]), "追加"],
    [(text) => iconv.encode(`// 合計を計算する\r\n${text}\r\n`, "eucjp"), "追加"],
    [(text) => iconv.encode(`# Привет, мир\n${text}\n`, "windows1251"), "Пока"],
    [(text) => iconv.encode(`\ufeff日本語\r\n${text}`, "utf16be"), "😀"],
    [(text) => Buffer.from(`a\r${text}\rb\r`), "é"],
  ];
  for (const [bytesWith, added] of kinds) {
    const path = files.fresh(bytesWith("OLD"));
    fs.chmodSync(files.path(path), 0o755);
    const { mode } = fs.statSync(files.path(path));
    const first = await useTool(...replace(path, "OLD", "NEXT"));
    await show(path);
    const second = await useTool(...replace(path, "NEXT", added));
    assert.deepEqual(files.bytes(path), bytesWith(added), `${first}\n${second}`);
    assert.equal(fs.statSync(files.path(path)).mode, mode);
  }
});

test("files.encoding decides for ASCII and new files, and adds no BOM", async ({ files, useTool, configure }) => {
  await configure({ "files.encoding": "shiftjis" });
  const path = files.fresh("OLD\n");
  await useTool(...replace(path, "OLD", "表"));
  await useTool("write_file", { path: "new-japanese.txt", content: "表\n" });
  for (const name of [path, "new-japanese.txt"]) assert.equal(files.bytes(name).toString("hex"), "955c0a");

  await configure({ "files.encoding": "utf8bom" });
  const plain = files.fresh("OLD\n");
  await useTool(...replace(plain, "OLD", "NEW"));
  assert.equal(files.read(plain), "NEW\n");
});

test("trimming on save stays out, and one Undo takes the edit back", async ({
  files,
  useTool,
  configure,
  show,
  command,
}) => {
  await configure({ "files.trimTrailingWhitespace": true, "files.insertFinalNewline": true });
  for (const isActive of [true, false]) {
    const path = files.fresh("kept  \nOLD");
    await show(path);
    if (!isActive) await show(files.fresh("other\n"));
    await useTool(...replace(path, "OLD", "NEW"));
    assert.equal(files.read(path), "kept  \nNEW");
    await waitFor("the buffer", async () => (await show(path)) === "kept  \nNEW");
    const undo = async () => (await show(path)) !== "kept  \nNEW" || void (await command("undo"));
    await waitFor("Undo", undo, { interval: 250 });
    assert.match(await show(path), /^kept *\nOLD/);
  }
});

test("new errors come back for files that have no tab", async ({ vscode, files, useTool, show }) => {
  for (const [extension, text, to, error] of [
    ["json", '{ "n": 1 }\n', "", /Value expected/],
    ["ts", "export const n: number = 1;\n", '"one"', /not assignable/],
  ]) {
    // The wait for a server is bounded, so it is started first.
    const broken = files.fresh("{ ]\n", extension);
    await show(broken);
    const hasErrors = () => vscode.languages.getDiagnostics(vscode.Uri.file(files.path(broken))).length;
    await waitFor("the language server", hasErrors, { timeout: 40_000 });
    const path = files.fresh(text, extension);
    const result = await useTool(...replace(path, "1", to));
    assert.match(result, error);
    assert.ok(!result.includes(broken), result);
    assert.ok(!vscode.window.tabGroups.all.some(({ tabs }) => tabs.some(({ label }) => label === path)));
  }
});

test("converting line ends reaches the disk and the open document", async ({ files, useTool, show }) => {
  const path = files.fresh("a\r\nb\r\n");
  await show(path);
  await useTool("write_file", { path, content: "a\nb\n" });
  assert.equal(files.read(path), "a\nb\n");
  await waitFor("the buffer", async () => (await show(path)) === "a\nb\n");
});
