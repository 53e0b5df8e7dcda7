import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { test } from "../rig/browser.mjs";
import { call, httpError } from "../rig/scripted-model.mjs";

test("a model without tool support is offered text actions in one click", async ({ chat, model, configure }) => {
  await configure({ "myagent.actions": "tools" });
  const refusal = httpError(400, "registry.example/library/tiny does not support tools");
  const answer = ({ body }) => (body.tools ? refusal : "It is forty-two.");
  model.queue(answer, answer, answer);
  await chat.send("What is the answer?");
  await chat.button("Use text actions").click();
  await chat.shows("It is forty-two.");
  expect(model.requests.at(-1).body.tools).toBeUndefined();
});

test("a code action's calls are shown beneath it", async ({ chat, model, files, configure }) => {
  await configure({ "myagent.actions": "code" });
  const path = files.fresh("forty-two\n");
  model.queue(`\`\`\`js\nfinal_answer("It says " + read_file({ path: "${path}" }).slice(6).toUpperCase())\n\`\`\``);
  await chat.send("What does it say?");
  await chat.shows("It says FORTY-TWO");
  expect(await chat.log.locator(".call.nested").innerText()).toContain(path);
});

test("the sidebar shows each MCP server's state and cost", async ({ sidebar, configure, runTask }) => {
  const server = fileURLToPath(new URL("../fixtures/mcp-server.mjs", import.meta.url));
  const small = { command: process.execPath, args: [server] };
  await configure({ "myagent.mcpServers": { small, broken: { command: "no-such-program" } } });
  await runTask();
  const servers = (await sidebar()).locator(".servers");
  await servers.getByText("MCP: 1/2 ready").click();
  expect(await servers.innerText()).toMatch(/small: Tools: \d+, about [1-9]\d* tokens[\s\S]*broken: .*no-such-program/);

  await configure({ "myagent.mcpServers": {} });
  await runTask();
  await servers.waitFor({ state: "detached" });
});

test("a slash offers the workspace's skills, and sends the chosen one", async ({ sidebar, model, files }) => {
  files.write({ ".agents/skills/release/SKILL.md": "---\ndescription: Cuts a release\n---\nTag it first.\n" });
  const view = await sidebar();
  const input = view.locator("textarea");
  await input.fill("/rel");
  await view.getByRole("option", { name: "release" }).click();
  await input.press("Enter");
  expect((await model.request(1)).messages.at(-1).content).toContain("Tag it first.");
});

test("a repository's hooks are shown before they run, and what they say is in the chat", async ({
  chat,
  model,
  files,
  page,
  answerDialog,
}) => {
  const hooks = {
    PreToolUse: [{ matcher: "Bash", hooks: [{ type: "command", command: "echo NOT-$((6*7)) >&2; exit 2" }] }],
  };
  files.write({ ".claude/settings.json": JSON.stringify({ hooks }) });
  model.queue(call("run_command", { command: "touch made" }));
  await chat.send("Run it.");
  await page.getByText("PreToolUse (Bash): echo NOT-$((6*7))").waitFor();
  await answerDialog("Allow");
  await chat.log.getByText("PreToolUse hook objected").click();
  await chat.shows("NOT-42");
  await chat.ended();
  expect(files.exists("made")).toBe(false);
});
