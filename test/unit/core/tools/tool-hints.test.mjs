// Mistakes that a real model made in the eval, and how the runtime saves the turn.
import { expect, test } from "vitest";
import { protectedBy } from "../../../../src/core/paths/protected-paths";
import { codeProtocol } from "../../../../src/core/protocols/code";
import { replaceIn } from "../../../../src/core/text/matching";
import { editFile } from "../../../../src/core/tools/edit-file";
import { notFound } from "../../../../src/core/tools/files";
import { runCommand } from "../../../../src/core/tools/run-command";
import { recoverFromText } from "../../../../src/model/text-calls";

function contextOf(files) {
  const hits = Object.entries(files).map(([path, text]) => ({ path, line: 1, text }));
  const workspace = {
    resolve: (path) => ({ path, named: path }),
    kindOf: () => undefined,
    read: async ({ path }) => ({ text: files[path], checkWritable() {} }),
    search: async ({ accepts }) => ({ items: hits.filter(({ path }) => accepts(path)), complete: true }),
  };
  return { workspace, isProtected: protectedBy([".env"]) };
}

const missIn = (files) =>
  editFile
    .prepare({ path: "a.js", old_string: "total", new_string: "sum" }, contextOf({ "a.js": "{}", ...files }))
    .catch((error) => error.message);

test("a cwd that is no folder is told what to use", async () => {
  await expect(runCommand.prepare({ command: "npm test", cwd: "AGENTS" }, contextOf({}))).rejects.toThrow('cwd "."');
});

test("a path that is like no other is told which one to list", async () => {
  const { workspace } = contextOf({});
  const empty = { ...workspace, list: async () => ({ items: [] }) };
  await expect(notFound(empty, workspace.resolve("workspace"))).rejects.toThrow('list_files with path "."');
});

test("an edit of the wrong file names the right one, unless that is protected", async () => {
  expect(await missIn({ "sum.js": "let total;", ".env": "total=1" })).toContain("old_string is in sum.js. Read");
});

test.each([{}, { b: "total", c: "total", d: "total", e: "total" }])("no file is suggested among %j", async (files) => {
  expect(await missIn(files)).not.toContain("is in");
});

test.each([
  [true, "calc is still in b.js."],
  [false, ""],
])("replacing all of a name (%s) tells which other files still use it", async (replace_all, remark) => {
  const context = contextOf({ "a.js": "calc()", "b.js": "calc(1)", "c.js": "calculate()", ".env": "calc=1" });
  const args = { path: "a.js", old_string: "calc", new_string: "total", replace_all };
  expect((await editFile.prepare(args, context)).files[0].remark).toBe(remark);
});

test.each([
  ["RATE = 0.08", "RATE = 0.10", true],
  ["0.08", "0.10", false],
  ["RATE = 0.10\nOLD = 1", "RATE = 0.10", false],
])("a miss of %j for %j is said to be made already: %s", (target, replacement, isSaid) => {
  const { miss } = replaceIn("# Tax\nRATE = 0.10\n", target, replacement, false);
  expect(miss.includes("already at line 2")).toBe(isSaid);
});

const tagged = (...calls) => `<tool_call>${JSON.stringify(calls)}</tool_call>`;
const READ = { name: "read_file", arguments: { path: "a" } };
const withoutTools = (text) => recoverFromText({ text, reasoning: "", calls: [], hitLimit: false }, []);

test.each([
  [[READ], 'read_file({"path":"a"})'],
  [[READ, { name: "my-server__ping" }], 'print(read_file({"path":"a"}))\nmy_server__ping({})'],
  [[{ name: "final_answer", arguments: { text: "Port 80." } }], 'final_answer("Port 80.")'],
])("with code actions, the tagged calls %j become a block", (calls, script) => {
  expect(codeProtocol.restate(withoutTools(tagged(...calls)))).toMatchObject({
    text: `\`\`\`js\n${script}\n\`\`\``,
    calls: [],
  });
});

test.each([`It sends ${tagged(READ)}`, `${tagged(READ)} is the form.`, tagged(), JSON.stringify(READ)])(
  "with code actions, %s stays an answer",
  (text) => expect(withoutTools(text).text).toBe(text),
);
