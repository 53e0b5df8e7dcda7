import { expect } from "vitest";
import { dialogIn } from "../../scripts/lib/editor/workbench.mjs";
import { test } from "../rig/browser.mjs";
import { commitAll } from "../rig/files.mjs";
import { canConfine } from "../rig/sandbox.mjs";
import { call, calls, hold } from "../rig/scripted-model.mjs";

const run = (command) => ["run_command", { command }];
const hasKeyboard = (chat) =>
  expect.poll(() => chat.input.evaluate((input) => document.hasFocus() && document.activeElement === input)).toBe(true);

test("invariant 10: the dialog waits for a pause, and the key that comes anyway decides nothing", async ({
  files,
  model,
  permit,
  runTask,
  page,
  chat,
  editor,
}) => {
  await permit({ run_command: "ask" });
  const card = chat.frame.getByRole("region", { name: "Waiting for your approval" });
  model.queue(async () => {
    await chat.input.click();
    // An input method's open candidate list counts as typing for as long as it lasts.
    await chat.input.dispatchEvent("compositionstart");
    await page.keyboard.type("keep");
    return call(...run("echo 'a   b' > made"));
  });
  const task = runTask();
  await card.waitFor();
  await page.keyboard.type(" the names ");
  expect([await chat.input.inputValue(), await dialogIn(page).count()]).toEqual(["keep the names ", 0]);
  await chat.input.dispatchEvent("compositionend");
  await dialogIn(page).getByRole("button", { name: "Answer in Chat" }).waitFor();
  await page.keyboard.press("Space");
  await dialogIn(page).waitFor({ state: "hidden" });
  expect([await card.locator("pre").innerText(), files.exists("made")]).toEqual(["echo 'a   b' > made", false]);

  model.queue(calls([run("touch other"), run("touch later")]));
  await chat.button(/without a dialog/).click();
  await chat.button("Edit…").click();
  await page.keyboard.type(".txt\ntouch second");
  await chat.button("Run this instead").click();
  await card.getByText("touch other").waitFor();
  await chat.button("Refuse with a reason…").click();
  await page.keyboard.type("Not that one\n");
  await task;
  await editor.configure({ "myagent.commandApproval": undefined });
  expect(["made", "made.txt", "second", "other", "later"].filter((name) => files.exists(name))).toEqual([
    "made.txt",
    "second",
  ]);
  expect(model.requests.at(-1).results.join("\n")).toMatch(/ran instead[\s\S]*Not that one[\s\S]*Not run/);
  await hasKeyboard(chat);
});

const NAMES = ["cart", "order", "tax", "receipt"];

/** Renames `total` to `sum`: nine edits in six files, a moved file, `git status`, a search and two test runs. */
function playRename(files, model) {
  files.write({
    "package.json": '{ "scripts": { "test": "node check.js" } }\n',
    "total.js": "exports.total = (a, b) => a + b;\n",
    "check.js": 'require("node:assert").equal(require("./cart").cart, 3); // total\n',
    ...Object.fromEntries(
      NAMES.map((name) => [`${name}.js`, `const { total } = require("./total");\n\nexports.${name} = total(1, 2);\n`]),
    ),
  });
  commitAll(files);
  const edit = (path, from, to, all) => ["edit_file", { path, old_string: from, new_string: to, replace_all: all }];
  const [three, [last]] = [NAMES.slice(0, 3), NAMES.slice(3)];
  model.queue(
    calls([run("git status --short"), run("grep -n total *.js | head -20")]),
    calls([run("npm test 2>&1 | tail -5")]),
    calls([run("mv total.js sum.js"), edit("sum.js", "total", "sum")]),
    calls(three.flatMap((name) => [edit(`${name}.js`, "total(", "sum("), edit(`${name}.js`, "total", "sum", true)])),
    calls([edit(`${last}.js`, "total", "sum", true), edit("check.js", "total", "sum")]),
    calls([run("npm test"), ["final_answer", { text: "Renamed." }]]),
  );
}

/** Agrees to everything with the plainest button, never an "Always", and counts the clicks. */
async function clickThrough(task, page, chat) {
  let [clicks, isOver] = [0, false];
  task.finally(() => (isOver = true));
  const buttons = [dialogIn(page).getByRole("button", { name: "Allow", exact: true }), chat.button("Accept All")];
  while (!isOver) {
    for (const button of buttons) {
      const element = (await button.isVisible()) && (await button.elementHandle());
      if (!element) continue;
      await element.click();
      clicks++;
      // The next review may take the place of this one before the view is drawn again.
      await element.waitForElementState("hidden");
    }
    await page.waitForTimeout(50);
  }
  return clicks;
}

for (const [name, most] of [
  ["Agent", 10],
  ["Auto", 2],
])
  test.runIf(name === "Agent" || canConfine)(
    `a rename across six files takes at most ${most} clicks in ${name} mode`,
    async ({ files, model, configure, page, chat, runTask }) => {
      await configure({ "myagent.permissions": undefined });
      playRename(files, model);
      await chat.button(name).click();
      await chat.isIn(name);
      const task = runTask("Rename total to sum.");
      const clicks = await clickThrough(task, page, chat);
      await chat.ended();
      await chat.button("Agent").click();
      const { report } = await task;
      console.log(`${name} mode: ${clicks} clicks`);
      expect(clicks).toBeLessThanOrEqual(most);
      expect([report.task, report.edited.length, report.blocked, files.exists("total.js")]).toEqual([
        "passing",
        6,
        [],
        false,
      ]);
      expect(name === "Auto" ? report.unconfined : report.confined).toBe(0);
    },
  );

test("a plan stays pinned, a question is answered by typing, and the keyboard comes back", async ({
  model,
  chat,
  page,
  editor,
}) => {
  model.queue(
    call("ask_user", { question: "Which store?", options: ["SQLite"] }, { text: "- [x] Look\n- [ ] Choose" }),
    hold(),
  );
  await chat.send("Add a store.");
  await chat.button("SQLite").waitFor();
  await chat.frame.getByText("Plan: 1 of 2 done").waitFor();
  await chat.send("Plain files");
  expect((await model.request(2)).results).toEqual(["The user answered: Plain files"]);
  await chat.button("Stop").click();
  await hasKeyboard(chat);
  await chat.button("Continue").dblclick();
  await chat.ended(2);
  await hasKeyboard(chat);

  await chat.send("Why plain files?");
  await chat.ended(3);
  expect([model.requests.length, await chat.log.locator(".task-end").last().innerText()]).toEqual([
    4,
    "No files changed",
  ]);
  await editor.command("myagent.history");
  await page.locator(".quick-input-box input").fill("FILES store add");
  await page.locator(".quick-input-list .monaco-list-row", { hasText: "Add a store." }).first().click();
  await hasKeyboard(chat);
});

test("/commit commits what is ticked on its card, and @terminal brings the last command", async ({
  files,
  model,
  chat,
  editor,
}) => {
  files.write({ "a.txt": "1\n" });
  const git = commitAll(files);
  files.write({ "a.txt": "2\n", "b.txt": "3\n" });
  model.queue("Count up");
  await chat.send("/commit");
  await chat.frame.getByRole("textbox", { name: "Commit message" }).fill("Count to two");
  await chat.frame.getByRole("checkbox", { name: "b.txt" }).uncheck();
  await chat.send("What is in b.txt?");
  await chat.ended(2);
  await chat.button("Commit").click();
  await chat.shows("Committed as");
  expect([git("log -1 --format=%s"), git("status --short")]).toEqual(["Count to two", "?? b.txt"]);

  await editor.inHost(async ({ window }) => {
    const next = (event) => new Promise((resolve) => event(resolve));
    const terminal = window.createTerminal({ name: "mine", shellPath: "/bin/bash" });
    terminal.show(true);
    await next(window.onDidChangeTerminalShellIntegration);
    // VS Code may pass on no output for a command that ends at once.
    terminal.sendText("sleep 0.5; echo said-$((6 * 7)); false");
    await next(window.onDidEndTerminalShellExecution);
  });
  await chat.send("What went wrong in @terminal here?");
  expect(JSON.stringify((await model.request(3)).body)).toMatch(/said-42\\nExit code: 1/);
  await editor.inHost(({ window }) => window.terminals.find(({ name }) => name === "mine").dispose());
});
