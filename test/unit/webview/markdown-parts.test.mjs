import fc from "fast-check";
import { expect, test } from "vitest";
import { partsOf } from "../../../src/webview/markdown-parts";

test("a long text's parts add up to it, are short, and never cut a code block", () => {
  const code = (count) => `\`\`\`\`js\n${"a\n\n```\n".repeat(count)}\`\`\`\`\n`;
  const block = fc.tuple(
    fc.constantFrom(
      (n) => "word ".repeat(n),
      (n) => "- item\n".repeat(n),
      code,
    ),
    fc.nat(5000),
  );
  const property = fc.property(fc.array(block, { maxLength: 8 }), (blocks) => {
    const text = blocks.map(([make, count]) => make(count)).join("\n\n");
    const parts = partsOf(text);
    expect(parts.map((part) => part.text).join("") === text).toBe(true);
    for (const part of parts) {
      const fences = part.text.match(/^````/gm)?.length ?? 0;
      expect([fences % 2, fences > 0 || part.isPlain || part.text.length < 33_000]).toEqual([0, true]);
    }
  });
  fc.assert(property, { seed: 9, numRuns: 50 });
});
