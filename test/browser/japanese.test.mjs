// An editor whose display language is Japanese. It needs a window of its own.
import { expect, onTestFinished, test } from "vitest";
import { answerDialog, findSidebar } from "../../scripts/lib/editor/workbench.mjs";
import { openEditor } from "../../scripts/lib/editor.mjs";
import { scratchFolder } from "../../scripts/lib/scratch.mjs";
import { chatIn } from "../rig/browser.mjs";
import { filesIn } from "../rig/files.mjs";
import { call, startScriptedModel } from "../rig/scripted-model.mjs";
import { TEST_ENV } from "../rig/stage.mjs";

function newFolder() {
  const { folder, remove } = scratchFolder("japanese");
  onTestFinished(remove);
  return folder;
}

/** VS Code takes a display language only from a language pack. This one leaves the editor's own words in English. */
function registerEmptyLanguagePack(userData) {
  const files = filesIn(userData);
  const extensions = [{ extensionIdentifier: { id: "test.japanese" }, version: "1.0.0" }];
  const pack = { hash: "empty", extensions, translations: { vscode: files.path("ja.json") } };
  files.write({ "ja.json": JSON.stringify({ contents: {} }), "languagepacks.json": JSON.stringify({ ja: pack }) });
}

test("a task is given, reviewed, approved and reverted in Japanese", { timeout: 120_000 }, async () => {
  const files = filesIn(newFolder());
  files.write({ "挨拶.txt": "こんばんは\n" });
  const model = await startScriptedModel();
  onTestFinished(model.close);
  const editor = await openEditor({
    folder: files.path("."),
    env: TEST_ENV,
    args: ["--locale=ja"],
    settings: { "myagent.baseUrl": model.url, "myagent.model": "scripted" },
  });
  onTestFinished(editor.close);
  registerEmptyLanguagePack(editor.userData);
  await editor.reload();
  expect(await editor.inHost((vscode) => vscode.env.language)).toBe("ja");

  model.queue(
    call("edit_file", { path: "挨拶.txt", old_string: "こんばんは", new_string: "おはよう" }),
    call("run_command", { command: `node -e "console.log('確認済み')"` }),
    "挨拶を直しました。",
  );
  const chat = chatIn(await findSidebar(editor));
  await chat.send("挨拶.txt を朝の挨拶に変更してください。");
  await chat.button("すべて承諾").click();
  expect(await answerDialog(editor.page, "許可")).toContain("このコマンドを実行しますか?");
  await chat.ended();
  expect([files.read("挨拶.txt"), model.requests.at(-1).results.at(-1)]).toEqual([
    "おはよう\n",
    expect.stringContaining("確認済み"),
  ]);
  await editor.page.locator(".statusbar").getByText("今月のリクエスト: 3").waitFor();
  // Only names stay in English.
  const words = (await chat.frame.locator("body").innerText()).match(/[A-Za-z]{2,}/g);
  expect(new Set(words)).toEqual(new Set(["txt", "node", "console", "log", "scripted"]));

  await chat.button("このタスクを元に戻す").click();
  await answerDialog(editor.page, "元に戻す");
  await expect.poll(() => files.read("挨拶.txt")).toBe("こんばんは\n");
});
