import { expect, onTestFinished } from "vitest";
import { test } from "../rig/browser.mjs";
import { call, say, startScriptedModel } from "../rig/scripted-model.mjs";

async function secondServer(configure, more) {
  const large = await startScriptedModel();
  onTestFinished(() => large.close());
  await configure({
    "myagent.profiles": { large: { baseUrl: large.url, model: "big" } },
    "myagent.profile": undefined,
    ...more,
  });
  return large;
}

test("one click switches the profile, and the chat shows its cache and cost", async ({ chat, model, configure }) => {
  const large = await secondServer(configure, { "myagent.requestHeaders": { "x-team": "heron" } });
  const usage = { prompt_tokens: 100, completion_tokens: 1, prompt_tokens_details: { cached_tokens: 75 }, cost: 0.25 };
  large.queue(say("Because.", { usage }));
  await chat.button("large").click();
  await chat.isIn("large");
  await chat.send("Why?");
  await chat.ended();
  expect(await chat.frame.locator(".meters").innerText()).toMatch(/Cached 75%\s+\$0\.25/);

  await chat.button("Default").click();
  await chat.isIn("Default");
  await chat.send("Why not?");
  await chat.ended(2);
  const sent = ({ requests }) => requests.map(({ body, headers }) => [body.model, headers["x-team"]]);
  expect([sent(large), sent(model)]).toEqual([[["big", undefined]], [["scripted", "heron"]]]);
});

test("when the budget runs out, the task goes on with another profile", async ({ chat, model, configure, files }) => {
  const large = await secondServer(configure, { "myagent.monthlyRequestLimit": 1 });
  files.write({ "a.txt": "heron\n" });
  model.queue(call("read_file", { path: "a.txt" }));
  large.queue(({ results }) => `It says ${results[0].match(/heron/)}.`);
  await chat.send("What is in the file?");
  await chat.button("Go on with large").click();
  await chat.shows("It says heron.");
});

test("a workspace cannot choose the profile", async ({ editor, configure, model, runTask }) => {
  await secondServer(configure);
  const choose = (vscode) => vscode.workspace.getConfiguration("myagent").update("profile", "large", false);
  await expect(editor.inHost(choose)).rejects.toThrow(/User settings/);
  await runTask();
  expect(model.requests).toHaveLength(1);
});
