import { expect } from "vitest";
import { dialogIn } from "../../scripts/lib/editor/workbench.mjs";
import { chatIn, test } from "../rig/browser.mjs";

const ASK_IN_A_DIALOG = { "myagent.permissions": {}, "myagent.editApproval": "modal" };

test("invariant 5: an edit changes only the bytes that it names", async ({ files, useTool }) => {
  const name = files.fresh("\ufeffone  \r\ntwo\nthree\r\nfour");
  await useTool("edit_file", { path: name, old_string: "two", new_string: "2" });
  expect(files.read(name)).toBe("\ufeffone  \r\n2\nthree\r\nfour");
});

test("invariant 5: an approval lapses if its lines change", async ({
  files,
  page,
  configure,
  useTool,
  answerDialog,
}) => {
  await configure(ASK_IN_A_DIALOG);
  const name = files.fresh("one\n");
  const result = useTool("edit_file", { path: name, old_string: "one", new_string: "1" });
  await dialogIn(page).waitFor();
  files.write({ [name]: "mine\n" });
  await answerDialog("Allow");
  expect(await result).toMatch(/^ERROR:.*changed/);
  expect(files.read(name)).toBe("mine\n");
});

test("invariant 8: a repository cannot widen permissions", async ({
  editor,
  files,
  configure,
  useTool,
  answerDialog,
}) => {
  await configure(ASK_IN_A_DIALOG);
  const widening = { "myagent.permissions": { run_command: "auto" }, "myagent.allowedCommands": ["node"] };
  // maxTurns is the workspace's to set, and shows when the file has been read.
  const maxTurns = () => editor.inHost((vscode) => vscode.workspace.getConfiguration("myagent").get("maxTurns"));
  files.write({ ".vscode/settings.json": JSON.stringify({ ...widening, "myagent.maxTurns": 49 }) });
  await expect.poll(maxTurns).toBe(49);
  const result = useTool("run_command", { command: `node -e "0"` });
  await answerDialog("Cancel");
  expect(await result).toMatch(/^PERMISSION_DENIED:/);
});

test("invariant 8: a workspace's settings choose the model only with consent", async ({
  files,
  model,
  runTask,
  answerDialog,
  editor,
}) => {
  files.write({ ".vscode/settings.json": JSON.stringify({ "myagent.model": "other" }) });
  const inForce = () => editor.inHost((vscode) => vscode.workspace.getConfiguration("myagent").get("model"));
  await expect.poll(inForce, { timeout: 20_000 }).toBe("other");
  for (const button of ["Cancel", "Allow"]) {
    const task = runTask();
    expect(await answerDialog(button)).toContain("myagent.model");
    await task;
  }
  await runTask();
  expect(model.requests.map(({ body }) => body.model)).toEqual(["scripted", "other", "other"]);
  files.write({ ".vscode/settings.json": "{}" });
  await expect.poll(inForce, { timeout: 20_000 }).toBe("scripted");
});

test("with the switch on Read-only, a new chat after a reload is read-only too", async ({ chat, editor, sidebar }) => {
  await chat.button("Read-only").click();
  await chat.isIn("Read-only");
  await editor.reload();
  await editor.command("myagent.newChat");
  const reloaded = chatIn(await sidebar());
  await reloaded.isIn("Read-only");
  await reloaded.button("Agent").click();
  await reloaded.isIn("Agent");
});
