import { expect } from "vitest";
import { test } from "../rig/browser.mjs";
import { call, hold } from "../rig/scripted-model.mjs";

const MAKE_FILE = `node -e "require('fs').writeFileSync('made.txt', 'x')"`;

const textOf = (frame) => () => frame.locator("body").innerText();

test("a command runs once it is allowed, and the sidebar shows the turn", async ({
  model,
  files,
  permit,
  sidebar,
  answerDialog,
  page,
}) => {
  await permit({ run_command: "ask" });
  model.queue(call("run_command", { command: MAKE_FILE }), "The file is there now.");
  const chat = await sidebar();
  await chat.locator("textarea:visible").fill("Make a file");
  await chat.locator("textarea:visible").press("Enter");

  await page.getByRole("button", { name: "Always Allow" }).waitFor();
  expect(files.exists("made.txt")).toBe(false);
  expect(await answerDialog("Allow")).toContain(MAKE_FILE);

  await expect.poll(textOf(chat)).toContain("The file is there now.");
  expect(await textOf(chat)()).toContain("Make a file");
  expect(await textOf(chat)()).toContain("made.txt");
  expect(files.exists("made.txt")).toBe(true);
  expect(model.requests[1].results[0]).toContain("Exit code: 0");
});

test("a cancelled dialog runs nothing, and the model is told", async ({ files, permit, useTool, answerDialog }) => {
  await permit({ run_command: "ask" });
  const result = useTool("run_command", { command: MAKE_FILE });
  await answerDialog("Cancel");
  expect(await result).toMatch(/^PERMISSION_DENIED:/);
  expect(files.exists("made.txt")).toBe(false);
});

test("the answer appears while it streams, and Stop hangs up", async ({ model, runTask, sidebar }) => {
  model.queue(hold("The first words"));
  const task = runTask();
  const chat = await sidebar();
  await expect.poll(textOf(chat)).toContain("The first words");
  await chat.getByRole("button", { name: /stop/i }).click();
  expect((await task).status).toBe("cancelled");
  await expect.poll(() => model.requests[0].aborted).toBe(true);
});
