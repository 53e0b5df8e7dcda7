import { expect } from "vitest";
import { test } from "../rig/browser.mjs";
import { call, calls } from "../rig/scripted-model.mjs";

const BEFORE = "a\nOLD 1\nb\nc\nOLD 2\nd\ne\nOLD 3\n";
const proposal = (path) => ({ path, old_string: "OLD", new_string: "NEW", replace_all: true });
const lenses = (page, title) => page.locator(".codelens-decoration a:visible").getByText(title, { exact: true });
const reviewTab = (page) => page.locator(".tab", { hasText: "Review:" });
const undecided = (page, count) => expect.poll(() => lenses(page, "Accept").count()).toBe(count);

test("hunks are decided by lens, key and reason", async ({ files, permit, useTool, page }) => {
  await permit({ edit_file: "ask" });
  const path = files.fresh(BEFORE);
  const result = useTool("edit_file", proposal(path));
  await undecided(page, 3);
  await lenses(page, "Accept").first().click();
  await undecided(page, 2);
  const modifier = process.platform === "darwin" ? "Meta+Control" : "Alt";
  await page.keyboard.press(`${modifier}+j`);
  // Moving also gives the review the keyboard, with the cursor on the hunk.
  await page.locator(".statusbar").getByText("Ln 8, Col 1").waitFor();
  await page.keyboard.press(`${modifier}+y`);
  await undecided(page, 1);
  expect(files.read(path)).toBe(BEFORE);
  await lenses(page, "Reject with a reason…").click();
  await page.locator(".quick-input-box input").fill("Still in use");
  await page.keyboard.press("Enter");
  expect(await result).toMatch(/NEW 2[\s\S]*Still in use/);
  expect(files.read(path)).toBe(BEFORE.replace(/OLD (?!2)/g, "NEW "));
  await expect.poll(() => reviewTab(page).count()).toBe(0);
});

test("closing a new file's review, or Stop, writes nothing", async ({
  files,
  model,
  permit,
  useTool,
  runTask,
  page,
  editor,
}) => {
  await permit({ write_file: "ask" });
  const args = { path: "folder/new.txt", content: "text\n" };
  const result = useTool("write_file", args);
  await undecided(page, 1);
  await reviewTab(page).click({ button: "middle" });
  expect(await result).toMatch(/^PERMISSION_DENIED:.*closed/);

  model.queue(call("write_file", args));
  const task = runTask();
  await undecided(page, 1);
  await editor.command("myagent.stop");
  expect((await task).status).toBe("cancelled");
  await expect.poll(() => reviewTab(page).count()).toBe(0);
  expect(files.exists("folder")).toBe(false);
});

test("typing goes on while a review opens, and outlasts the edit and its revert", async ({
  files,
  model,
  permit,
  runTask,
  show,
  page,
  editor,
  answerDialog,
}) => {
  await permit({ edit_file: "ask" });
  const path = files.fresh(`top\n${BEFORE}`);
  await show(path);
  model.queue(async () => {
    await page.locator(".view-line", { hasText: "top" }).click();
    await page.keyboard.type(" 1");
    return call("edit_file", proposal(path));
  });
  const task = runTask();
  await undecided(page, 3);
  await page.keyboard.type("23");
  await expect.poll(() => show(path)).toContain("top 123");
  await editor.command("myagent.acceptAll");
  await task;
  expect(files.read(path)).toBe(`top 123\n${BEFORE.replaceAll("OLD", "NEW")}`);

  for (const [command, text] of [
    ["myagent.revertTask", BEFORE],
    ["myagent.undoRevert", BEFORE.replaceAll("OLD", "NEW")],
  ]) {
    await Promise.all([editor.command(command), answerDialog("Revert")]);
    expect(files.read(path)).toBe(`top 123\n${text}`);
  }
});

test("several files are one review, in which a proposal can be corrected by hand", async ({
  files,
  model,
  permit,
  runTask,
  page,
  chat,
}) => {
  await permit({ edit_file: "ask" });
  const paths = [files.fresh("OLD\n"), files.fresh(BEFORE.replaceAll("\n", "\r\n")), files.fresh("OLD\n")];
  model.queue(calls(paths.map((path) => ["edit_file", proposal(path)])));
  const task = runTask();
  await page.locator(".tab", { hasText: "Review 1 of 3" }).waitFor();
  await undecided(page, 1);
  await lenses(page, "Accept").click();
  await chat.frame.getByText("Review: file 2 of 3").waitFor();
  await undecided(page, 3);
  await lenses(page, "Reject").first().click();
  await undecided(page, 2);
  await page.locator(".editor.modified .view-line", { hasText: /NEW\s2/ }).click();
  await page.keyboard.press("End");
  await page.keyboard.insertText(" 手直し");
  await page.locator(".editor.modified .view-line", { hasText: "手直し" }).waitFor();
  await lenses(page, "Reject").last().click();
  await undecided(page, 1);
  expect(files.read(paths[0])).toBe("OLD\n");
  // A look at another file, and closing that again, loses nothing.
  await chat.frame.locator(".review").getByTitle(paths[2]).click();
  await page.locator(".tab", { hasText: "Review 3 of 3" }).click({ button: "middle" });
  await chat.frame.getByText("Review: file 2 of 3").waitFor();
  await chat.button("Accept All").click();
  await task;
  const corrected = BEFORE.replace("OLD 2", "NEW 2 手直し").replaceAll("\n", "\r\n");
  expect(paths.map((path) => files.read(path))).toEqual(["NEW\n", corrected, "NEW\n"]);
  expect(model.requests.at(-1).results[1]).toMatch(/Not written[\s\S]*corrected it by hand[\s\S]*\+ NEW 2 手直し/);
  await expect.poll(() => page.locator(".tab", { hasText: "Review" }).count()).toBe(0);
});

test("closing a review that is half decided keeps what was accepted", async ({ files, permit, useTool, page }) => {
  await permit({ edit_file: "ask" });
  const path = files.fresh(BEFORE);
  const result = useTool("edit_file", proposal(path));
  await undecided(page, 3);
  await lenses(page, "Accept").first().click();
  await undecided(page, 2);
  await reviewTab(page).click({ button: "middle" });
  expect(await result).toMatch(/rejected part.*NEW 2/s);
  expect(files.read(path)).toBe(BEFORE.replace("OLD", "NEW"));
});

test("a correction that is typed into a notebook's review is written", async ({
  files,
  permit,
  useTool,
  page,
  editor,
}) => {
  await permit({ edit_file: "ask" });
  const cell = { cell_type: "code", execution_count: null, metadata: {}, outputs: [], source: ["x = 1"] };
  files.write({ "a.ipynb": JSON.stringify({ cells: [cell], metadata: {}, nbformat: 4, nbformat_minor: 4 }, null, 1) });
  const result = useTool("edit_file", { path: "a.ipynb", old_string: "x = 1", new_string: "x = 2" });
  await undecided(page, 1);
  await editor.command("myagent.nextHunk");
  for (const key of ["End", "ArrowLeft", "5"]) await page.keyboard.press(key);
  await page.locator(".view-line", { hasText: "25" }).waitFor();
  await lenses(page, "Accept").click();
  expect(await result).toContain("corrected it by hand");
  expect(JSON.parse(files.read("a.ipynb")).cells[0].source).toEqual(["x = 25"]);
});

test("typing at a file's end while it is edited is not taken for a full disk", async ({
  files,
  model,
  runTask,
  show,
  page,
}) => {
  const path = files.fresh("n = 0\n\n");
  await show(path);
  await page.keyboard.press("Control+End");
  const edits = [0, 1, 2, 3, 4, 5, 6, 7].map((n) =>
    call("edit_file", { path, old_string: "n = ", new_string: `n = ${n}` }),
  );
  model.queue(...edits);
  let isOver = false;
  const task = runTask().finally(() => {
    isOver = true;
  });
  for (let keys = 0; keys < 300 && !isOver; keys++) await page.keyboard.type("x", { delay: 60 });
  await task;
  const { results } = model.requests.at(-1);
  expect(results.filter((text) => /disk|could not be saved/.test(text))).toEqual([]);
  // Which edits a keystroke gets ahead of is chance.
  expect(results).toEqual(Array(edits.length).fill(expect.stringMatching(/^Changed|typing|changed/)));
});

test("Undo in a moved file leaves it where it is", async ({ files, useTool, show, editor, page }) => {
  files.write({ "from.txt": "precious\n" });
  await useTool("move_file", { path: "from.txt", to: "to.txt" });
  await show("to.txt");
  await page.keyboard.type("x");
  for (const _ of [1, 2, 3]) await editor.command("undo");
  expect([await page.locator(".monaco-dialog-box").count(), await show("to.txt"), files.read("to.txt")]).toEqual([
    0,
    "precious\n",
    "precious\n",
  ]);
});
