// Invariant 3, against a fault in the building of messages.
import { expect, test, vi } from "vitest";
import { call, world } from "../../world.mjs";

const fault = vi.hoisted(() => ({ spoil: (messages) => messages }));
vi.mock("../../../../src/core/context/messages", async (original) => {
  const real = await original();
  return { ...real, messagesOf: (...args) => fault.spoil(real.messagesOf(...args)) };
});

test.each([
  ["tools", call("read_file", { path: "a" })],
  ["text", "<read>a</read>"],
])(
  "with %s actions, no request leaves without the newest result, though an older one has its text",
  async (actions, read) => {
    const w = world({ files: { a: "A" }, settings: { actions }, script: [read, read] });
    fault.spoil = (messages) => (w.results().length === 2 ? messages.slice(0, -1) : messages);
    const end = await w.run("What is in it?");
    expect(w.results()[0]).toBe(w.results()[1]);
    expect([end.status, end.answer, w.requests.length]).toEqual(["error", expect.stringContaining("missing"), 2]);
  },
);

test("a result under another call's id does not count", async () => {
  const w = world({ files: { a: "A" }, script: [call("read_file", { path: "a" })] });
  fault.spoil = (messages) => messages.map((each) => (each.callId ? { ...each, callId: "other" } : each));
  expect((await w.run()).answer).toContain("missing");
});
