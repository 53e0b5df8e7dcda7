import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { movedSpecifier } from "../../../../src/core/paths/specifiers";

const whereabouts = (text) => {
  const [from, to = from] = text.split(" > ");
  return { from, to };
};

test.each([
  ["./a", "src/b.ts", "src/a.ts > lib/c.ts", "../lib/c"],
  ["./a.js", "src/b.ts", "src/a.ts > src/x/c.ts", "./x/c.js"],
  ["./a.test", "b.ts", "a.test.ts > t/a.test.ts", "./t/a.test"],
  ["./a.json", "b.ts > deep/b.ts", "a.json", "../a.json"],
  ["./ui", "b.ts", "ui/index.ts > view/index.ts", "./view"],
  ["./ui", "b.ts", "ui/index.ts > ui/main.ts", "./ui/main"],
  ["..", "ui/x/b.ts > b.ts", "ui/index.ts", "./ui"],
  ["./b", "ui/a.ts > view/a.ts", "ui/b.ts > view/b.ts", "./b"],
  ["a.h", "src/b.c", "src/a.h > src/inc/a.h", "inc/a.h"],
  ["@/lib/a", "src/b.ts", "src/lib/a.ts > src/util/c.ts", "@/util/c"],
  ["@/lib/a", "src/b.ts", "src/lib/a.ts > tools/a.ts", "../tools/a"],
  ["@/lib/a", "src/b.ts > src/x/b.ts", "src/lib/a.ts", "@/lib/a"],
  ["@scope/lib", "b.ts", "packages/lib/index.ts > packages/lib/src/index.ts", undefined],
  ["./other", "b.ts", "a.ts > c.ts", undefined],
])("%s in %s, of %s, becomes %s", (specifier, importer, target, expected) => {
  expect(movedSpecifier(specifier, whereabouts(importer), whereabouts(target))).toBe(expected);
});

test("a relative path still leads to its file after any move", () => {
  const file = fc
    .array(fc.constantFrom("a", "b", "ソ"), { minLength: 1, maxLength: 4 })
    .map((parts) => `${parts.join("/")}.ts`);
  const moving = fc.record({ from: file, to: file });
  const property = fc.property(moving, moving, (importer, target) => {
    const specifier = `./${path.posix.relative(path.posix.dirname(importer.from), target.from)}`;
    expect(path.posix.join(path.posix.dirname(importer.to), movedSpecifier(specifier, importer, target))).toBe(
      target.to,
    );
  });
  fc.assert(property, { seed: 28, numRuns: 500 });
});
