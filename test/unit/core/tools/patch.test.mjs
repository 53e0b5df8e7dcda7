import fc from "fast-check";
import { expect, test } from "vitest";
import { applyPatch } from "../../../../src/core/tools/apply-patch";

function prepare(text, lines, { isProtected = false, checkWritable = () => {} } = {}) {
  const workspace = {
    resolve: (path) => ({ path, named: path }),
    read: async () => (text === undefined ? undefined : { text, checkWritable }),
    list: async () => ({ items: [] }),
  };
  const patch = Array.isArray(lines) ? ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") : lines;
  return applyPatch.prepare({ patch }, { workspace, isProtected: () => isProtected });
}

const update = (text, body, options) => prepare(text, ["*** Update File: a", body], options);
const TWO = "def f():\n  x\ndef g():\n  x\n";

test.each([
  ["several hunks", "a\nb\nc\nd\n", "@@\n-a\n+1\n@@\n c\n-d\n+$&", "1\nb\nc\n$&\n"],
  ["an anchor", TWO, "@@ def g\n-  x\n+  y", "def f():\n  x\ndef g():\n  y\n"],
  ["an anchor repeated as context", TWO, "@@ def f():\n def f():\n+  y", "def f():\n  y\n  x\ndef g():\n  x\n"],
  ["nested anchors", "A\nf\nx\nB\nf\nx\n", "@@ B\n@@ f\n-x\n+y", "A\nf\nx\nB\nf\ny\n"],
  ["a hunk for each of two places", "x\nx\n", "@@\n-x\n+1\n@@\n-x\n+2", "1\n2\n"],
  ["End of File", "x\nx\n", "-x\n+y\n*** End of File", "x\ny\n"],
  ["line numbers", "x\nx\n", "@@ -2,1 +2,1 @@\n-x\n+y", "x\ny\n"],
  ["only added lines", "a\n", "@@\n+b", "a\nb\n"],
  ["whole lines", "network\nwork\n", "-work\n+play", "network\nplay\n"],
  ["bare empty context", "a\n\nb\n", " a\n\n-b\n+c\n", "a\n\nc\n"],
  ["mixed line ends, and no final one", "a\r\nb\nc", "-a\n+1\n+2", "1\r\n2\r\nb\nc"],
  ["an exact match before a loose one", "  a\na\n", "-a\n+b", "  a\nb\n"],
  ["other indentation", "\tif a:  \n\t\tb\n", "     if a:\n-        b\n+        c", "\tif a:  \n\t\tc\n"],
])("a patch with %s", async (_, before, body, after) => {
  expect(await update(before, body)).toMatchObject({ kind: "edit", files: [{ before, after }] });
});

test.each([
  ["-  x\n+  y", /hunk 1 fits several places/],
  ["-x\n+y", /several places/],
  ["@@ def h():\n-  x\n+  y", /def h\(\):", which is not there/],
  ["-def f():\n+def e():\n@@\n-def gg():\n+z", /hunk 2 was not found[\s\S]*3: def g\(\):/],
  ["-def g():\n+a\n@@\n-def f():\n+b", /order/],
  ["*** Move to: b\n-  x", /move_file/],
  ["def f():\n-  x", /must start with/],
  [" def f():", /no "-" or "\+"/],
  ["-def g():\n-  x\n+# ... rest unchanged", /real code/],
])("the update %j is refused", (body, cause) => expect(update(TWO, body)).rejects.toThrow(cause));

test("a patch without its end is refused", () =>
  expect(prepare(undefined, "*** Begin Patch\n*** Add File: a\n+x")).rejects.toThrow(/cut off/));

test("a file is added, but not over other content", async () => {
  const lines = ["*** Add File: a", "+x", "+", "+*** End Patch"];
  expect((await prepare(undefined, lines)).files[0]).toMatchObject({
    before: undefined,
    after: "x\n\n*** End Patch\n",
  });
  await expect(prepare("y\n", lines)).rejects.toThrow(/exists already/);
});

test("only a file that exists is deleted", async () => {
  expect((await prepare("x\n", ["*** Delete File: a"])).files[0]).toMatchObject({
    before: "x\n",
    after: "",
    deletes: true,
  });
  await expect(prepare(undefined, ["*** Delete File: a"])).rejects.toThrow(/does not exist/);
});

test("a miss in a protected file is a read, which the user must allow", async () => {
  expect(await update("KEY=1\n", "-KEY=\n+x", { isProtected: true })).toMatchObject({
    kind: "read",
    places: [{ path: "a" }],
  });
});

test("text that the file cannot hold is refused", async () => {
  const checkWritable = () => {
    throw new Error("not in Latin-1");
  };
  await expect(update("a\n", "-a\n+あ", { checkWritable })).rejects.toThrow(/Latin-1/);
});

test("a patch makes exactly its changes, and keeps every other byte", async () => {
  const row = fc.record({ text: fc.string(), change: fc.constantFrom("keep", "keep", "remove", "replace", "follow") });
  const property = fc.asyncProperty(
    fc.array(row, { minLength: 1 }),
    fc.constantFrom("\n", "\r\n"),
    async (rows, end) => {
      fc.pre(rows.some(({ change }) => change !== "keep"));
      const hunks = rows.map(({ text, change }, index) => {
        const [old, added] = [`${index} ${text}`, `+new ${text}`];
        return { keep: [` ${old}`], remove: [`-${old}`], replace: [`-${old}`, added], follow: [` ${old}`, added] }[
          change
        ];
      });
      const side = (sign) =>
        hunks
          .flat()
          .flatMap((line) => (line[0] === sign ? [] : line.slice(1) + end))
          .join("");
      const body = hunks.flatMap((lines, index) => (rows[index].change === "keep" ? [] : ["@@", ...lines]));
      expect((await update(side("+"), body.join("\n"))).files[0].after).toBe(side("-"));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});

test("a patch of several files is one edit, and a miss in any changes none", async () => {
  const first = ["*** Update File: a", "-x", "+y"];
  const { files } = await prepare("x\n", [...first, "*** Update File: a", "-y", "+z", "*** Delete File: b"]);
  expect(files).toMatchObject([{ before: "x\n", after: "z\n" }, { deletes: true }]);
  await expect(prepare("x\n", [...first, "*** Update File: b", "-absent", "+y"])).rejects.toThrow(
    "No file of the patch was changed",
  );
});
