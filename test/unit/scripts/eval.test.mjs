import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { PARTS, sourceWithout } from "../../../eval/ablation.mjs";
import { attempt } from "../../../eval/attempt.mjs";
import { arms, printedOnly, question } from "../../../eval/experiment.mjs";
import { judge } from "../../../eval/judge.mjs";
import { readOptions, selectTasks } from "../../../eval/options.mjs";
import { loadPolyglot } from "../../../eval/polyglot.mjs";
import { startProxy } from "../../../eval/proxy.mjs";
import { reportOf } from "../../../eval/report.mjs";
import { openResults } from "../../../eval/results.mjs";
import { bugTasks, largeTasks, tasks } from "../../../eval/tasks/index.mjs";
import { tokensOf } from "../../../eval/tokens.mjs";
import { writeFiles } from "../../../eval/workspace.mjs";
import { startScriptedModel } from "../../rig/scripted-model.mjs";
import { scratch } from "../scratch.mjs";

function expectOnlyReferenceToPass(task) {
  const { root } = scratch();
  writeFiles(root, task.files);
  // Repeating the question and the files' names is no answer.
  expect(judge(task, root, `${task.prompt} ${Object.keys(task.files)}`).solved).toBe(false);
  writeFiles(root, task.reference.files);
  expect(judge(task, root, task.reference.answer)).toEqual({ solved: true });
}

test.each([...tasks, ...bugTasks, ...largeTasks, arms[0]])(
  "$id fails untouched, and passes on its reference",
  { timeout: 30_000 },
  expectOnlyReferenceToPass,
);

test("there are at least 20 tasks, and a third is held out", () => {
  expect(new Set(tasks.map(({ id }) => id)).size).toBeGreaterThanOrEqual(20);
  expect(selectTasks(tasks, "held-out")).toHaveLength(tasks.length / 3);
});

test.each(largeTasks)("$id has a hundred files, and names none", ({ files, prompt }) => {
  expect(Object.keys(files).length).toBeGreaterThanOrEqual(100);
  expect(Object.keys(files).filter((file) => prompt.includes(file.split("/").at(-1)))).toEqual([]);
});

test("code that exits early does not pass", () => {
  const [task] = selectTasks(tasks, "off-by-one");
  const { root } = scratch({ ...task.files, "sum.js": "process.exit(0);" });
  expect(judge(task, root, "").solved).toBe(false);
});

test("polyglot exercises load without their tests or examples", { timeout: 30_000 }, () => {
  const exercise = (language, [solution, stub], [test, tests], proof) => {
    const config = { files: { solution: [solution], test: [test], example: [".meta/proof"] } };
    const files = { [solution]: stub, [test]: tests, ".meta/proof": proof, ".docs/instructions.md": "Make two." };
    return Object.entries({ ...files, ".meta/config.json": JSON.stringify(config) }).map(([name, text]) => [
      `${language}/exercises/practice/two/${name}`,
      text,
    ]);
  };
  const spec = 'xtest("two", () => require("assert").equal(require("./two"), 2));';
  const unittest = "import unittest, two\nclass T(unittest.TestCase):\n  def test(self): assert two.n == 2\n";
  const checkout = scratch(
    Object.fromEntries([
      ...exercise("javascript", ["two.js", ""], ["two.spec.js", spec], "module.exports = 2;"),
      ...exercise("python", ["two.py", "n = 0"], ["two_test.py", unittest], "n = 2"),
    ]),
  );
  const loaded = loadPolyglot(checkout.root);
  expect(loaded.map(({ id, files }) => [id, ...Object.keys(files)])).toEqual([
    ["javascript-two", "two.js"],
    ["python-two", "two.py"],
  ]);
  expect(loaded[0].prompt).toMatch(/^Make two\.\n\n.*two\.js/);
  expect(loaded[0].needs).toThrow("need Jest");

  const standIn =
    'global.test = (_, f) => f(); global.xtest = () => {}; require(process.cwd() + "/" + process.argv[2]);';
  checkout.write({ "javascript/node_modules/jest/bin/jest.js": standIn });
  loaded.forEach(expectOnlyReferenceToPass);
  expect(() => loadPolyglot(scratch().root)).toThrow("has no");
});

test.each([
  ["seen\n[Last expression]\n3", "seen"],
  ["[list_files returned]\na.txt\n[read_file returned]\n   1: a", "(no output)"],
  ["[read_file returned]\nERROR: b does not exist.", "(no output)"],
  ["[list_files returned]\na.txt\nERROR: x is not defined", "ERROR: x is not defined"],
])("the weakened arms observe %j as %j", (observation, expected) => {
  expect(printedOnly(observation)).toBe(expected);
});

test("the proxy counts, caps and rewrites, and no arm sees the layout or an example that prints", async () => {
  const model = await startScriptedModel();
  onTestFinished(model.close);
  const messages = [
    { role: "system", content: "Act. You see prints and its last expression:\nprint(f({}))" },
    { role: "user", content: '<context name="workspace layout">\na.txt\n</context>\n\nDescribe.' },
    { role: "assistant", content: "list_files({})" },
    { role: "user", content: "[Last expression]\na.txt" },
  ];
  for (const { rewrite } of arms.slice(0, 3)) {
    const proxy = await startProxy({ baseUrl: model.url, apiKey: "key" }, { maxReply: 9, rewrite });
    onTestFinished(proxy.close);
    const body = JSON.stringify({ messages, stream: true });
    await (await fetch(`${proxy.url}/chat/completions`, { method: "POST", body })).text();
    expect(proxy.exchanges()).toMatchObject([{ reply: "Done.", usage: { prompt_tokens: 100 } }]);
  }
  expect(model.requests[0]).toMatchObject({ headers: { authorization: "Bearer key" }, body: { max_tokens: 9 } });
  expect(model.requests.map(({ messages }) => messages.map(({ content }) => content))).toEqual([
    ["Act. You see prints:\nf({})", question.prompt, "list_files({})", "(no output)"],
    [expect.stringContaining("ALWAYS"), question.prompt, "list_files({})", "(no output)"],
    ["Act. You see prints:\nf({})", question.prompt, "list_files({})", "[Last expression]\na.txt"],
  ]);
});

test("the proxy lets an agent ask which server it has, and lets no uncounted prompt through", async () => {
  const seen = [];
  const server = http.createServer(async (request, response) => {
    seen.push(`${request.url} ${await text(request)}`);
    response.end("{}");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const proxy = await startProxy({ baseUrl: `http://127.0.0.1:${server.address().port}/v1` });
  onTestFinished(() => [proxy, server].map((each) => each.close()));
  const root = proxy.url.replace(/\/v1$/, "");
  await fetch(`${root}/props?model=a`);
  for (const route of ["/api/generate", "/api/chat"])
    await fetch(root + route, { method: "POST", body: '{"model":"a","prompt":"Hello"}' });
  await fetch(new URL("/props", root));
  expect(seen).toEqual(["/props?model=a ", '/api/generate {"model":"a"}']);
});

const posixTest = test.skipIf(process.platform === "win32");

/** Tries a task with a stand-in for Aider, which runs `code`, makes one request and exits with 0 whatever the answer. */
function attemptAsPeer(baseUrl, code = "") {
  const request = `fetch(process.env.OPENAI_API_BASE + "/chat/completions", { method: "POST", body: '{"messages":[]}' })`;
  const { root } = scratch({ "peer.cjs": `#!/usr/bin/env node\n${code}\n${request}.then((r) => r.text(), () => {});` });
  const aider = path.join(root, "peer.cjs");
  fs.chmodSync(aider, 0o755);
  const options = { agent: "aider", aider, maxTurns: 5, timeLimit: 600 };
  const [task] = selectTasks(tasks, "off-by-one");
  return { root, tried: attempt(task, { endpoint: { baseUrl, model: "m" }, options, scratch: root, onRequest() {} }) };
}

posixTest("a dead server ends the run, and gives another agent no score", { timeout: 30_000 }, async () => {
  const model = await startScriptedModel();
  await model.close();
  await expect(attemptAsPeer(model.url).tried).rejects.toThrow("The task could not be run");
});

posixTest("what an agent installs globally with npm goes to the task's own home", { timeout: 30_000 }, async () => {
  const model = await startScriptedModel();
  onTestFinished(model.close);
  const { root, tried } = attemptAsPeer(model.url, 'require("child_process").execSync("npm prefix -g > prefix.txt");');
  expect((await tried).result).toMatchObject({ status: "done", solved: false, requests: 1, changed: ["prefix.txt"] });
  expect(fs.readFileSync(path.join(root, "workspace/prefix.txt"), "utf8").trim()).toBe(path.join(root, "home/npm"));
});

test.each(Object.keys(PARTS))("MyAgent's source can lose its %s", (part) => {
  expect(sourceWithout(part)).not.toContain(PARTS[part].expression);
});

test("a reply that was ended early still costs tokens, and a refused request none", () => {
  const request = { messages: [{ role: "user", content: "word ".repeat(100) }] };
  const whole = { request, reply: "", usage: { prompt_tokens: 1000, completion_tokens: 10 } };
  const tokens = tokensOf([whole, { request, reply: "one two three" }, { request, reply: "busy", status: 503 }]);
  expect(tokens).toMatchObject({ requestsWithoutUsage: 1, tokensOut: 13 });
  expect(tokens.tokensIn).toBeGreaterThan(1100);
});

test("the cost of a solved task includes that of the failed ones", () => {
  const result = (solved) => ({ id: "x", solved, requests: 3, tokensIn: 90, tokensOut: 10, seconds: 5 });
  expect(reportOf([result(true), result(false)], {})).toContain(
    "All: 1 of 2 solved; 6 requests, 200 tokens, 10 s; per solved task, 6.00 requests, 200 tokens, 10 s.",
  );
});

test("a task that ran out of time is counted apart, unless it was solved by then", () => {
  const result = (solved, status) => ({ id: "x", solved, status, requests: 1, tokensIn: 1, tokensOut: 1, seconds: 1 });
  expect(reportOf([result(true, "timed_out"), result(false, "timed_out"), result(false, "done")], {})).toContain(
    "All: 1 of 3 solved, and 1 unsolved at the time limit;",
  );
});

test("a run resumes only under the same conditions", () => {
  const { root } = scratch();
  openResults(root, { model: "a" }, {}).save({ id: "x" }, []);
  expect(openResults(root, { model: "a" }, {}).find("x")).toEqual({ id: "x" });
  expect(() => openResults(root, { model: "b" }, {})).toThrow("differs in model");
  expect(openResults(root, { model: "b" }, { fresh: true }).find("x")).toBeUndefined();
});

test.each(["--max-turns=0", "--actions=both", "--agent=pi", "--name=..", "--without=luck"])(
  "%s is refused",
  (argument) => {
    expect(() => readOptions([argument])).toThrow(argument.split("=")[0]);
  },
);
