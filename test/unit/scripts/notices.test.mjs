import { expect, test } from "vitest";
import { noticesFor } from "../../../scripts/lib/build/notices.mjs";
import { scratch } from "../scratch.mjs";

const mapOf = (...sources) => JSON.stringify({ sources });

/** The notices of a bundle that read `input` from the package "outer". `files` are under node_modules. */
function notices(files, input = "outer/index.js") {
  const all = { "outer/package.json": '{ "version": "1.0.0" }', "outer/LICENSE": "Outer's", [input]: "", ...files };
  const place = scratch(Object.fromEntries(Object.entries(all).map(([name, text]) => [`node_modules/${name}`, text])));
  const text = noticesFor([place.path("src/own.ts"), place.path(`node_modules/${input}`)]);
  return text
    .split(/^-+$/m)
    .map((notice) => notice.trim().replaceAll("\n\n", " | "))
    .filter(Boolean);
}

test("a notice holds each licence and NOTICE file, and no script of such a name", () => {
  const files = { "outer/LICENSE-CODE": "Code's", "outer/NOTICE.txt": "Credits", "outer/license.js": "run()" };
  expect(notices(files)).toEqual(["outer 1.0.0 | Outer's | Code's | Credits"]);
});

test.each([
  [
    "a bundler's comment",
    { "outer/index.js": "//#region ../../node_modules/.pnpm/@a+b@2.1.0_c@3.0.0/node_modules/@a/b/index.js\n" },
    "@a/b 2.1.0 (inside outer) | Inner's",
  ],
  [
    "a source map",
    { "outer/index.js.map": mapOf("../node_modules/@a/b/index.ts", "../sibling/own.ts") },
    "@a/b (inside outer) | Inner's",
  ],
])("a package inside another is found from %s", (_, files, notice) => {
  expect(notices({ ...files, "@a/b/LICENSE": "Inner's" })).toEqual([notice, "outer 1.0.0 | Outer's"]);
});

test.each([
  ["beside it", "outer/lib/copy/a.js", { "outer/lib/copy/LICENSE": "Its own" }],
  [
    "where its source map leads",
    "outer/copy/a.js",
    { "outer/copy/a.js.map": mapOf("../src/copy/a.ts"), "outer/src/copy/LICENSE.md": "Its own" },
  ],
  ["beside its source", "outer/_vendor/copy/a.js", { "outer/src/_vendor/copy/LICENSE": "Its own" }],
  ["in the package that it came from", "outer/vendor/copy/a.js", { "copy/LICENSE": "Its own" }],
])("copied code has its licence %s", (_, input, files) => {
  expect(notices(files, input)).toEqual(["copy (inside outer) | Its own", "outer 1.0.0 | Outer's"]);
});

test.each([
  ["bare 2.0.0", { "bare/package.json": '{ "version": "2.0.0" }' }, "bare/index.js"],
  ["absent (inside outer)", { "outer/index.js": "// node_modules/absent/index.js\n" }, undefined],
  ["copy (inside outer)", {}, "outer/vendor/copy/a.js"],
])("the build fails when %s has no licence", (title, files, input) => {
  expect(() => notices(files, input)).toThrow(`no licence file is installed for them: ${title}.`);
});
