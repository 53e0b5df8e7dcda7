import { expect, test } from "vitest";
import { block } from "../../disk-world.mjs";
import { call, world } from "../../world.mjs";

const linesTo = (count, line = (n) => `entry ${n} = ${((n * 2654435761) % 1e9).toString(36)}`) =>
  Array.from({ length: count }, (_, n) => `${line(n + 1)}\n`).join("");
const LONG = linesTo(2600);
const write = (content) => call("write_file", { path: "a.txt", content });
const read = (more) => call("read_file", { path: "a.txt", ...more });

async function after(text, script, options) {
  const w = world({ files: { "a.txt": text }, script, ...options });
  await w.run();
  return [w.files["a.txt"], w.results().at(-1)];
}

test.each([
  ["a file that was never read", linesTo(60), [write("one more\n")]],
  ["a file of one line", "precious\n", [write("other\n")]],
  ["a line that is like the new one", "server-01.example.com\n", [write("server-02.example.com\n")]],
  ["the part past a page", LONG, [read({ limit: 300 }), write(`${linesTo(300)}one more\n`)]],
  ["one line among many that it repeats", linesTo(60), [write(linesTo(60).replace(/entry 30 .*\n/, ""))]],
  ["a file that a second try still has not read", linesTo(60), [write("one more\n"), write("one more\n")]],
])("write_file does not remove %s", async (_, text, script) => {
  expect(await after(text, script)).toEqual([text, expect.stringMatching(/^ERROR: .*have not seen/)]);
});

test.each([
  ["read", "a\nb\n", [read()], "c\n"],
  ["read in pages", linesTo(6), [read({ limit: 3 }), read({ offset: 4 })], "c\n"],
  ["printed by a command", "old text\n", [call("run_command", { command: "cat a.txt" })], "c\n"],
  ["written by the model", "", [write("first\n")], "c\n"],
  ["only added to", linesTo(60), [], `${linesTo(60)}more\n`],
  ["repeated with small changes", "[net]\nretries = 3\n", [], "[net]\nretries = 5\n"],
])("write_file replaces what was %s", async (_, text, script, content) => {
  expect((await after(text, [...script, write(content)], { print: () => text }))[0]).toBe(content);
});

test("a block does not replace a function of which only the start was shown", async () => {
  const code = (steps) =>
    `def total():\n${linesTo(steps, (n) => `    step_${((n * 2654435761) % 1e9).toString(36)}()`)}`;
  const script = [read({ path: "a.py", limit: 10 }), block("a.py", `${code(9)}    return 1\n`)];
  const w = world({ files: { "a.py": code(3000) }, script, settings: { actions: "text" } });
  await w.run();
  expect([w.files["a.py"] === code(3000), w.results().at(-1)]).toEqual([
    true,
    expect.stringContaining("have not seen"),
  ]);
});
