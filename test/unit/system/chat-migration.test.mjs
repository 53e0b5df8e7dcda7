// The fixtures were stored by the releases themselves: task-v1 and chat-v1 by 7aa47b1, journal-v1 by cb238f6.
import fs from "node:fs";
import { expect, test } from "vitest";
import { migrated } from "../../../src/system/store/chat-migration";
import { openHost, revertLast } from "../agent-rig.mjs";
import { scratch } from "../scratch.mjs";

const fixture = (name) => new URL(`../../fixtures/stored/${name}`, import.meta.url);
const eventsIn = (name) => fs.readFileSync(fixture(name), "utf8").trim().split("\n").slice(1).map(JSON.parse);
const migrateAll = (events) => events.map((event, index) => migrated(event, events.slice(0, index)));

test.each(["chat-v1.jsonl", "task-v1/chats/old/chat.jsonl", "journal-v1/chats/finished/chat.jsonl"])(
  "%s gets every field that today's code relies on, and a second pass changes nothing",
  (name) => {
    const events = migrateAll(eventsIn(name));
    for (const setup of events.filter(({ type }) => type === "setup")) expect(setup.actions).toBe("tools");
    expect(events.at(-1).report).toMatchObject({
      confined: 0,
      checks: [],
      grounds: { is: expect.any(String) },
      unchecked: { ranPrograms: true },
    });
    expect(migrateAll(events)).toEqual(events);
  },
);

test("a remedy that is gone becomes the one that took its place", () => {
  const end = { ...eventsIn("chat-v1.jsonl").at(-1), remedy: "useCodeActions" };
  expect(migrated(end, []).remedy).toBe("useTextActions");
});

test("a finished task, and one that was killed during a command, are reverted from what was stored", async () => {
  const config = JSON.stringify({ llm: { model: "scripted" }, settings: { allowedCommands: ["true"] } });
  const files = scratch({ "a.txt": "two\n", "b.txt": "two\n", "config.json": config });
  const storage = scratch().root;
  fs.cpSync(fixture("journal-v1"), storage, { recursive: true });
  const { chats } = await openHost({ files, storage });
  const [killed] = chats.openInterrupted();
  await killed.settled();
  await revertLast(killed);
  expect([files.read("a.txt"), files.read("b.txt")]).toEqual(["two\n", "one\n"]);
  await revertLast(chats.open("finished"));
  expect([files.read("a.txt"), files.read("config.json")]).toEqual(["one\n", config]);
});
