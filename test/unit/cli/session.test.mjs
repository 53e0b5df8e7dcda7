import { expect, test, vi } from "vitest";
import { Session } from "../../../src/cli/session";

test("@ and / complete while the stored chats are still being read", async () => {
  let finishReading;
  const stored = new Promise((resolve) => {
    finishReading = resolve;
  });
  const chats = { create: () => ({ setMode() {} }), list: () => stored };
  const screen = { offer: vi.fn(), remember: vi.fn() };
  const offering = new Session({ chats, terminal: {}, options: {}, quit: new AbortController() }).offerTo(screen);
  expect(screen.offer).toHaveBeenCalledOnce();

  finishReading([{ messages: ["newer"] }, { messages: ["older"] }]);
  await offering;
  expect(screen.remember).toHaveBeenCalledWith(["older", "newer"]);
});
