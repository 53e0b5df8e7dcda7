import { expect } from "vitest";
import { test } from "../rig/browser.mjs";
import { call } from "../rig/scripted-model.mjs";

const textOf = (frame) => () => frame.locator("body").innerText();
const PROJECT = {
  "package.json": '{ "scripts": { "test": "node test.js" } }\n',
  "test.js": 'require("node:assert").equal(require("./maths").twice(3), 6);\n',
  "maths.js": "// Doubles.\r\nexports.twice = (n) => n + 2;\r\nexports.half = (n) => n / 2;\r\n",
};
const FIXED = PROJECT["maths.js"].replace("n + 2", "n * 2");
const BLOCK = "```js\nexports.twice = (n) => n * 2;\n```";

test("a block mends a failing test in one request, and the chat shows what was attached", async ({
  model,
  files,
  configure,
  runTask,
  sidebar,
}) => {
  files.write(PROJECT);
  await configure({ "myagent.actions": "text" });
  model.queue(`maths.js\n${BLOCK}`);
  expect(await runTask("Make the failing test pass.")).toMatchObject({ requests: 1, report: { task: "verified" } });
  expect(files.read("maths.js")).toBe(FIXED);
  await expect.poll(textOf(await sidebar())).toMatch(/Attached:\s+maths\.js\s+npm test/);
});

test("a small model's wrong guess is taken back and shown as one line", async ({
  model,
  files,
  configure,
  permit,
  runTask,
  sidebar,
}) => {
  files.write(PROJECT);
  model.models = [{ id: "guesser", meta: { n_params: 3e9, n_ctx: 8192 } }];
  await configure({ "myagent.model": "guesser" });
  await permit({ edit_file: "auto", run_command: "auto" });
  model.queue(`maths.js\n${BLOCK.replace("n * 2", "n - 2")}`, "exports.twice = (n) => n + 1;`", "n + 2` to `n * 2`");
  expect(await runTask("Make the failing test pass.")).toMatchObject({ report: { task: "verified" } });
  expect(files.read("maths.js")).toBe(FIXED);
  await expect.poll(textOf(await sidebar())).toMatch(/No fix: .*n \+ 1;.*Verified/s);
});

test("Apply puts an answer's block into its file, and the card then offers the check", async ({
  model,
  files,
  permit,
  runTask,
  sidebar,
  answerDialog,
}) => {
  files.write(PROJECT);
  await permit({ run_command: "ask" });
  model.queue(`Like this:\n${BLOCK}`);
  await runTask("How should twice() look?");
  const chat = await sidebar();
  await chat.getByRole("button", { name: "Apply", exact: true }).click();
  await expect.poll(() => files.read("maths.js"), { timeout: 20_000 }).toBe(FIXED);
  await chat.getByRole("button", { name: "Run npm test" }).click();
  expect(await answerDialog("Allow")).toContain("npm test");
  await expect.poll(textOf(chat)).toContain("Verified");
  expect(model.requests).toHaveLength(1);
});

test("a patch deletes a file as an edit, which a revert brings back", async ({
  model,
  files,
  runTask,
  editor,
  answerDialog,
}) => {
  files.write({ "old.txt": "kept\n" });
  model.queue(call("apply_patch", { patch: "*** Begin Patch\n*** Delete File: old.txt\n*** End Patch" }));
  expect((await runTask()).report).toMatchObject({ edited: ["old.txt"], sideEffects: [] });
  expect(files.exists("old.txt")).toBe(false);
  const reverting = editor.command("myagent.revertTask");
  await answerDialog("Revert");
  await reverting;
  expect(files.read("old.txt")).toBe("kept\n");
});
