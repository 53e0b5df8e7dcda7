import { expect, test } from "vitest";
import { Input } from "../../../src/cli/interface/input";

const UP = "\x1b[A";

test("Up recalls the newest message first, also when the stored ones arrive after it", () => {
  const input = new Input({ requestRender() {}, terminal: { rows: 24 } }, () => {});
  for (const keys of ["just sent", "\r"]) input.handleInput(keys);
  input.addEarlier(["oldest", "older"]);

  const recalled = [1, 2, 3].map(() => {
    input.handleInput(UP);
    return input.getText();
  });
  expect(recalled).toEqual(["just sent", "older", "oldest"]);
});
