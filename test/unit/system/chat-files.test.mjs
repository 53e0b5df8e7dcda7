import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { inspect } from "../../../src/core/context/inspector";
import { messagesOf } from "../../../src/core/context/messages";
import { markdownOf } from "../../../src/core/views/export";
import { itemsOf, slim } from "../../../src/core/views/transcript";
import { encode } from "../../../src/model/encode";
import { ChatFile } from "../../../src/system/store/chat-file";
import { listChats } from "../../../src/system/store/chat-list";
import { Lock } from "../../../src/system/store/lock";
import { scratch } from "../scratch.mjs";

const HEADER = '{"type":"chat","version":1}\n';
const SAVED = fs.readFileSync(new URL("../../fixtures/stored/chat-v1.jsonl", import.meta.url), "utf8");
const task = (text) => ({ type: "task", mode: "agent", text, attachments: [], images: [] });
const line = (text) => `${JSON.stringify(task(text))}\n`;
const textsOf = (chat) => chat.events.map(({ text }) => text);

/** A folder of chats. With `content`, it holds the chat "old". */
function storage(content) {
  const files = scratch(content === undefined ? {} : { "old/chat.jsonl": content });
  const warnings = [];
  const hooks = {
    redact: (text) => text,
    onEvent() {},
    onCreated() {},
    onOutputShared() {},
    onWarning: (text) => warnings.push(text),
  };
  return {
    ...files,
    warnings,
    hooks,
    create: () => new ChatFile(files.root, hooks),
    load: (id = "old") => ChatFile.load(files.root, id, hooks),
  };
}

afterEach(() => vi.restoreAllMocks());

test("a request from before there was a choice of API is shown as it was sent", () => {
  const calls = [{ id: "c1", name: "list_files", arguments: "{}" }];
  const echo = { reasoning_details: [{ type: "reasoning.text", signature: "SIG" }] };
  const setup = { type: "setup", system: "S", tools: [{ name: "list_files" }] };
  const events = [
    setup,
    { ...task("Look"), images: ["data:image/png;base64,AAAA"] },
    { type: "reply", text: "", calls, echo, origin: "o" },
    { type: "result", callId: "c1", text: "a.js" },
    setup,
    { type: "request", model: "claude", origin: "o", omit: ["image_url", "stream_options"] },
  ];
  const chat = storage(HEADER + events.map((event) => `${JSON.stringify(event)}\n`).join("")).load();
  const sent = {
    model: "claude",
    messages: [
      { role: "system", content: "S" },
      {
        role: "user",
        content: "Look\n[An image was attached here. It is left out of this request, so you cannot see it.]",
      },
      {
        role: "assistant",
        content: "",
        tool_calls: [{ id: "c1", type: "function", function: { name: "list_files", arguments: "{}" } }],
        ...echo,
      },
      { role: "tool", tool_call_id: "c1", content: "a.js" },
    ],
    tools: [{ type: "function", function: { name: "list_files" } }],
    stream: true,
  };
  expect(inspect(chat.events, 5, "request", { encode })).toBe(JSON.stringify(sent, null, 2));
});

test("a chat saved by version 0.1 can be shown, listed, exported and continued", async () => {
  const { load, root, read } = storage(SAVED);
  const chat = load();
  expect(chat.events.at(-1)).toMatchObject({
    status: "done",
    report: { task: "passing", grounds: { is: "noProof" }, edited: ["cart.js"] },
  });
  const calls = itemsOf(chat.events.map(slim), 0).filter(({ kind }) => kind === "call");
  expect(calls.map(({ result }) => result.name)).toEqual(["run_command", "read_file", "edit_file", "run_command"]);
  expect(await listChats(root)).toMatchObject([{ id: "old", title: "Make the failing test pass" }]);
  expect(markdownOf(chat.events)).toMatch(/^# Make the failing test pass\n\n## User.*```diff.*> done \(passing\)/s);
  chat.add(task("Go on"));
  const roles = messagesOf(chat.events, { origin: "", omit: [] }).map(({ role }) => role);
  expect(roles.join(" ")).toBe("system user assistant tool tool assistant tool assistant user");
  expect(read("old/chat.jsonl").startsWith(SAVED)).toBe(true);
});

test("a last line torn at any byte loses only itself", () => {
  const last = Buffer.from(line("二つ目"));
  for (let length = 1; length < last.length; length++) {
    const { load } = storage(Buffer.concat([Buffer.from(HEADER + line("one")), last.subarray(0, length)]));
    load().add(task("three"));
    expect(textsOf(load())).toEqual(length === last.length - 1 ? ["one", "二つ目", "three"] : ["one", "three"]);
  }
});

test.each([
  ["a damaged line", `${HEADER}{"ty\n${line("one")}`, /Line 2 of .* is damaged/],
  ["an event without its fields", `${HEADER}{"type":"task"}\n${line("one")}`, /Line 2 of .* is damaged/],
  ["no header", line("one"), /Line 1 of .* is damaged/],
  ["bytes that are not text", "\0\u0001\u0002", /Line 1 of .* is damaged/],
  ["a later version", `{"type":"chat","version":3}\n${line("one")}`, /later version/],
])("a file with %s is reported, left alone and still listed", async (_, content, report) => {
  const { load, read, root } = storage(content);
  expect(load).toThrow(report);
  expect(read("old/chat.jsonl")).toBe(content);
  expect(await listChats(root)).toHaveLength(1);
});

test.each([
  ["still has it open", () => {}],
  ["has written and closed it", (first) => first.close()],
])("a second writer goes on in a copy when the first %s", (_, then) => {
  const { load, warnings, write, read } = storage(HEADER + line("one"));
  write({ "old/outputs/1.txt": "whole output" });
  const [first, second] = [load(), load()];
  first.add(task("first"));
  then(first);
  second.add(task("second"));
  expect(textsOf(load())).toEqual(["one", "first"]);
  expect(textsOf(load(second.id))).toEqual(["one", "second"]);
  expect(read(`${second.id}/outputs/1.txt`)).toBe("whole output");
  expect(warnings).toEqual([expect.stringContaining("Another window")]);
});

test.each([
  ["that has ended", () => spawnSync(process.execPath, ["-e", "0"]).pid, 0],
  ["whose id is in use again, once it is stale", () => process.pid, 60_000],
])("a lock left by a process %s is taken over", (_, pidOf, age) => {
  const files = scratch({ "chat.pid": String(pidOf()) });
  fs.mkdirSync(files.path("chat.lock"));
  const then = new Date(Date.now() - age);
  fs.utimesSync(files.path("chat.lock"), then, then);
  const lock = Lock.take(files.path("chat"));
  expect([lock?.isHeld, Lock.take(files.path("chat"))]).toEqual([true, undefined]);
  lock.release();
});

test.each([
  ["the next event", (chat) => chat.add(task("four")), ["one", "two", "three", "four"]],
  ["closing", (chat) => chat.close(), ["one", "two", "three"]],
])("a full disk is reported once, and %s saves what waited", (_, then, expected) => {
  const { create, load, warnings } = storage();
  const chat = create();
  chat.add(task("one"));
  const append = fs.appendFileSync;
  const full = vi.spyOn(fs, "appendFileSync").mockImplementation((file, text) => {
    append(file, text.slice(0, 9));
    throw new Error("ENOSPC: no space left on device");
  });
  chat.add(task("two"));
  chat.add(task("three"));
  expect(warnings).toEqual([expect.stringContaining("no space left")]);
  full.mockRestore();
  then(chat);
  expect(textsOf(load(chat.id))).toEqual(expected);
});

test("a branch leaves the chat that it came from whole", () => {
  const { load, hooks } = storage(HEADER + line("one") + line("two"));
  const branch = load().branch(1, hooks);
  branch.add(task("other"));
  expect([textsOf(load()), textsOf(load(branch.id))]).toEqual([
    ["one", "two"],
    ["one", "other"],
  ]);
});

test("a chat in which nothing was said is not listed", async () => {
  const { create, root } = storage();
  create().add({ type: "notice", level: "info", text: "Turns: 0" });
  expect(await listChats(root)).toEqual([]);
});

test("a result cannot break out of its fence in an export", () => {
  const call = { id: "a", name: "read_file", arguments: '{"path":"a.md"}' };
  const events = [
    task("Read\nit"),
    { type: "reply", text: "", calls: [call] },
    { type: "result", callId: "a", text: "```\n# Not a heading" },
  ];
  expect(markdownOf(events)).toBe(
    "# Read it\n\n## User\n\nRead\nit\n\n**read_file**\n\n````\n> a.md\n```\n# Not a heading\n````\n",
  );
});
