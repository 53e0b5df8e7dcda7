import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { waitFor } from "../../scripts/lib/wait.mjs";
import { chatIn, test } from "../rig/browser.mjs";
import { call, hold } from "../rig/scripted-model.mjs";

const lastMessage = (request) => request.messages.at(-1).content;

function reportProblem(vscode) {
  const problem = new vscode.Diagnostic(new vscode.Range(0, 0, 0, 4), "Unknown word");
  globalThis.testProblems = vscode.languages.createDiagnosticCollection("test");
  globalThis.testProblems.set(vscode.window.activeTextEditor.document.uri, [problem]);
}

/** Opens History, and resolves to the one row that holds `words`. */
async function findChat({ editor, page }, words) {
  await editor.command("myagent.history");
  await page.getByPlaceholder("Search this workspace's chats").fill(words);
  const rows = page.locator(".quick-input-list .monaco-list-row");
  await expect.poll(() => rows.count()).toBe(1);
  await rows.hover();
  return rows;
}

function chatFileWith(editor, text) {
  const storage = path.join(editor.userData, "User/globalStorage/myagent.myagent");
  return fs
    .readdirSync(storage, { recursive: true })
    .filter((name) => name.endsWith("chat.jsonl"))
    .map((name) => path.join(storage, name))
    .find((file) => fs.readFileSync(file, "utf8").includes(text));
}

test("Explain is read-only, and the quick fix names the problem", async ({
  chat,
  model,
  files,
  show,
  editor,
  page,
}) => {
  const name = files.fresh("wrod\nsecond\n");
  await show(name);
  await editor.command("cursorEndSelect");
  await editor.command("myagent.explain");
  await chat.shows(`Explain @${name}:1-1`);
  await chat.shows("Read-only");
  expect(lastMessage(model.requests[0])).toContain("1: wrod");

  await show(name);
  await editor.inHost(reportProblem);
  await page
    .locator(".monaco-editor [class*=lightbulb]:visible, .monaco-editor [class*=light-bulb]:visible")
    .first()
    .waitFor();
  await editor.command("editor.action.quickFix");
  await page.locator(".action-widget").getByText("Fix with MyAgent").waitFor();
  await page.keyboard.press("Enter");
  expect(lastMessage(await model.request(2))).toMatch(/2: second.*Fix this problem.*1: Unknown word/s);
  await editor.inHost(() => globalThis.testProblems.dispose());
});

test("a hidden sidebar wears a badge while it waits", async ({ chat, model, permit, editor, page }) => {
  await permit({ write_file: "ask" });
  model.queue(call("write_file", { path: "new.txt", content: "text\n" }));
  await chat.send("Write");
  await chat.button("Accept All").waitFor();
  await page.locator(".statusbar").getByText("Waiting for your review").waitFor();
  await editor.command("workbench.view.explorer");
  const badge = page.locator('.activitybar .badge[aria-label*="MyAgent is waiting for you"]:visible');
  await badge.waitFor();
  await editor.command("myagent.acceptAll");
  await badge.waitFor({ state: "detached" });
});

test("the editor tab shows the same chat", async ({ chat, model, editor, page }) => {
  model.queue("From the sidebar.", "From the tab.");
  await chat.send("One");
  await chat.ended();
  await editor.command("myagent.openInEditor");
  const frame = await waitFor("the tab's view", async () => {
    for (const each of page.frames().filter((other) => other !== chat.frame))
      if (
        await each
          .locator(".dock textarea")
          .count()
          .catch(() => 0)
      )
        return each;
  });
  const tab = chatIn(frame);
  await tab.shows("From the sidebar.");
  await tab.send("Two");
  await chat.shows("From the tab.");
});

test("History searches, resumes, exports and deletes", async ({ chat, model, editor, page, runTask, answerDialog }) => {
  model.queue("It is a pelican.", hold("Still going"));
  await runTask("Name the bird");
  await editor.command("myagent.newChat");
  runTask("Count the herons");
  await chat.shows("Still going");
  await (await findChat({ editor, page }, "herons")).click();
  await chat.button("Stop").click();

  await (await findChat({ editor, page }, "PELICAN")).getByText("Name the bird").first().click();
  await chat.shows("It is a pelican.");
  await (await findChat({ editor, page }, "pelican")).getByLabel("Export as Markdown").click();
  await expect
    .poll(() => editor.inHost((vscode) => vscode.window.activeTextEditor?.document.getText()))
    .toMatch(/^# Name the bird.*It is a pelican/s);
  await (await findChat({ editor, page }, "pelican")).getByLabel("Delete").click();
  await answerDialog("Delete");
  await chat.frame.locator(".welcome").waitFor();
  await expect.poll(() => chatFileWith(editor, "It is a pelican.")).toBeUndefined();
});

test("a long chat opens at its end, and pages back without a jump", async ({ chat, model, editor, page, runTask }) => {
  model.queue("The last egret.");
  await runTask("Long chat");
  await editor.command("myagent.newChat");
  const file = chatFileWith(editor, "The last egret.");
  const [header, setup, ...task] = fs.readFileSync(file, "utf8").trimEnd().split("\n");
  const tasks = Array.from({ length: 100 }, (_, n) => task.join("\n").replace("Long chat", `Question ${n}.`));
  fs.writeFileSync(file, `${[header, setup, ...tasks].join("\n")}\n`);

  await (await findChat({ editor, page }, "egret")).click();
  await chat.shows("Question 99.");
  expect(await chat.log.innerText()).not.toContain("Question 50.");
  await chat.button("Show earlier messages").scrollIntoViewIfNeeded();
  const top = chat.log.getByText(await chat.log.locator(".user > p").first().innerText());
  const before = await top.boundingBox();
  await chat.button("Show earlier messages").click();
  await chat.shows("Question 50.");
  expect(Math.abs((await top.boundingBox()).y - before.y)).toBeLessThan(2);
});

test("a reload brings the chat back, and Add to MyAgent reaches a view not yet loaded", async ({
  model,
  files,
  show,
  editor,
  runTask,
  sidebar,
}) => {
  model.queue("Remember the ibis.", hold("Cut short"));
  await runTask("First");
  runTask("Second");
  await model.request(2);
  await editor.command("workbench.view.explorer");
  await editor.reload();

  files.write({ "my notes.txt": "text\n" });
  await show("my notes.txt");
  await editor.command("cursorEndSelect");
  await editor.command("myagent.addToChat");
  const chat = chatIn(await sidebar());
  await expect.poll(() => chat.input.inputValue()).toContain('@"my notes.txt":1-1 ');
  await chat.shows("Remember the ibis.");
  await chat.button("Continue").click();
  expect(JSON.stringify((await model.request(3)).messages)).toMatch(/ibis.*Second.*Continue/);
});
