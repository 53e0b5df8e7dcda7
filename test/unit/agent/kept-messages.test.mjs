// The chat keeps what the user gave it.
import fs from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { waitFor } from "../../../scripts/lib/wait.mjs";
import { itemsOf } from "../../../src/core/views/transcript";
import { call, hold } from "../../rig/scripted-model.mjs";
import { message, openHost } from "../agent-rig.mjs";
import { world } from "../world.mjs";

const IMAGE = "data:image/png;base64,AAAA";

describe("a chat", { timeout: 30_000 }, () => {
  test("keeps the answer so far at Stop, for the user and the model", async () => {
    const { agent, model } = await openHost();
    model.queue(hold("1. Move the table. 2."));
    const running = agent.send(message("Plan"));
    await waitFor("the text", () => agent.live.text.endsWith("2."));
    await agent.stop();
    expect(await running).toMatchObject({ status: "cancelled", turns: 0 });
    await agent.send(message("Only step 1"));
    expect(model.requests[1].messages.slice(-2)).toMatchObject([
      { role: "assistant", content: "1. Move the table. 2." },
      { role: "user", content: expect.stringMatching(/stopped your reply.*Only step 1/s) },
    ]);
  });

  test("comes back from a reload read-only, with the messages that waited, and sends none by itself", async () => {
    const { agent, model, chats } = await openHost();
    model.queue(hold());
    void agent.send(message("Plan"), "readOnly");
    await model.request(1);
    const waiting = { ...message("And this"), images: [IMAGE] };
    void agent.send(waiting);
    chats.close(agent);
    await agent.stop();
    for (const _ of ["once", "again"]) {
      const back = chats.open(agent.chat.id);
      const unsent = back.chat.events.flatMap((event) => event.unsent ?? []);
      expect([back.mode, unsent]).toEqual(["readOnly", [{ message: waiting, mode: "readOnly" }]]);
      chats.close(back);
    }
    expect(model.requests).toHaveLength(1);
  });

  test("that the disk refuses stays open and listed until it is saved", async () => {
    const { agent, chats } = await openHost();
    const full = vi.spyOn(fs, "appendFileSync").mockImplementation(() => {
      throw new Error("ENOSPC");
    });
    await agent.send(message("Remember this")).finally(() => full.mockRestore());
    expect([agent.canClose, await chats.list()]).toMatchObject([false, [{ title: "Remember this" }]]);
    await waitFor("the next try", () => agent.canClose);
    chats.close(agent);
    expect(chats.eventsOf(agent.chat.id)).toEqual(agent.chat.events);
  });

  test.skipIf(process.platform === "win32")("that branches can still read and stop a background command", async () => {
    const { agent, chats, model, files } = await openHost({ settings: { verifyCommand: "off" } });
    const command = "echo up; until [ -e go ]; do sleep 0.05; done; echo later; touch said; sleep 60";
    model.queue(call("run_command", { command, background: true }));
    await agent.send(message("Serve"));
    const branch = chats.branch(agent, agent.chat.events.length);
    files.write({ go: "" });
    await waitFor("the output", () => files.exists("said"));
    model.queue(call("read_output", { id: "o1", stop: true }));
    await branch.send(message("Stop it"));
    expect(model.requests.at(-1).results.at(-1)).toMatch(/later.*stopped/is);
  });
});

test.each([
  [[], false],
  [["images"], true],
])("with %j refused, an image is marked as left out: %s", async (refused, isLeftOut) => {
  const w = world({ traits: { refused } });
  await w.run("What is this?", { images: [IMAGE] });
  const sent = JSON.stringify(w.requests[0].messages);
  const { areImagesLeftOut } = itemsOf(w.events, 0).find(({ event }) => event.type === "task");
  expect([areImagesLeftOut, sent.includes("left out"), sent.includes(IMAGE)]).toEqual([
    isLeftOut,
    isLeftOut,
    !isLeftOut,
  ]);
});
