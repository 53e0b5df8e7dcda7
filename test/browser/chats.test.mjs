import { expect } from "vitest";
import { test } from "../rig/browser.mjs";
import { call, hold } from "../rig/scripted-model.mjs";

const write = (path) => call("write_file", { path, content: "text\n" });

test("a task goes on behind a new chat, and a second one waits for the folder", async ({
  chat,
  model,
  files,
  editor,
  page,
  runTask,
}) => {
  const pause = hold("Still at it");
  model.queue(write("first.txt"), pause, write("second.txt"));
  const first = runTask("The earlier task");
  await chat.shows("Still at it");
  await editor.command("myagent.newChat");
  const second = runTask("The later task");
  await chat.shows("Another task is changing this folder");
  expect(files.exists("second.txt")).toBe(false);

  await editor.command("myagent.history");
  const row = (title) => page.locator(".quick-input-list .monaco-list-row", { hasText: title });
  await row("The later task").getByText("Waiting for another task").waitFor();
  await row("The earlier task").getByText("Running").click();
  await chat.shows("Still at it");
  pause.release(", and done.");
  expect((await first).report).toMatchObject({ edited: ["first.txt"], sideEffects: [] });
  expect((await second).report).toMatchObject({ edited: ["second.txt"], sideEffects: [] });

  await page.getByRole("button", { name: "Open Chat", exact: true }).click();
  await chat.shows("The later task");
});

test("a question from another chat names it", async ({ model, permit, editor, runTask, answerDialog }) => {
  await permit({ run_command: "ask" });
  model.queue(async () => {
    await editor.command("myagent.newChat");
    return call("run_command", { command: "touch made.txt" });
  });
  const result = runTask("Work behind");
  expect(await answerDialog("Allow")).toContain("Asked by another chat: Work behind");
  expect((await result).report.sideEffects).toEqual(["made.txt"]);
});

test("Stop ends the chat on screen, and the others once that is idle", async ({ model, editor, runTask }) => {
  model.queue(hold(), hold());
  const behind = runTask("Behind");
  await model.request(1);
  await editor.command("myagent.newChat");
  const front = runTask("In front");
  await model.request(2);
  await editor.command("myagent.stop");
  expect([(await front).status, model.requests[0].endedAt]).toEqual(["cancelled", undefined]);
  await editor.command("myagent.stop");
  expect((await behind).status).toBe("cancelled");
});
