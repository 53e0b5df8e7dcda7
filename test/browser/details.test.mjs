// What a user does between the steps: a reload, another chat, another selection, a narrow sidebar.
import fs from "node:fs";
import { expect } from "vitest";
import { dialogIn } from "../../scripts/lib/editor/workbench.mjs";
import { chatIn, test } from "../rig/browser.mjs";
import { commitAll } from "../rig/files.mjs";
import { call, chunk, frames, hold, httpError } from "../rig/scripted-model.mjs";

const activeText = (editor) => editor.inHost(({ window }) => window.activeTextEditor?.document.getText() ?? "");
const select = (editor, line) =>
  editor.inHost(({ window, Selection }, row) => {
    window.activeTextEditor.selection = new Selection(row, 0, row + 1, 0);
  }, line);

test("a commit card and half an answer outlast a change of chats and a reload", async ({
  files,
  model,
  chat,
  editor,
  sidebar,
  runTask,
}) => {
  files.write({ "a.txt": "1\n" });
  const git = commitAll(files);
  files.write({ "a.txt": "2\n", "b.txt": "3\n" });
  model.queue("Hello.", "Count up", hold("The first half is osprey"));
  const first = await runTask("Say hello.");
  await chat.send("/commit");
  await chat.frame.getByRole("textbox", { name: "Commit message" }).fill("Count to two");
  await chat.frame.getByRole("checkbox", { name: "b.txt" }).uncheck();
  await chat.frame.getByText("Files: 1").waitFor();
  await editor.command("myagent.newChat");
  await chat.frame.locator(".welcome").waitFor();
  await chat.send("Explain it");
  await chat.shows("osprey");
  await expect.poll(() => fs.readdirSync(editor.userData, { recursive: true }).join()).toContain("partial-reply.json");
  await editor.reload();

  const reloaded = chatIn(await sidebar());
  await reloaded.shows("The window closed");
  await reloaded.shows("The first half is osprey");
  await editor.command("myagent.resumeChat", first.chat);
  await reloaded.button("Commit").click();
  await reloaded.shows("Committed as");
  expect([git("log -1 --format=%s"), git("status --short")]).toEqual(["Count to two", "?? b.txt"]);
});

test("History and the export have a question, its answer and a final answer", async ({ model, chat, editor, page }) => {
  model.queue(
    call("ask_user", { question: "Which heron?", options: ["grey"] }),
    call("final_answer", { text: "It is a zebrafish." }),
  );
  await chat.send("Tell me");
  await chat.button("grey").click();
  await chat.ended();
  await editor.command("myagent.exportChat");
  const exported = await activeText(editor);
  expect(exported).toMatch(/Tell me.*Which heron\?.*## User\n\ngrey.*It is a zebrafish/s);
  expect(exported).not.toContain("undefined");
  await editor.command("myagent.history");
  await page.locator(".quick-input-box input").fill("zebrafish heron");
  await page.getByRole("option", { name: /Tell me.*zebrafish/ }).waitFor();
});

test("Retry keeps the task's own selection", async ({ files, model, chat, editor, show, configure }) => {
  await show(files.fresh("pelican\nquokka\n"));
  await select(editor, 0);
  await configure({ "myagent.model": "" });
  await chat.send("Explain this");
  await chat.ended();
  await select(editor, 1);
  await configure({ "myagent.model": "scripted" });
  await chat.button("Retry").click();
  const sent = JSON.stringify((await model.request(1)).messages);
  expect([sent.includes("1: pelican"), sent.includes("2: quokka")]).toEqual([true, false]);
});

test("Run Task is not taken for the answer to an open question", async ({ model, chat, runTask }) => {
  model.queue(call("ask_user", { question: "Which one?" }), "It is noon.");
  const first = runTask("Choose.");
  await chat.frame.getByText("Which one?").first().waitFor();
  expect([(await runTask("What time is it?")).answer, (await first).status]).toEqual(["It is noon.", "cancelled"]);
  expect(model.requests[1].results.join()).not.toContain("What time");
});

test("a move and its imports are one question, and one revert", async ({
  files,
  editor,
  page,
  permit,
  useTool,
  answerDialog,
}) => {
  const before = { "a.js": 'import "./b.js";\n', "b.js": 'import "./c.js";\n', "c.js": "export {};\n" };
  files.write(before);
  await permit({ edit_file: "ask" });
  const result = useTool("move_file", { path: "b.js", to: "lib/b.js" });
  await dialogIn(page)
    .getByText(/b.js → lib\/b.js.*"..\/c.js".*".\/lib\/b.js"/s)
    .waitFor();
  await answerDialog("Allow");
  await result;
  expect(files.read("a.js")).toBe('import "./lib/b.js";\n');
  const reverted = editor.command("myagent.revertTask");
  await answerDialog("Revert");
  await reverted;
  expect([...Object.keys(before).map(files.read), files.exists("lib")]).toEqual([...Object.values(before), false]);
});

test("a profile's monthly limit is opened in that profile", async ({ model, chat, editor, configure, runTask }) => {
  const profiles = { other: { monthlyRequestLimit: 9 }, mine: { model: "scripted", monthlyRequestLimit: 1 } };
  await configure({ "myagent.profiles": profiles, "myagent.profile": "mine" });
  await runTask();
  expect([(await runTask()).answer, model.requests.length]).toEqual([expect.stringContaining("“mine”"), 1]);
  await chat.button("Open Settings").click();
  const selected = ({ window: { activeTextEditor: shown } }) => shown?.document.getText(shown.selection);
  await expect.poll(() => editor.inHost(selected)).toBe("1");
});

test("a skill and the rules load in any letter case", async ({ files, model, chat }) => {
  files.write({ ".claude/skills/ship/skill.md": "Ship on Fridays.", "agents.md": "Count in pebbles." });
  await chat.send("/ship it");
  expect(JSON.stringify((await model.request(1)).messages)).toMatch(/pebbles.*Fridays/);
});

test("the effort is switched beside the model, and waiting and the context are explained", async ({
  model,
  chat,
  page,
  configure,
}) => {
  await configure({ "myagent.reasoningEffort": undefined });
  await chat.button("Reasoning effort: Default").click();
  await page.getByRole("option", { name: "Low" }).click();
  await chat.button("Reasoning effort: Low").waitFor();
  let step = 0;
  const writeUntilStopped = async (response) => {
    while (!response.destroyed) {
      if (step) response.write(`data: ${JSON.stringify(chunk({ content: `w${step++} ` }))}\n\n`);
      await page.waitForTimeout(100);
    }
  };
  model.routes["GET /props"] = () => ({ default_generation_settings: { n_ctx: 16_384 } });
  model.queue(httpError(400, "Unsupported parameter: reasoning_effort"), frames(writeUntilStopped));
  await chat.send("Think");
  await chat.frame.locator(".activity", { hasText: /The model is reading.*\d s/ }).waitFor();
  step = 1;
  await chat.frame.locator(".activity", { hasText: /The model is writing.*tokens\/s/ }).waitFor();
  expect(model.requests.map(({ body }) => [body.reasoning_effort, body.return_progress])).toEqual([
    ["low", true],
    [undefined, true],
  ]);
  await chat.button(/^Context/).click();
  await chat.frame.getByText(/of 16,384 tokens\s+Instructions: \d+\s+Tools: \d+/).waitFor();
});

test("a task that ends while the window is not in front gives a sign", async ({ editor, page, runTask }) => {
  const setFocus = (isFocused) =>
    page.evaluate((value) => {
      document.hasFocus = () => value;
      document.dispatchEvent(new Event("visibilitychange"));
    }, isFocused);
  const isInFront = () => editor.inHost(({ window }) => window.state.focused);
  await setFocus(false);
  await expect.poll(isInFront).toBe(false);
  await runTask("Out of sight");
  await setFocus(true);
  await page.evaluate(() => delete document.hasFocus);
  await page.getByText("The task in “Out of sight” has ended.").first().waitFor({ state: "attached" });
});

test("in the narrowest sidebar, every control is in view, readable and reached by Tab", async ({
  files,
  model,
  chat,
  page,
  permit,
  configure,
}) => {
  const sash = await page.locator(".part.sidebar").boundingBox();
  const drag = async (from, to) => {
    await page.mouse.move(from, 300);
    await page.mouse.down();
    await page.mouse.move(to, 300, { steps: 3 });
    await page.mouse.up();
  };
  await drag(sash.x + sash.width, sash.x + 150);
  await expect.poll(() => chat.frame.evaluate(() => innerWidth)).toBeLessThan(175);
  const unusable = () =>
    chat.frame.evaluate(() =>
      [...document.querySelectorAll("button:enabled, textarea, input, summary")]
        .filter((control) => control.checkVisibility())
        .filter((control) => {
          const { left, right, width } = control.getBoundingClientRect();
          const isCutShort = [control, ...control.querySelectorAll("*")].some(
            (part) =>
              part.textContent &&
              part.scrollWidth > part.clientWidth + 1 &&
              part.clientWidth < 40 &&
              part.checkVisibility(),
          );
          return left < 0 || right > innerWidth || width < 16 || isCutShort || control.tabIndex < 0;
        })
        .map((control) => control.outerHTML.slice(0, 200)),
    );
  try {
    await permit({ run_command: "ask", write_file: "ask" });
    await configure({ "myagent.commandApproval": "chat", "myagent.reasoningEffort": "medium" });
    files.write({ "src/shopping-cart.js": "old\n" });
    model.queue(
      call("edit_file", { path: "src/shopping-cart.js", old_string: "old", new_string: "new" }),
      call("run_command", { command: "touch made.txt" }),
      call("write_file", { path: "src/another-file.js", content: "text\n" }),
      "Done:\n```js\nconst a = 1;\n```",
    );
    await chat.send("Work");
    for (const name of ["Allow", "Accept All"]) {
      await chat.button(name).click({ trial: true });
      expect(await unusable()).toEqual([]);
      await chat.button(name).focus();
      await page.keyboard.press("Enter");
    }
    await chat.ended();
    expect(await unusable()).toEqual([]);
  } finally {
    const narrow = await page.locator(".part.sidebar").boundingBox();
    await drag(narrow.x + narrow.width, sash.x + sash.width);
  }
});
