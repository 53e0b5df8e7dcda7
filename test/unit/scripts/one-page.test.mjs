import { marked } from "marked";
import { expect, test } from "vitest";
import { onePage } from "../../../scripts/lib/build/one-page.mjs";
import { projectRoot } from "../../../scripts/lib/paths.mjs";
import { scratch } from "../scratch.mjs";

const pageOf = (files) => onePage(scratch(files).root);
const valuesOf = (html, attribute) =>
  [...html.matchAll(new RegExp(`<[^>]* ${attribute}="([^"]*)"`, "g"))].map(([, value]) => value);

test("every link of the project's README and manual leads to the web or to one place in the page", () => {
  const html = marked.parse(onePage(projectRoot));
  const ids = valuesOf(html, "id");
  const local = [...valuesOf(html, "href"), ...valuesOf(html, "src")].filter((each) => !each.startsWith("https://"));
  expect(local).toContain("#docs-approve-and-revert--the-sandbox");
  expect(ids.filter((id) => id.startsWith("docs-dev"))).toEqual([]);
  expect(local.filter((href) => ids.filter((id) => `#${id}` === href).length !== 1)).toEqual([]);
});

test("pages follow in the order of the README's table, and their links become anchors", () => {
  const page = pageOf({
    "README.md": "# Top\n\n[日本語](README.ja.md), [b](docs/b.md)\n\n[a](docs/a.md) [b](docs/b.md)\n",
    "README.ja.md": "# 上\n",
    "docs/a.md": "# A\n\n## The `x` key\n\n[here](#the-x-key) [there](b.md#the-x-key) [up](../README.md)\n",
    "docs/b.md": "# B\n\n## The `x` key\n",
  });
  expect(page.match(/(?<=^# .*>)[^<>\n]+$/gm)).toEqual(["Top", "A", "B", "上"]);
  expect(page).toContain("[here](#docs-a--the-x-key) [there](#docs-b--the-x-key) [up](#readme)");
  expect(page).toContain('## <a id="docs-b--the-x-key"></a>The `x` key');
});

test("a local image goes with its caption, a link to a source file becomes text, and the rest stays", () => {
  const kept =
    "*Stressed.* `[a](b)` [web](https://example.com) ![badge](https://example.com/b.png)\n\n```\n[a](b)\n```";
  const page = pageOf({
    "README.md": `![Shot](shot.png)\n\n*Caption.*\n\nSee [the \`code\`](a.ts).\n\n${kept}\n`,
    "shot.png": "",
    "a.ts": "",
  });
  expect(page).toBe(`See the \`code\`.\n\n${kept}\n`);
});

test.each([
  ["gone.md", "does not exist"],
  ["#gone", "has no such heading"],
])("a link to %s stops the package", (href, reason) => {
  expect(() => pageOf({ "README.md": `# Top\n\n[a](${href})\n` })).toThrow(
    `README.md links to ${href}, which ${reason}.`,
  );
});
