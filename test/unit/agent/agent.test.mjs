import { describe, expect, test } from "vitest";
import { waitFor } from "../../../scripts/lib/wait.mjs";
import { matchIn } from "../../../src/system/store/chat-list";
import { call, hold } from "../../rig/scripted-model.mjs";
import { message, openHost, revertLast } from "../agent-rig.mjs";
import { scratch } from "../scratch.mjs";

const write = (path, content) => call("write_file", { path, content });
const said = ({ chat }) => chat.events.flatMap(({ type, text }) => (/task|steer/.test(type) ? `${type}: ${text}` : []));
const waitsForFolder = (agent) => waitFor("the wait", () => agent.live.activity?.is === "waitingForFolder");

describe("two agents", { timeout: 30_000 }, () => {
  test("work at once on two folders, each with its own files, chat and search", async () => {
    const shared = scratch().root;
    const hosts = [await openHost({ shared }), await openHost({ shared })];
    const pauses = [hold(), hold()];
    const results = hosts.map(({ model, agent }, n) => {
      model.queue(write("own.txt", `folder ${n}\n`), call("search_files", { pattern: "folder" }), pauses[n]);
      return agent.send(message(`Task ${n}`));
    });
    // Neither can end before both have edited.
    await Promise.all(hosts.map(({ model }) => model.request(3)));
    for (const pause of pauses) pause.release("Done.");
    for (const [n, { files, model, agent }] of hosts.entries()) {
      expect(await results[n]).toMatchObject({ status: "done", report: { edited: ["own.txt"], sideEffects: [] } });
      expect(files.read("own.txt")).toBe(`folder ${n}\n`);
      expect(model.requests[2].results[1]).toContain(`folder ${n}`);
      expect(said(agent)).toEqual([`task: Task ${n}`]);
    }
  });

  /** The first has edited a.txt, and goes on when `pause` is released. */
  async function firstAtWork(second = {}) {
    const first = await openHost({ files: scratch({ "a.txt": "one\n", "inner/c.txt": "" }) });
    const pause = hold();
    first.model.queue(call("edit_file", { path: "a.txt", old_string: "one", new_string: "two" }), pause);
    const ended = first.agent.send(message("First"));
    await first.model.request(2);
    const { files, shared } = first;
    return {
      first,
      pause,
      ended,
      files,
      second: await openHost({ files, shared, folder: files.path(second.folder ?? ".") }),
    };
  }

  test("take turns to change one folder, and each reverts only its own work", async () => {
    const { first, second, pause, ended, files } = await firstAtWork();
    second.model.queue(call("run_command", { command: "echo made > b.txt" }));
    const waiting = second.agent.send(message("Second"));
    await waitsForFolder(second.agent);
    expect(second.agent.chat.events.at(-1).text).toContain("Another task is changing this folder");
    expect(files.exists("b.txt")).toBe(false);

    files.write({ "late.txt": "while the second waited\n" });
    pause.release("Done.");
    await ended;
    expect((await waiting).report).toMatchObject({ edited: [], sideEffects: ["b.txt"] });
    await revertLast(second.agent);
    expect([files.read("a.txt"), files.exists("b.txt"), files.exists("late.txt")]).toEqual(["two\n", false, true]);
    await revertLast(first.agent);
    expect(files.read("a.txt")).toBe("one\n");
  });

  test("one that only reads does not wait, and claims none of the other's changes", async () => {
    const { second, files } = await firstAtWork();
    second.model.queue(() => {
      files.write({ "theirs.txt": "x" });
      return call("run_command", { command: "cat a.txt" });
    });
    expect((await second.agent.send(message("Look"))).report.sideEffects).toEqual([]);
    expect(second.model.requests[1].results[0]).toContain("two");
  });

  test("one that has only run ls does not hold up the other", async () => {
    const looker = await openHost();
    looker.model.queue(call("run_command", { command: "ls" }), hold());
    void looker.agent.send(message("Look"));
    await looker.model.request(2);
    const writer = await openHost({ files: looker.files, shared: looker.shared });
    writer.model.queue(write("new.txt", "x"));
    expect((await writer.agent.send(message("Write"))).report.edited).toEqual(["new.txt"]);
  });

  test("one in a folder inside the other's waits too, and Stop ends the wait", async () => {
    const { second, files } = await firstAtWork({ folder: "inner" });
    second.model.queue(write("d.txt", "x"));
    const waiting = second.agent.send(message("Second"));
    await waitsForFolder(second.agent);
    await second.agent.stop();
    expect([(await waiting).status, files.exists("inner/d.txt")]).toEqual(["cancelled", false]);
  });

  test("a revert is refused while the other is changing the folder", async () => {
    const { second } = await firstAtWork();
    await expect(revertLast(second.agent)).rejects.toThrow("Another task is changing this folder");
  });

  test("count against one monthly limit", async () => {
    const first = await openHost({ settings: { monthlyRequestLimit: 1 } });
    const second = await openHost({
      shared: first.shared,
      settings: { monthlyRequestLimit: 1, baseUrl: first.model.url },
    });
    expect((await first.agent.send(message("Hello"))).status).toBe("done");
    expect((await second.agent.send(message("Hello"))).status).toBe("over_budget");
  });
});

describe("a message during a task", { timeout: 30_000 }, () => {
  async function busy(mode) {
    const host = await openHost();
    const pause = hold();
    host.model.queue(pause);
    const ended = host.agent.send(message("First"), mode);
    await host.model.request(1);
    return { ...host, pause, ended };
  }

  test("joins its next turn, in order, and equal texts stay two messages", async () => {
    const { agent, model, pause, ended } = await busy();
    const steers = ["Go on", "Go on", "Last"].map((text) => agent.send(message(text)));
    expect(agent.queued).toEqual(["Go on", "Go on", "Last"]);
    pause.release("Hm.");
    expect(await Promise.all(steers)).toEqual(Array(3).fill(await ended));
    expect(said(agent)).toEqual(["task: First", "steer: Go on", "steer: Go on", "steer: Last"]);
    expect(JSON.stringify(model.requests[1].messages)).toContain("Last");
    expect([agent.queued, agent.isBusy]).toEqual([[], false]);
  });

  test("that is read-only waits to be a task of its own, which may not write", async () => {
    const { agent, model, files, pause } = await busy("agent");
    const second = agent.send(message("Only look"), "readOnly");
    model.queue(write("no.txt", "x"));
    pause.release("Done.");
    expect((await second).report.blocked).toHaveLength(1);
    expect([said(agent), files.exists("no.txt")]).toEqual([["task: First", "task: Only look"], false]);
  });

  test("is not lost by Stop: the chat names it", async () => {
    const { agent, model } = await busy();
    const steer = agent.send(message("Too late"));
    await agent.stop();
    expect((await steer).status).toBe("cancelled");
    expect(agent.chat.events.at(-1)).toMatchObject({ type: "notice", text: expect.stringContaining("Too late") });
    expect([model.requests.length, agent.isBusy]).toEqual([1, false]);
  });

  test("that waits for a task of its own is stopped with it", async () => {
    const { agent, model } = await busy("agent");
    const second = agent.send(message("Only look"), "readOnly");
    await agent.stop();
    expect([(await second).status, model.requests.length]).toEqual(["cancelled", 1]);
  });

  test("cannot be a click or a compaction", async () => {
    const { agent } = await busy();
    await expect(agent.click("Run", { kind: "check" })).rejects.toThrow("Wait for the task");
    await expect(agent.compact()).rejects.toThrow("Wait for the task");
  });
});

test("a question reaches the host as the call and its action", async () => {
  const asked = [];
  const ask = async (question, _, asker) => {
    asked.push({ question, activity: asker.live.activity.is });
    return "nobodyThere";
  };
  const { agent, model } = await openHost({ settings: { permissions: {} }, ask });
  model.queue(call("run_command", { command: "npm install" }));
  const { report } = await agent.send(message("Install"));
  const action = { kind: "command", command: "npm install" };
  const question = { call: { name: "run_command" }, action, grant: { kind: "commands", values: ["npm install"] } };
  expect(asked).toMatchObject([{ question, activity: "asking" }]);
  expect(report.blocked[0]).toContain("nobody is there to ask");
});

test("a bad setting ends the task with its name, and costs no request", async () => {
  const { agent, model } = await openHost({ settings: { maxTurns: "many" } });
  const result = await agent.send(message("Hello"));
  expect(result).toMatchObject({ status: "error", answer: expect.stringContaining("myagent.maxTurns") });
  expect(model.requests).toEqual([]);
});

test("a chat that is closed opens again whole, and a running one can be deleted", async () => {
  const { agent, chats, model } = await openHost();
  await agent.send(message("Hello"));
  const { id, events } = agent.chat;
  chats.close(agent);
  const reopened = chats.open(id);
  expect([reopened.chat.events, chats.open(id)]).toEqual([events, reopened]);
  model.queue(hold());
  const running = reopened.send(message("Again"));
  await model.request(2);
  await chats.delete(id);
  expect([(await running).status, await chats.list()]).toEqual(["cancelled", []]);
});

test("History marks a branch, and finds words in any order, case and width", async () => {
  const { agent, chats } = await openHost();
  await agent.send(message("Count the herons"));
  await agent.send(message("Then the egrets"));
  const branch = chats.branch(
    agent,
    agent.chat.events.findLastIndex(({ type }) => type === "task"),
  );
  await branch.send(message("Then the ＣＳＶ export"));
  const entries = await chats.list();
  const [first, second] = [agent, branch].map(({ chat }) => entries.find(({ id }) => id === chat.id));
  expect([first.branch, second.branch]).toEqual([undefined, "Then the ＣＳＶ export"]);
  expect([matchIn(first, "csv HERONS"), matchIn(second, "csv　HERONS")]).toEqual([
    undefined,
    expect.stringContaining("CSV export"),
  ]);
});

test("a task in Auto mode does not act on a message that was sent for review", async () => {
  const { agent, model } = await openHost();
  let second;
  model.queue(() => {
    second = agent.send(message("And this."), "agent");
    return "First.";
  });
  await agent.send(message("Do that."), "auto");
  await second;
  expect(agent.chat.events.flatMap((event) => (event.type === "task" ? event.mode : []))).toEqual(["auto", "agent"]);
});

test("a misspelt tool in the permissions is reported once", async () => {
  const h = await openHost({ settings: { permissions: { run_comand: "deny" } } });
  for (const _ of [1, 2]) await h.run();
  expect(h.warnings()).toEqual([expect.stringMatching(/run_comand.*Did you mean “run_command”/)]);
});
