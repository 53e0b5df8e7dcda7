import fc from "fast-check";
import { expect, test } from "vitest";
import { applyHunks, hunksBetween, merge } from "../../../../src/core/text/hunks";
import { refusePlaceholder } from "../../../../src/core/text/placeholder";
import { call, world } from "../../world.mjs";

async function use(text, name, args, options) {
  const w = world({ files: { "a.txt": text }, script: [call(name, { path: "a.txt", ...args })], ...options });
  // A write may replace only what the model has been shown.
  await w.run(undefined, { attachments: name === "write_file" ? [{ label: "a.txt", text }] : [] });
  return { text: w.files["a.txt"], result: w.results()[0] };
}

const edit = (text, old_string, new_string) => use(text, "edit_file", { old_string, new_string });
const numberedLines = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");

test.each([
  ["CRLF", "a\r\nb\r\n", "a\nb", "a\nx\nb", "a\r\nx\r\nb\r\n"],
  ["lone CR", "a\rb\r", "a\nb", "a\nx\nb", "a\rx\rb\r"],
  ["mixed line ends", "a\r\nb\nc\r\n", "b", "b\nx", "a\r\nb\nx\nc\r\n"],
  ["no final newline", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
  ["replacement patterns", "OLD\n", "OLD", "$& $1 &amp;", "$& $1 &amp;\n"],
  ["tabs", "if x:\n\ty = 1\n", "    y = 1", "    if z:\n        y = 2", "if x:\n\tif z:\n\t\ty = 2\n"],
  ["a deeper block", "{\n    a\n    b\n}\n", "a\nb", "a\nx\nb", "{\n    a\n    x\n    b\n}\n"],
  ["curly quotes", "say “it’s old”\n", `say "it's old"`, `say "it's new"`, "say “it’s new”\n"],
  ["single quotes", "f('a')\n", 'f("a")', 'f("a", "b")', "f('a', 'b')\n"],
  ["pasted line numbers", "a\nb\n", "   2: b", "   2: c", "a\nc\n"],
])("edit_file keeps the file's own form: %s", async (_, before, from, to, after) => {
  expect((await edit(before, from, to)).text).toBe(after);
});

test.each([
  ["several matches", "x\ny\nx\n", "x", /lines 1, 3/],
  ["several loose matches", "\ta()\nb\n\t\ta()\n", "  a()", /lines 1, 3/],
  ["a near miss", "one\nconst total = 1;\n", "const totl = 1;", /2: const total = 1;/],
])("%s changes nothing, and says where to look", async (_, before, from, hint) => {
  const { text, result } = await edit(before, from, "z");
  expect(text).toBe(before);
  expect(result).toMatch(/^ERROR:/);
  expect(result).toMatch(hint);
});

test("write_file keeps line ends and the final newline", async () => {
  expect((await use("a\r\nb\r\n", "write_file", { content: "a\nc" })).text).toBe("a\r\nc\r\n");
  expect((await use("a\nb", "write_file", { content: "a\nc\n" })).text).toBe("a\nc");
});

test.each(["// ... rest unchanged", "# ... existing code ...", "<!-- ... -->", "// 以下省略", "... rest of the file"])(
  "%j cannot stand for code",
  (line) => expect(() => refusePlaceholder(numberedLines(9), `line 1\n${line}\n`)).toThrow(/real code/),
);

test("a placeholder is refused in a file that grew, and spread syntax is not one", () => {
  expect(() => refusePlaceholder(numberedLines(5), `${"new\n".repeat(9)}// ... rest unchanged\n`)).toThrow();
  for (const line of ["  ...rest,", "[...existing, item]", "...remaining"]) refusePlaceholder("old\n", `${line}\n`);
});

test("a partly accepted review writes the accepted hunks, and tells the model the rest", async () => {
  const before = numberedLines(9);
  const { text, result } = await use(
    before,
    "write_file",
    { content: before.replace("line 2", "TOP").replace("line 8", "BOTTOM") },
    {
      settings: { editApproval: "inline", permissions: { write_file: "ask" } },
      review(file) {
        file.accept(0);
        file.reject(1, "Too loud");
      },
    },
  );
  expect(text).toBe(before.replace("line 2", "TOP"));
  expect(result).toMatch(/rejected part[\s\S]*BOTTOM[\s\S]*Too loud/);
});

test("changes merge unless they collide", () => {
  expect(merge("a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n")).toBe("A\nb\nC\n");
  expect(merge("a\nb\n", "A\nb\n", "x\nb\n")).toBeUndefined();
});

const anyText = fc.string({ unit: fc.constantFrom("a", "b", " ", "é", "\n", "\r\n", "\r"), maxLength: 40 });

test("all the hunks between any two texts make the second", () => {
  const property = fc.property(anyText, anyText, (a, b) => applyHunks(a, hunksBetween(a, b)) === b);
  fc.assert(property, { seed: 4, numRuns: 500 });
});

test("edit_file changes nothing around its match, whatever the line ends", async () => {
  const property = fc.asyncProperty(anyText, anyText, async (head, tail) => {
    expect((await edit(`${head}OLD${tail}`, "OLD", "$&")).text).toBe(`${head}$&${tail}`);
  });
  await fc.assert(property, { seed: 4, numRuns: 150 });
});

test("Stop while an edit waits for a language server writes nothing", async () => {
  const w = world({ script: [call("write_file", { path: "a.txt", content: "x" })], beforeEdit: () => w.stop() });
  expect((await w.run()).status).toBe("cancelled");
  expect([w.files, w.ofType("result")[0].outcome]).toEqual([{}, "interrupted"]);
});

test("the key's stand-in never replaces the key", async () => {
  const before = '{\n  "api_key": "sk-unit-not-a-real-key"\n}\n';
  const { text, result } = await use(before, "write_file", { content: '{\n  "api_key": "[API key]",\n  "a": 1\n}\n' });
  expect([text, result]).toEqual([before, expect.stringContaining("hides the real key")]);
  expect(() => refusePlaceholder("Old words.\n", "Logs show [API key] instead.\n")).not.toThrow();
});

test.each([
  "// rest of the code",
  "# Existing code here",
  "// The other methods remain the same",
  "/* other fields unchanged */",
  "// Existing validation stays the same",
  "# rest of the class definition follows",
  "// (rest of the file stays as is)",
  "// 残りのコードは同じです",
  "# остальной код без изменений",
])("%s stands for code", (line) => expect(() => refusePlaceholder("a\nb\n", `${line}\nc\n`)).toThrow(/real code/));

test.each([
  "# All other requests end up here",
  "// The rest of the file is parsed lazily",
  "// Other callers expect the same order",
  "# Existing users are redirected here",
  "// その他のリクエストはそのまま通す",
  "# остальные коды ошибок обрабатываются ниже",
])("%s is an ordinary comment", (line) => expect(() => refusePlaceholder("a\nb\n", `${line}\nc\n`)).not.toThrow());

test.each([
  ["adds a final newline", "a", "a\n", "a\n"],
  ["adds one in the file's own form", "a\r\nb", "a\nb\n", "a\r\nb\r\n"],
  ["converts to LF", "a\r\nb\r\n", "a\nb\n", "a\nb\n"],
  ["converts to CRLF", "a\nb\n", "a\r\nb\r\n", "a\r\nb\r\n"],
  ["keeps both beside another change", "a\r\nb", "a\nc\n", "a\r\nc"],
])("write_file %s", async (_, text, content, expected) => {
  expect((await use(text, "write_file", { content })).text).toBe(expected);
});

test("a change to thousands of lines is counted line by line, and keeps each line's end", async () => {
  const text = Array.from({ length: 6000 }, (_, n) => (n % 2 ? "}\n" : `old ${n % 7}\r\n`)).join("");
  const after = await use(text, "edit_file", { old_string: "old", new_string: "new", replace_all: true });
  expect([after.text === text.replaceAll("old", "new"), after.result]).toEqual([
    true,
    expect.stringContaining("+3000 -3000"),
  ]);
});

test.each([
  ["a moved block", (lines) => [...lines.slice(2000), ...lines.slice(0, 2000)], (n) => `${n}\n`, 2000],
  ["lines that all occur elsewhere", (lines) => lines.filter((_, n) => n % 5), (n) => `${n % 11}\n`, 1200],
])("a large diff of %s is as short as it can be", (_, change, lineAt, removed) => {
  const lines = Array.from({ length: 6000 }, (_, n) => lineAt(n));
  const [before, after] = [lines.join(""), change(lines).join("")];
  const hunks = hunksBetween(before, after);
  expect([applyHunks(before, hunks) === after, hunks.flatMap((hunk) => hunk.removed).length]).toEqual([true, removed]);
});

test("the hunks between any two long texts turn the one into the other", () => {
  const text = fc.array(fc.nat(1500), { minLength: 800, maxLength: 1200 }).map((numbers) => numbers.join("\n"));
  fc.assert(
    fc.property(text, text, (a, b) => applyHunks(a, hunksBetween(a, b)) === b),
    { seed: 6, numRuns: 10 },
  );
}, 30_000);

test("a write_file that is merely repeated converts no line ends", async () => {
  const write = call("write_file", { path: "a", content: "a\nc\n" });
  const w = world({ files: { a: "a\r\nb\r\n" }, script: [write, write] });
  await w.run("Change b to c:\na\nb");
  expect([w.files.a, w.results()[1]]).toEqual(["a\r\nc\r\n", "a already holds this text."]);
});

test("nor does the stand-in for a protected value", () => {
  expect(() => refusePlaceholder("pass: a1b2c3d4e\n", "pass: [protected]\n")).toThrow("hides the real key");
  expect(() => refusePlaceholder("a\n", "a\napp/[protected]/page.tsx\n")).not.toThrow();
});
