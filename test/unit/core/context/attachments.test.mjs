import fs from "node:fs";
import { expect, test } from "vitest";
import { mentioned } from "../../../../src/core/context/attachments";
import { projectContext } from "../../../../src/core/context/project";
import { estimateTokens } from "../../../../src/core/context/tokens";
import { protectedBy } from "../../../../src/core/paths/protected-paths";
import { walk } from "../../../../src/system/files/tree";
import { scratch } from "../../scratch.mjs";
import { outputsOf } from "../../world.mjs";

const FILES = { "a.js": "one\ntwo\nthree\n", "src/b.js": "B\n", "my notes.txt": "N\n", "src/.env": "SECRET\n" };
const labelsOf = (attachments) => attachments.map(({ label }) => label);

/** Sources over a real folder, in which .env is protected. */
function sourcesOf(contents) {
  const files = scratch(contents);
  const folders = files.open(".");
  const warnings = [];
  const workspace = {
    resolve: (path) => folders.resolve(path),
    kindOf({ path }) {
      const stat = fs.statSync(files.path(path), { throwIfNoEntry: false });
      return stat && (stat.isDirectory() ? "folder" : "file");
    },
    read: async ({ path }) => (files.exists(path) ? { text: files.read(path) } : undefined),
    list: (place, depth) => walk(folders, place, depth),
  };
  const isProtected = protectedBy([".env"]);
  const warn = (text) => warnings.push(text);
  return {
    files,
    warnings,
    workspace,
    isProtected,
    warn,
    git: { status: async () => undefined },
    shell: { virtualenv: async () => undefined },
    outputs: outputsOf([]),
    events: [],
    limit: 8000,
    numbersLines: true,
  };
}

test.each([
  ['Compare @a.js with @"my notes.txt".', ["a.js", "my notes.txt"]],
  ["(see @src/b.js), or @a.js?", ["src/b.js", "a.js"]],
  ["@a.js,@src/b.js and @a.js again", ["a.js", "src/b.js"]],
  ["@a.jsと@src/b.jsを比べて", ["a.js", "src/b.js"]],
  [`@a.jsを${"とても".repeat(40)}よく読んで`, ["a.js"]],
  ["Write to me@a.js about @types/node and @Override", []],
])("the mentions of %s", async (text, labels) => {
  const sources = sourcesOf(FILES);
  expect(labelsOf(await mentioned(text, [], sources))).toEqual(labels);
  expect(sources.warnings).toEqual([]);
});

test("a range brings its lines, and a folder the names that are not protected", async () => {
  const [range, folder] = await mentioned("@a.js:2-2 @src/", [], sourcesOf(FILES));
  expect(range.text).toContain("2: two");
  expect(range.text).not.toMatch(/one|three/);
  expect(folder).toEqual({ label: "src/", text: "src/b.js" });
});

test("what cannot be attached is named", async () => {
  const sources = sourcesOf(FILES);
  expect(await mentioned('@src/.env @../outside.txt @"no such.txt"', [], sources)).toEqual([]);
  expect(sources.warnings.join("\n")).toMatch(/protected path.*\n.*escapes workspace.*\n.*no such file/);
});

test("large files and a large selection share a part of the window", async () => {
  const text = "a line of a long file\n".repeat(5000);
  const sources = sourcesOf({ "a.txt": text, "b.txt": text });
  const attachments = await mentioned("@a.txt @b.txt", [{ label: "selection", text }], sources);
  expect(attachments).toHaveLength(3);
  expect(estimateTokens(attachments.map((each) => each.text).join(""))).toBeLessThan(sources.limit / 3);
});

test("the rules are AGENTS.md, else CLAUDE.md, and are sent again only when they change", async () => {
  const sources = sourcesOf({ "CLAUDE.md": "Old rules\n" });
  async function next() {
    const attachments = await projectContext([""], [], sources);
    sources.events.push({ type: "task", attachments });
    return labelsOf(attachments);
  }
  expect(await next()).toEqual(["CLAUDE.md", "workspace layout"]);
  expect(await next()).toEqual([]);
  sources.files.write({ "AGENTS.md": "Rules\n" });
  expect(await next()).toEqual(["CLAUDE.md", "AGENTS.md"]);
  expect(sources.events.at(-1).attachments[0].text).toBe("This file no longer applies.");
  sources.files.write({ "AGENTS.md": "New rules\n" });
  expect(await next()).toEqual(["AGENTS.md"]);
});

test("the layout is bounded, and leaves out protected paths", async () => {
  const layoutOf = async (files) => (await projectContext([""], [], sourcesOf(files)))[0].text.split("\n");
  expect(await layoutOf(FILES)).toEqual(["a.js", "my notes.txt", "src/b.js"]);
  const many = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`${n}.txt`, ""]));
  const lines = await layoutOf(many);
  expect(estimateTokens(lines.join("\n"))).toBeLessThan(200);
  expect(lines.at(-1)).toBe("(more: see list_files)");
});

test("a deleted AGENTS.md is withdrawn, once", async () => {
  const sources = sourcesOf({ "AGENTS.md": "RULE\n" });
  const nextTask = async () => {
    const attachments = await projectContext([""], [], sources);
    sources.events.push({ type: "task", attachments });
    return attachments.find(({ label }) => label === "AGENTS.md")?.text;
  };
  expect(await nextTask()).toBe("RULE");
  fs.rmSync(sources.files.path("AGENTS.md"));
  expect(await nextTask()).toMatch(/no longer applies/);
  expect(await nextTask()).toBeUndefined();
});

test.each([
  ["Explain @a.jss to me.", /@a.jss was not attached.*Did you mean a.js/],
  ["@b.jsを説明して", /not attached.*src\/b.js/],
  ["See @src/nothing-like-it", /not attached: There is no such file.$/],
  ["Explain @selection", /not attached: Nothing is selected/],
  ["Why `@a.jss`, and @problems?", /^$/],
])("%s warns of what it names in vain", async (text, warning) => {
  const sources = sourcesOf(FILES);
  await mentioned(text, [], sources);
  expect(sources.warnings.join()).toMatch(warning);
});
