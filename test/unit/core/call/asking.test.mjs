// The model's questions, and its plan.
import { expect, test } from "vitest";
import { recapOf } from "../../../../src/core/context/recap";
import { formatPlan, planOf } from "../../../../src/core/views/plan";
import { call as served } from "../../../rig/scripted-model.mjs";
import { message, openHost } from "../../agent-rig.mjs";
import { call, calls, world } from "../../world.mjs";

const QUESTION = { question: "Which store?", options: ["SQLite", "Postgres"] };
const asked = (agent) => expect.poll(() => agent.live.activity?.is, { timeout: 20_000 }).toBe("inquiring");

test("a typed message answers the question, in the same task and only once", async () => {
  const { agent, model } = await openHost();
  model.queue(served("ask_user", QUESTION));
  const running = agent.send(message("Store the orders."));
  await asked(agent);
  expect(await agent.send(message("Файлы, me@example.com"))).toEqual(await running);
  expect(model.requests.at(-1).results).toEqual(["The user answered: Файлы, me@example.com"]);
  expect(agent.chat.events.filter(({ type }) => type === "task" || type === "steer")).toHaveLength(1);
});

test("Stop closes the question", async () => {
  const { agent, model } = await openHost();
  model.queue(served("ask_user", QUESTION));
  const running = agent.send(message("Store the orders."));
  await asked(agent);
  await agent.stop();
  expect([(await running).status, agent.answer("late")]).toEqual(["cancelled", false]);
});

test("other agents' form of a question works, and with nobody there the model decides", async () => {
  const options = QUESTION.options.map((label) => ({ label, description: "…" }));
  const script = [call("AskUserQuestion", { questions: [{ ...QUESTION, options }] }), call("ask_user", QUESTION)];
  const w = world({ script, answers: ["SQLite"] });
  await w.run("Plan it.", { mode: "readOnly" });
  expect(w.ofType("result")[0].inquiry).toEqual({ ...QUESTION, answer: "SQLite" });
  expect(w.results()[1]).toContain("Decide for yourself");
  const { parameters } = w.requests[0].tools.find((tool) => tool.function.name === "ask_user").function;
  expect(parameters.properties.options).toMatchObject({ type: "array", items: { type: "string" } });
});

test("an edit that was written before the answer does not run", async () => {
  const w = world({
    script: [calls(["ask_user", QUESTION], ["write_file", { path: "a", content: "" }])],
    answers: ["No"],
  });
  await w.run();
  expect([w.files, w.results()[1]]).toEqual([{}, expect.stringContaining("before the user had answered")]);
});

const beside = (text) => ({ ...call("list_files"), text });
const planIn = (w) => formatPlan(planOf(w.events));

test("the plan is the checklist beside the calls, outlives compaction, and ends with its task", async () => {
  const script = [
    beside("Plan:\n1. [ ] **Read**\n2. [ ] Write"),
    beside("- [x] Read"),
    beside("```md\n- [ ] Other\n```"),
  ];
  const w = world({ script });
  await w.run();
  expect(planIn(w)).toBe("- [x] Read\n- [ ] Write");
  expect(recapOf(w.events, w.events.length, "", 4000)).toContain(planIn(w));
  await w.run("Something else.");
  expect(planIn(w)).toBe("");
});

test("a plan that was made in read-only mode stays for the task that carries it out", async () => {
  const w = world({ script: ["- [ ] Add the cache\n- [ ] Test it"] });
  await w.run("Plan a cache.", { mode: "readOnly" });
  await w.run("Carry out the plan.");
  expect(planOf(w.events)).toHaveLength(2);
});

test("a plan alone is not the work", async () => {
  const w = world({
    script: ["- [ ] Add the cache\n- [ ] Test it", call("write_file", { path: "cache", content: "" })],
  });
  expect((await w.run("Add a cache.")).report.edited).toEqual(["cache"]);
});

test("a model that calls a tool for it keeps a plan too", async () => {
  const todos = [
    { content: "Read", status: "completed" },
    { content: "Write", status: "in_progress" },
  ];
  const w = world({ script: [call("TodoWrite", { todos })] });
  await w.run();
  expect(planIn(w)).toBe("- [x] Read\n- [ ] Write");
});
