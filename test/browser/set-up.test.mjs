import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { expect, onTestFinished } from "vitest";
import { test } from "../rig/browser.mjs";
import { imitateOllama } from "../rig/local-servers.mjs";
import { call, httpError, startScriptedModel } from "../rig/scripted-model.mjs";
import { TEST_API_KEY } from "../rig/stage.mjs";

const TYPED_KEY = "sk-typed-not-a-real-key-51c2";

const settingOf = (editor, name) =>
  editor.inHost((vscode, key) => vscode.workspace.getConfiguration("myagent").get(key), name);

/** Types into the quick input that has `title`, and accepts. */
async function answer(page, title, text) {
  const widget = page.locator(".quick-input-widget", { hasText: title });
  await widget.locator(".quick-input-box input").fill(text);
  await page.keyboard.press("Enter");
}

async function setUp({ editor, page, model }, pickModel) {
  const finished = editor.command("myagent.setUpModel");
  await page.getByRole("option", { name: /Another server/ }).click();
  await answer(page, "base URL", `${model.url}/chat/completions`);
  await answer(page, "API key for", TYPED_KEY);
  await pickModel();
  await finished;
}

/** Notifications as the centre lists them, which does not depend on a toast still showing. */
async function notifications({ editor, page }) {
  await editor.command("notifications.showList");
  return page.locator(".notifications-center").innerText();
}

const lookAt = (editor, url) =>
  editor.inHost((_, value) => void Object.assign(process.env, { MYAGENT_LOCAL_SERVERS: value }), url);

function importFile(editor, file) {
  return editor.inHost(
    (vscode, name) => vscode.commands.executeCommand("myagent.importConfig", vscode.Uri.file(name)),
    file,
  );
}

test("Set Up Model lists the models, keeps the key secret and tests", async ({ editor, page, model, configure }) => {
  await configure({ "myagent.baseUrl": "", "myagent.model": "" });
  model.models = [{ id: "small" }, { id: "large", context_length: 32_768 }];
  await setUp({ editor, page, model }, () => page.getByRole("option", { name: /large.*32,768/ }).click());

  await expect.poll(() => notifications({ editor, page })).toContain("large answered");
  expect([await settingOf(editor, "baseUrl"), await settingOf(editor, "model")]).toEqual([model.url, "large"]);
  expect(model.requests.map(({ headers }) => headers.authorization)).toEqual([`Bearer ${TYPED_KEY}`]);
  expect(fs.readFileSync(path.join(editor.userData, "User/settings.json"), "utf8")).not.toContain(TYPED_KEY);
});

test("Add Profile finds a running server, and tells of its small window and of dry run", async ({
  editor,
  page,
  configure,
  model,
}) => {
  const local = await startScriptedModel();
  onTestFinished(() => Promise.all([local.close(), lookAt(editor, "")]));
  local.routes["GET /api/ps"] = () => ({ models: [{ name: "scripted", context_length: 4096 }] });
  local.queue(call("report_status", { status: "ready" }));
  await lookAt(editor, local.url);
  await configure({ "myagent.dryRun": true, "myagent.profiles": undefined, "myagent.profile": undefined });

  const finished = editor.command("myagent.addProfile");
  await answer(page, "profile's name", "手元");
  await page.getByRole("option", { name: /Running now/ }).click();
  await page.getByRole("option", { name: "scripted" }).click();
  await finished;
  for (const words of [/called the test's tool/, /4,096 tokens is enough only.*OLLAMA_CONTEXT_LENGTH/, /Dry run is on/])
    await expect.poll(() => notifications({ editor, page })).toMatch(words);
  const stored = await Promise.all(["profile", "profiles", "baseUrl"].map((name) => settingOf(editor, name)));
  expect(stored).toEqual(["手元", { 手元: { baseUrl: local.url, model: "scripted" } }, model.url]);
});

test("a model on this computer: the install step, a download that is paused and resumed, and a wider window", async ({
  editor,
  page,
  configure,
  answerDialog,
}) => {
  const ollama = await imitateOllama();
  onTestFinished(() => Promise.all([ollama.close(), lookAt(editor, "")]));
  await configure({ "myagent.baseUrl": "", "myagent.model": "" });
  const choose = (name) => page.getByRole("option", { name }).click();
  let finished = editor.command("myagent.setUpModel");
  await choose(/A model on this computer/);
  await page.getByRole("option", { name: /ollama.com\/install/ }).waitFor();
  await lookAt(editor, ollama.url);
  await choose(/Download Qwen3.*2.5 GB/);
  await answerDialog("Download");
  await page
    .locator(".notification-list-item", { hasText: "1 GB / 2.5 GB" })
    .getByRole("button", { name: "Cancel" })
    .click();
  await finished;
  expect(await settingOf(editor, "model")).toBe("");

  finished = editor.command("myagent.setUpModel");
  await choose(/A model on this computer/);
  await choose(/Download Qwen3/);
  await answerDialog("Download");
  await finished;
  const name = "qwen3:4b-instruct-2507-q4_K_M-16k";
  expect([await settingOf(editor, "model"), ollama.requests[0].body.model]).toEqual([name, name]);
  expect(await notifications({ editor, page })).not.toContain("only for small tasks");
});

test("Set Up Model corrects a URL that lacks /v1", async ({ editor, page, model }) => {
  const finished = editor.command("myagent.setUpModel");
  await page.getByRole("option", { name: /Another server/ }).click();
  await answer(page, "base URL", model.url.replace("/v1", ""));
  await answer(page, "API key for", TYPED_KEY);
  await page.getByRole("option", { name: "scripted" }).click();
  await finished;
  expect([await settingOf(editor, "baseUrl"), model.requests[0].headers.authorization]).toEqual([
    model.url,
    `Bearer ${TYPED_KEY}`,
  ]);
});

test("Set Up Model replaces a bad URL, and the old server's headers stay behind", async ({
  editor,
  page,
  model,
  configure,
  answerDialog,
}) => {
  await configure({ "myagent.baseUrl": "localhost:1/v1", "myagent.requestHeaders": { authorization: "Bearer old" } });
  await setUp({ editor, page, model }, async () => {
    await page.getByRole("option", { name: "scripted" }).click();
    expect(await answerDialog("Remove")).toContain("authorization would otherwise be sent");
  });
  expect(model.requests[0].headers.authorization).toBe(`Bearer ${TYPED_KEY}`);
});

test("cancelling Set Up Model leaves the working key alone", async ({ editor, page, model, runTask }) => {
  await setUp({ editor, page, model }, async () => {
    await page.getByRole("option", { name: "scripted" }).waitFor();
    await page.keyboard.press("Escape");
  });
  await runTask();
  expect(model.requests[0].headers.authorization).toBe(`Bearer ${TEST_API_KEY}`);
});

test("Set Up Model takes a typed name, and explains a refused key", async ({ editor, page, model }) => {
  model.models = [];
  model.queue(httpError(401, `No such key: ${TYPED_KEY}`));
  await setUp({ editor, page, model }, () => answer(page, "Which model?", "typed"));
  await expect.poll(() => notifications({ editor, page })).toMatch(/401: No such key: \[API key\].*Check the API key/s);
  expect(model.requests[0].body.model).toBe("typed");
});

test("Import config.json shows the changes first", async ({ editor, model, files, answerDialog, runTask }) => {
  const llm = { base_url: model.url, api_key: TYPED_KEY, model: "imported" };
  files.write({ "config.json": JSON.stringify({ llm, permissions: { run_command: "deny" } }) });
  const importAnd = async (button) =>
    (await Promise.all([answerDialog(button), importFile(editor, files.path("config.json"))]))[0];

  const shown = await importAnd("Cancel");
  expect(shown).toContain('myagent.model: "scripted" → "imported"');
  expect(shown).not.toContain(TYPED_KEY);
  expect(await settingOf(editor, "model")).toBe("scripted");

  await importAnd("Import");
  expect(await settingOf(editor, "permissions")).toMatchObject({ edit_file: "auto", run_command: "deny" });
  await runTask();
  expect(model.requests[0]).toMatchObject({
    headers: { authorization: `Bearer ${TYPED_KEY}` },
    body: { model: "imported" },
  });
});

test("Import config.json names the bad field, and changes nothing", async ({ editor, files }) => {
  files.write({ "config.json": JSON.stringify({ llm: { model: "imported", timeout: "soon" } }) });
  await expect(importFile(editor, files.path("config.json"))).rejects.toThrow(/Nothing was imported.*llm\.timeout/);
  expect(await settingOf(editor, "model")).toBe("scripted");
});

test("requests go through VS Code's http.proxy", async ({ model, configure, runTask }) => {
  // No resolver knows a name under .invalid, so only this proxy can lead to the model.
  const hosts = new Set();
  const proxy = http.createServer((request, response) => {
    const { host, pathname } = new URL(request.url);
    if (host !== "model.invalid") return response.writeHead(502).end();
    hosts.add(host);
    const options = { method: request.method, headers: request.headers };
    const relay = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    request.pipe(http.request(new URL(pathname, model.url), options, relay).on("error", () => response.destroy()));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => proxy.close().closeAllConnections());
  await configure({
    "http.proxy": `http://127.0.0.1:${proxy.address().port}`,
    "myagent.baseUrl": "http://model.invalid/v1",
  });
  expect(await runTask()).toMatchObject({ status: "done", answer: "Done." });
  expect([...hosts]).toEqual(["model.invalid"]);
  expect(model.requests[0].headers.authorization).toBe(`Bearer ${TEST_API_KEY}`);
});

test("the walkthrough opens at the first try, and leads to Set Up Model", async ({ editor, page }) => {
  await editor.command("myagent.getStarted");
  await page.locator(".gettingStartedContainer").getByText("Set Up Model", { exact: true }).click();
  await expect.poll(() => page.getByRole("option", { name: /A model on this computer/ }).count()).toBe(1);
});

test("the walkthrough knows of a model that was set before, and leaves a review the whole width", async ({
  editor,
  page,
  model,
  files,
  configure,
  runTask,
}) => {
  files.write({ "a.txt": "one\n" });
  await configure({ "myagent.permissions": undefined, "myagent.editApproval": "inline" });
  await editor.command("myagent.getStarted");
  await page.locator('.getting-started-step[data-step-id$="#model"] .complete').waitFor();
  model.queue(call("edit_file", { path: "a.txt", old_string: "one", new_string: "two" }));
  const task = runTask();
  await page.getByRole("tab", { name: /Review: a.txt/ }).waitFor();
  expect(await editor.inHost((vscode) => vscode.window.tabGroups.all.length)).toBe(1);
  await editor.command("myagent.rejectAll");
  await task;
});
