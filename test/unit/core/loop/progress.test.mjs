import { expect, test } from "vitest";
import { call, world } from "../../world.mjs";

test("a repeated command that keeps changing files is progress, and stalls once it stops changing them", async () => {
  const w = world({ files: { "queue.txt": "" }, fallback: call("run_command", { command: "./next-item" }) });
  w.print = () => {
    if (w.commands.length <= 12) w.files["queue.txt"] += "done\n";
    return "ok";
  };
  const { status, turns } = await w.run();
  expect(status).toBe("stalled");
  expect(turns).toBe(16);
});
