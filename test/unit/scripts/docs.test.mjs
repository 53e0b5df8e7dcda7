// Holds the docs to the product, so that neither changes without the other.
import fs from "node:fs";
import path from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";
import manifest from "../../../package.json";
import { slugOf } from "../../../scripts/lib/build/one-page.mjs";
import { projectRoot } from "../../../scripts/lib/paths.mjs";
import { USAGE } from "../../../src/cli/options";

const read = (file) => fs.readFileSync(path.join(projectRoot, file), "utf8");
const exists = (file) => fs.existsSync(path.join(projectRoot, file));
const filesIn = (folder, pattern) =>
  fs
    .readdirSync(path.join(projectRoot, folder), { recursive: true })
    .map((name) => `${folder}/${name.replaceAll("\\", "/")}`)
    .filter((file) => pattern.test(file));

const MANUAL = filesIn("docs", /^docs\/[^/]+\.md$/);
const PAGES = ["README.md", "README.ja.md", "CHANGELOG.md", ...filesIn("docs", /\.md$/), ...filesIn("media", /\.md$/)];
const COMMANDS = manifest.contributes.commands.map(({ command }) => command);

function tokensOf(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(read(page)), (token) => void (types.includes(token.type) && found.push(token)));
  return found;
}

/** Each local link and image, as a path from the project's root and a heading. */
function linksOf(page) {
  return tokensOf(page, "link", "image")
    .filter(({ href }) => !href.startsWith("https://"))
    .map(({ href }) => href.split("#"))
    .map(([file, heading]) => ({ file: file ? path.posix.join(path.posix.dirname(page), file) : page, heading }));
}

/** The rows of the first table under a heading of the reference. */
function rowsUnder(heading) {
  const blocks = marked.lexer(read("docs/reference.md"));
  const { rows } = blocks.slice(blocks.findIndex(({ text }) => text === heading)).find(({ type }) => type === "table");
  return rows.map((row) => row.map(({ text }) => text));
}

const spansIn = (text) => [...text.matchAll(/`([^`]+)`/g)].map(([, span]) => span);

test.each(PAGES)("each link in %s leads to a file, and to its heading", (page) => {
  const leadsSomewhere = ({ file, heading }) =>
    exists(file) && (!heading || tokensOf(file, "heading").some(({ text }) => slugOf(text) === heading));
  expect(linksOf(page).filter((link) => !leadsSomewhere(link))).toEqual([]);
});

test("each page and picture is linked from another page", () => {
  const linked = PAGES.flatMap((page) => linksOf(page).flatMap(({ file }) => (file === page ? [] : file)));
  expect(filesIn("docs", /\.(md|png)$/).filter((file) => !linked.includes(file))).toEqual([]);
});

test("the pages that the code names exist, and so do the commands that the walkthrough links to", () => {
  const code = ["src", "scripts", "bench"].flatMap((folder) => filesIn(folder, /\.(tsx?|mjs)$/));
  const named = code.flatMap((file) => read(file).match(/\bdocs\/[\w/-]+\.md/g) ?? []);
  expect(named).toContain("docs/dev/check.md");
  expect(named.filter((page) => !exists(page))).toEqual([]);

  const texts = ["", ".ja", ".ru"].map((language) => read(`package.nls${language}.json`)).join("");
  const views = Object.values(manifest.contributes.views).flatMap((list) => list.map(({ id }) => `${id}.focus`));
  expect([...COMMANDS, ...views]).toEqual(expect.arrayContaining(texts.match(/(?<=\(command:)[\w.]+/g)));
});

test("the settings' table has package.json's settings, with their defaults, and marks those that are the user's alone", () => {
  const documented = rowsUnder("Settings").map(([name, value]) => [
    `myagent.${spansIn(name)[0]}`,
    { value: spansIn(value)[0], isUsersAlone: name.endsWith("*") },
  ]);
  const declared = Object.entries(manifest.contributes.configuration.properties).map(([name, setting]) => [
    name,
    // A list of many globs would not fit into a cell.
    {
      value: setting.default.length > 9 ? undefined : JSON.stringify(setting.default),
      isUsersAlone: "scope" in setting,
    },
  ]);
  expect(Object.fromEntries(documented)).toEqual(Object.fromEntries(declared));
});

test("the manual has every command and flag, and names no setting that does not exist", () => {
  const ids = rowsUnder("Commands").flatMap(([, list]) => spansIn(list).map((id) => `myagent.${id}`));
  expect(ids.sort()).toEqual(COMMANDS.toSorted());
  expect(USAGE.match(/--[a-z-]+/g).filter((flag) => !read("docs/terminal.md").includes(flag))).toEqual([]);

  const known = [...COMMANDS, ...Object.keys(manifest.contributes.configuration.properties)];
  const named = MANUAL.flatMap((page) => read(page).match(/(?<=[`"])myagent\.\w+/g) ?? []);
  expect(named.filter((name) => !known.includes(name))).toEqual([]);
});

test("the errors that the manual quotes are the product's own words", () => {
  const source = filesIn("src", /\.tsx?$/)
    .map(read)
    .join("");
  const quoted = rowsUnder("Errors").flatMap(([seen]) => /^"(.*)"$/.exec(seen)?.[1] ?? []);
  expect(quoted.length).toBeGreaterThan(5);
  expect(quoted.filter((words) => !source.includes(words))).toEqual([]);
});

test("the manual stays under 10,000 words", () => {
  expect(MANUAL.map(read).join("\n").split(/\s+/).length).toBeLessThan(10_000);
});

test("the Japanese README has the English one's sections, links and figures", () => {
  const outlineOf = (page) => ({
    headings: tokensOf(page, "heading").length,
    links: linksOf(page)
      .filter(({ file }) => !file.startsWith("README"))
      .map(({ file, heading }) => `${file}#${heading}`)
      .sort(),
    figures: tokensOf(page, "table").map(({ raw }) => raw.match(/\d[\d,.]*/g)?.sort()),
  });
  expect(outlineOf("README.ja.md")).toEqual(outlineOf("README.md"));
});
