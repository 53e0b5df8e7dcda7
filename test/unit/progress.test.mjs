import { expect, test } from "vitest";
import { likelyCheck } from "../../src/core/harness/likely-check";
import { call, world } from "./world.mjs";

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

test.each([
  [{ "package.json": '{ "scripts": { "test": "vitest" } }' }, "npm test"],
  [{ "package.json": '{ "scripts": { "test": "echo \\"Error: no test specified\\" && exit 1" } }' }, undefined],
  [{ "Cargo.toml": "[package]" }, "cargo test"],
  [{ "go.mod": "module demo" }, "go test ./..."],
  [{ "tests/test_app.py": "" }, "pytest"],
  [{ "notes.txt": "" }, undefined],
])("the likely check of %j is %s", async (files, command) => {
  const workspace = {
    resolve: (path) => ({ path, named: path }),
    read: async ({ path }) => (path in files ? { text: files[path] } : undefined),
    list: async () => ({ items: Object.keys(files).map((path) => ({ path })) }),
  };
  expect(await likelyCheck(workspace)).toBe(command);
});
