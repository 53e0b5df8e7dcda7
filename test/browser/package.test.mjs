import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { findWebview } from "../../scripts/lib/editor/workbench.mjs";
import { test } from "../rig/browser.mjs";

const EXTENSION = "myagent.myagent";

/** Runs in the page. VS Code takes the address from a link or an image that it will not follow. */
function deadLinksAndImages() {
  const isDead = (link) => {
    const href = link.getAttribute("href") ?? "";
    return !href.startsWith("https://") && !document.getElementById(href.slice(1));
  };
  const links = [...document.querySelectorAll("a:not([id])")].filter(isDead);
  return [...links, ...document.querySelectorAll("img:not([src])")].map((element) => element.outerHTML);
}

test("the extension's page has no dead link or image, and a link leads to its part of the manual", async ({
  editor,
  page,
}) => {
  await editor.command("extension.open", EXTENSION);
  const readme = await findWebview(page, "the README", 'h2:has-text("What the runtime guarantees")');
  expect(await readme.evaluate(deadLinksAndImages)).toEqual([]);

  await readme.getByRole("link", { name: "sandbox", exact: true }).first().click();
  const heading = readme.getByRole("heading", { name: "The sandbox", exact: true });
  await expect.poll(() => heading.evaluate((each) => Math.abs(each.getBoundingClientRect().top))).toBeLessThan(50);
});

test("the package has a changelog of its version, and notices for packages inside others", async ({ editor }) => {
  const folder = await editor.inHost((vscode, id) => vscode.extensions.getExtension(id).extensionPath, EXTENSION);
  const read = (name) => fs.readFileSync(path.join(folder, name), "utf8");
  expect(read("changelog.md").match(/^## (.*)/m)[1]).toBe(JSON.parse(read("package.json")).version);

  const notices = read("dist/THIRD-PARTY-NOTICES.txt");
  for (const name of ["ajv", "fast-uri", "brace-expansion", "qs", "partial-json"])
    expect(notices).toMatch(new RegExp(`^${name} .*\\(inside `, "m"));
  // QuickJS is shipped as WebAssembly, which esbuild never reads.
  expect(notices).toContain("QuickJS Javascript Engine");
});
