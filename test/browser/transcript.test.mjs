import fs from "node:fs";
import { createRequire } from "node:module";
import { expect } from "vitest";
import { test } from "../rig/browser.mjs";
import { call, calls, chunk, DONE, frames, hold, httpError } from "../rig/scripted-model.mjs";

const MARKDOWN = `## Found
**Bold** &amp; plain, in \`src/a.js:3\`. <b id="raw">x</b> ![p](http://127.0.0.1:9/p.png) [c](command:myagent.newChat)

\`\`\`js
const a = "text"; // why
\`\`\`

| Function | Before |
| --- | --- |
| total | 300 |`;
const reasoned = (text) =>
  frames(chunk({ reasoning_content: "Private thought." }), chunk({ content: text }), chunk({}, "stop"), DONE);
const paragraphs = (word) => Array.from({ length: 60 }, (_, index) => `${word} ${index}`).join("\n\n");

function cursor(vscode) {
  const editor = vscode.window.activeTextEditor;
  return editor && `${vscode.workspace.asRelativePath(editor.document.uri)}:${editor.selection.start.line + 1}`;
}

test("Markdown renders, code copies, and a reference opens at its line", async ({ chat, model, files, editor }) => {
  files.write({ "src/a.js": "1;\n2;\n3;\n" });
  model.queue(reasoned(MARKDOWN));
  await chat.send("Look");
  await chat.ended();
  await chat.shows("Bold & plain");
  expect(await chat.log.locator(".hljs-keyword").innerText()).toBe("const");
  expect(await chat.log.locator("#raw, img, a").count()).toBe(0);
  expect(await chat.log.getByText("Private thought.").isVisible()).toBe(false);
  await chat.log.getByText("Reasoning").click();
  await chat.shows("Private thought.");

  await chat.log.locator(".code").getByRole("button", { name: "Copy" }).click();
  await expect.poll(() => editor.inHost((vscode) => vscode.env.clipboard.readText())).toBe('const a = "text"; // why');
  await chat.button("src/a.js:3").click();
  await expect.poll(() => editor.inHost(cursor)).toBe("src/a.js:3");
});

test("a call shows its live output, and unfolds to its result or diff", async ({ chat, model, files }) => {
  const path = files.fresh("old\n");
  files.write({
    "wait.js": `console.log("under way"); setInterval(() => fs.existsSync("go") && process.exit(3), 20); var fs = require("fs");`,
  });
  model.queue(
    calls([
      ["run_command", { command: "node wait.js" }],
      ["edit_file", { path, old_string: "old", new_string: "new" }],
    ]),
  );
  await chat.send("Work");
  await chat.shows("under way");
  expect(await chat.frame.getByRole("status").innerText()).toBe("Running a command");
  files.write({ go: "" });
  await chat.ended();
  await chat.frame.getByText("Turn 2/50").waitFor();
  await chat.button(/^Run node wait\.js exit 3/).click();
  await chat.shows("Exit code: 3");
  await chat.button(/^Edit scratch/).click();
  expect(await chat.log.locator(".hljs-addition").innerText()).toMatch(/^\+\s*new$/);
});

test("scrolling follows the stream until the user scrolls up", async ({ chat, model }) => {
  const scroller = chat.frame.locator(".scroller");
  const gap = () => scroller.evaluate((each) => each.scrollHeight - each.scrollTop - each.clientHeight);
  const reply = hold(paragraphs("First"));
  model.queue(reply);
  await chat.send("Talk");
  await chat.shows("First 59");
  await expect.poll(gap).toBeLessThan(8);
  await scroller.evaluate((each) => each.scrollTo(0, 100));
  await chat.button("Go to the latest message").waitFor();
  reply.release(paragraphs("Second"));
  await chat.ended();
  expect(await scroller.evaluate((each) => each.scrollTop)).toBe(100);
  await chat.button("Go to the latest message").click();
  await expect.poll(gap).toBeLessThan(8);
});

test("an ending offers its remedy, on the last task only", async ({ chat, model, configure, page }) => {
  await configure({ "myagent.maxTurns": 1 });
  model.queue(httpError(401, "No such key"), call("list_files"), "Finished.");
  await chat.send("Try");
  await chat.button("Set API Key").click();
  await page.locator(".quick-input-widget", { hasText: "API key for" }).waitFor();
  await page.keyboard.press("Escape");
  await chat.button("Retry").click();
  await chat.button("Continue").click();
  await chat.shows("Finished.");
  expect(await chat.log.locator(".ending button").count()).toBe(0);
});

test("the end card opens the changes, and offers a check", async ({ chat, model, files, page, editor, permit }) => {
  await permit({ run_command: "ask" });
  files.write({ "package.json": JSON.stringify({ scripts: { test: "node -e 0" } }) });
  const write = (path) => ["write_file", { path, content: "text\n" }];
  model.queue(calls([write("one.txt"), write("deep/two.txt")]));
  await chat.send("Write");
  await chat.button(/^two\.txt deep \+1/).click();
  await page.locator(".tab", { hasText: "deep/two.txt" }).waitFor();
  await chat.button("Open all changes").click();
  await expect.poll(() => page.locator(".multiDiffEntry:visible").count()).toBe(2);

  await chat.shows("Unverified");
  await chat.button("Verify future tasks with npm test").click();
  await chat.log.locator(".offer").waitFor({ state: "detached" });
  await permit({});
  model.queue(calls([write("three.txt")]));
  await chat.send("Write more");
  await chat.log.getByText("Tests pass", { exact: true }).click();
  await chat.shows("Edited: three.txt");
  await editor.inHost((vscode) => vscode.workspace.getConfiguration("myagent").update("verifyCommand", undefined));
});

test("axe finds nothing serious in any theme", async ({ chat, model, files, permit, configure, show }) => {
  const axe = fs.readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
  await chat.frame.evaluate(axe);
  const violations = () =>
    chat.frame.evaluate(async () =>
      (await window.axe.run(document, { iframes: false, preload: false, resultTypes: ["violations"] })).violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
    );
  expect(await violations()).toEqual([]);

  const path = files.fresh("old\n");
  files.write({ "src/a.js": "" });
  await show(path);
  await permit({ write_file: "ask" });
  model.queue(
    calls([
      ["edit_file", { path, old_string: "old", new_string: "new" }],
      ["read_file", { path: "missing" }],
    ]),
    reasoned(MARKDOWN),
    httpError(401),
    call("write_file", { path: "src/new.txt", content: "text\n" }),
  );
  await chat.send("Work");
  await chat.button(/^Edit scratch/).click();
  await chat.log.locator(".verdicts summary").click();
  await chat.send("Fail");
  await chat.button("Retry").click();
  await chat.button("Accept All").waitFor();
  await chat.send("Meanwhile");
  await chat.input.fill("@");
  await chat.frame.getByRole("listbox").waitFor();

  for (const [theme, kind] of [
    ["Default Dark Modern", "dark"],
    ["Default Light Modern", "light"],
    ["Default High Contrast", "high-contrast"],
  ]) {
    await configure({ "workbench.colorTheme": theme });
    await chat.frame.locator(`body.vscode-${kind}`).waitFor();
    // Contrast is judged only for what is in view.
    for (const top of [0, 10_000]) {
      await chat.frame.locator(".scroller").evaluate((each, to) => each.scrollTo(0, to), top);
      expect(await violations(), theme).toEqual([]);
    }
  }
});
