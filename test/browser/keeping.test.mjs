// Nothing that the user has is lost, in a real window.
import iconv from "iconv-lite";
import { expect } from "vitest";
import { waitFor } from "../../scripts/lib/wait.mjs";
import { chatIn, test } from "../rig/browser.mjs";
import { call, hold } from "../rig/scripted-model.mjs";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const command = (text) => call("run_command", { command: text });

test("the card says what it leaves out, and reverts one file", async ({
  chat,
  model,
  files,
  runTask,
  answerDialog,
}) => {
  files.write({ ".gitignore": "dist/\n", "dist/out": "old" });
  model.queue(command("for n in 0 1 2 3 4 5 6 7 8 9; do echo $n > f$n; done; rm dist/out"));
  await runTask();
  await chat.shows("Changed, but ignored, so Revert cannot restore: dist");
  await chat.button("… and 2 more").click();
  await chat.button("Revert f9").click();
  expect((await answerDialog("Revert")).match(/f9/g)).toHaveLength(1);
  await chat.shows("reverted");
  await chat.shows("Unverified, before the revert");
  expect([files.exists("f8"), files.exists("f9")]).toEqual([true, false]);
  await chat.button("Revert this task").click();
  await answerDialog("Revert");
  await chat.shows("Files restored and checked: 9.");
});

test("what the user saves, adds and renames while a command runs is theirs", async ({
  model,
  files,
  editor,
  show,
  runTask,
  answerDialog,
}) => {
  const typed = files.fresh("one\n");
  files.write({ "old.txt": "moved\n" });
  model.queue(command("touch started; until [ -e added.txt ]; do sleep 0.1; done"));
  const running = runTask();
  await waitFor("the command", () => files.exists("started"));
  await show(typed);
  await editor.command("type", { text: "mine " });
  await editor.command("workbench.action.files.save");
  await editor.inHost(async (vscode, root) => {
    const [from, to, added] = ["old.txt", "new.txt", "added.txt"].map((name) => vscode.Uri.file(`${root}/${name}`));
    const edit = new vscode.WorkspaceEdit();
    edit.renameFile(from, to);
    edit.createFile(added);
    await vscode.workspace.applyEdit(edit);
  }, files.root);
  expect((await running).report.sideEffects).toEqual(["started"]);
  await Promise.all([editor.command("myagent.revertTask"), answerDialog("Revert")]);
  expect([files.read(typed), ...["new.txt", "added.txt", "old.txt", "started"].map(files.exists)]).toEqual([
    "mine one\n",
    true,
    true,
    false,
    false,
  ]);
});

test("Undo does not go back to the garbled text of a file that was open as UTF-8", async ({
  files,
  editor,
  show,
  useTool,
  page,
}) => {
  const original = iconv.encode("// 合計を計算する関数です\nOLD\n", "shiftjis");
  const path = files.fresh(original);
  expect(await show(path)).toContain("\ufffd");
  await useTool("edit_file", { path, old_string: "OLD", new_string: "NEW" });
  await show(path);
  for (const _ of [1, 2]) await editor.command("undo");
  await page.getByText("Undo stops here").first().waitFor();
  await editor.command("workbench.action.files.save");
  await expect.poll(() => files.bytes(path)).toEqual(original);
});

test("an edited message keeps its selection and its mode", async ({ chat, model, files, editor, show, runTask }) => {
  await show(files.fresh("the chosen line\n"));
  await editor.command("cursorEndSelect");
  await runTask({ task: "Explain", mode: "readOnly" });
  await show(files.fresh("another file\n"));
  await chat.log.locator(".user").hover();
  await chat.button("Edit and send again").click();
  await chat.isIn("Read-only");
  await chat.send("Explain briefly");
  expect((await model.request(2)).messages.at(-1).content).toMatch(/the chosen line.*Read-only mode.*briefly/s);
});

test("@selection reaches an untitled file that the chat's tab has covered", async ({ model, editor, runTask }) => {
  await editor.command("workbench.action.files.newUntitledFile");
  await editor.command("type", { text: "unsaved words" });
  await editor.command("editor.action.selectAll");
  await editor.command("myagent.openInEditor");
  await expect.poll(() => editor.inHost((vscode) => vscode.window.visibleTextEditors.length)).toBe(0);
  await runTask("Explain @selection");
  await runTask("And @Untitled-1:1-1");
  for (const { messages } of model.requests) expect(messages.at(-1).content).toContain("unsaved words");
});

test("a reload keeps the mode, a pasted image, a waiting message and the task's card", async ({
  chat,
  model,
  files,
  editor,
  sidebar,
}) => {
  files.write({ "gone.txt": "precious\n" });
  model.queue(command("rm gone.txt"), hold("Working"));
  await chat.send("Tidy");
  await chat.shows("Working");
  await chat.send("Mind the kestrel");
  await chat.shows("Joins the next turn");
  await chat.input.evaluate((input, base64) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(
      new File([Uint8Array.from(atob(base64), (each) => each.charCodeAt(0))], "a.png", { type: "image/png" }),
    );
    input.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  }, PIXEL);
  await chat.button("Remove Image 1").waitFor();
  await chat.input.fill("Half a thought");
  await chat.frame.page().waitForTimeout(300);
  await editor.reload();

  let back = chatIn(await sidebar());
  await back.button("Revert gone.txt").waitFor();
  await expect.poll(() => back.input.inputValue()).toBe("Half a thought");
  await back.button("Remove Image 1").click();
  await back.button("Send it now").click();
  expect(JSON.stringify((await model.request(3)).messages.at(-1))).toContain("kestrel");
  await back.ended(2);
  expect(await back.button("Send it now").count()).toBe(0);
  await back.button("Read-only").click();
  await back.isIn("Read-only");
  await editor.reload();
  back = chatIn(await sidebar());
  await back.isIn("Read-only");
  expect(await back.button("Remove Image 1").count()).toBe(0);
  // Read-only would hold for the tests after this one too.
  await back.button("Agent").click();
  await back.isIn("Agent");
});
