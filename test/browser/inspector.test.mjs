import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { test } from "../rig/browser.mjs";
import { call, httpError } from "../rig/scripted-model.mjs";
import { TEST_API_KEY } from "../rig/stage.mjs";

const COUNT = `node -e "for (let n = 1; n <= 20000; n++) console.log('line ' + n)"`;

/** Runs a task in the empty chat, and resolves to the index of its first result. */
async function indexOfResult(vscode) {
  const types = [];
  const { onEvent } = await vscode.extensions.getExtension("myagent.myagent").activate();
  const listening = onEvent(({ type }) => types.push(type));
  await vscode.commands.executeCommand("myagent.runTask", "Count.");
  listening.dispose();
  return types.indexOf("result");
}

async function inspect(vscode, index, aspect) {
  await vscode.commands.executeCommand("myagent.inspect", index, aspect);
  return vscode.window.activeTextEditor.document.getText();
}

/** The text of each file under `folder` whose path matches. */
function textsIn(folder, pattern) {
  const files = fs.readdirSync(folder, { recursive: true }).filter((name) => pattern.test(name));
  return files.map((name) => fs.readFileSync(path.join(folder, name), "utf8")).join("\n");
}

test("the inspector shows a result at each stage, read-only", async ({ editor, model }) => {
  model.queue(call("run_command", { command: COUNT }));
  const index = await editor.inHost(indexOfResult);
  const open = (aspect) => editor.inHost(inspect, index, aspect);
  const next = model.requests[1];

  expect((await open("returned")).match(/^line \d+$/gm)).toHaveLength(20_000);
  expect(await open("observation")).toBe(next.results[0]);
  expect(JSON.parse(await open("request"))).toEqual(next.body);
  const cuts = await open("cuts");
  expect(cuts).toMatch(/\d+ of 20000 lines omitted/);
  await editor.command("type", { text: "typed" });
  expect(await editor.inHost((vscode) => vscode.window.activeTextEditor.document.getText())).toBe(cuts);
});

test("the log has each turn, and neither it nor the chat has the key", async ({ editor, model, files, runTask }) => {
  files.write({ "notes.txt": TEST_API_KEY });
  model.queue(
    call("read_file", { path: "notes.txt" }),
    call("run_command", { command: `echo ${TEST_API_KEY}` }),
    httpError(401, `Never heard of ${TEST_API_KEY}`),
  );
  expect((await runTask(`My key is ${TEST_API_KEY}`)).status).toBe("error");

  const log = () => textsIn(editor.userData, /myagent\.myagent[\\/]MyAgent\.log$/);
  await expect.poll(log).toContain("Never heard of [API key]");
  expect(log()).toMatch(/reply in \d+ ms, 100 tokens in, 10 out: read_file notes\.txt/);
  expect(log()).toMatch(/run_command: ok in \d+ ms \(.+\)/);
  const chats = textsIn(editor.userData, /myagent\.myagent.*\.(jsonl|txt)$/);
  expect(chats).toContain("My key is [API key]");
  // A leak that was cut short is still a leak.
  expect(log() + chats).not.toContain(TEST_API_KEY.slice(0, 16));
});
