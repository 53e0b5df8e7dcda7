import path from "node:path";
import { rgPath } from "@vscode/ripgrep";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { DiskWorkspace } from "../../../src/system/files/workspace";
import { diskWorld } from "../disk-world.mjs";
import { git, scratch } from "../scratch.mjs";
import { call } from "../world.mjs";

afterEach(() => vi.unstubAllEnvs());

/** What a listing and a search each find under `place`. Every file has some text. */
async function filesShownIn(folders, place = ".") {
  const workspace = new DiskWorkspace(folders, rgPath);
  const { items } = await workspace.list(workspace.resolve(place), Number.POSITIVE_INFINITY);
  const query = { pattern: ".", regex: true, place: workspace.resolve(place), accepts: () => true };
  const found = await workspace.search(query, new AbortController().signal);
  return {
    listed: items.flatMap(({ path, kind }) => (kind === "file" ? path : [])).sort(),
    searched: [...new Set(found.items.map(({ path }) => path))].sort(),
  };
}

/** Git names a nested repository as a folder, and leaves its files to it. */
function seenByGit(folder) {
  const names = git(folder, "ls-files", "-zco", "--exclude-standard").split("\0").filter(Boolean);
  return names
    .flatMap((name) => (name.endsWith("/") ? seenByGit(path.join(folder, name)).map((inner) => name + inner) : name))
    .sort();
}

test("listing and search see the files that git does, on random trees with nested rules and repositories", async () => {
  const folder = fc
    .array(fc.constantFrom("a", "build", "c d", "日本"), { maxLength: 3 })
    .map((parts) => parts.map((part) => `${part}/`).join(""));
  const file = fc
    .tuple(folder, fc.constantFrom("x.log", "y.txt", "keep.log", ".z", "Y.LOG"))
    .map((parts) => parts.join(""));
  const pattern = fc.constantFrom(
    ...[
      "*.log",
      "!keep.log",
      "build/",
      "!build/",
      "/a",
      "!a",
      "a/build",
      "**/c d/*.txt",
      "build/*",
      "y.txt  ",
      "!*.txt",
    ],
    ...["日本", "a/**/x.log", "/*.txt", "[xy].*", "# y.txt", "a/*/", ".z\r"],
  );
  const rules = fc.array(pattern, { minLength: 1, maxLength: 4 }).map((lines) => `${lines.join("\n")}\n`);
  const tree = fc.record({
    files: fc.uniqueArray(file, { minLength: 12, maxLength: 30 }),
    ignores: fc.array(fc.tuple(folder, rules), { minLength: 1, maxLength: 5 }),
    nested: fc.option(fc.constantFrom("a/", "build/", "c d/a/"), { freq: 2 }),
    exclude: fc.option(rules, { freq: 2 }),
    global: fc.constantFrom("", "*.txt\n", ".z\nbuild/\n"),
    ignoresCase: fc.boolean(),
    isSubfolder: fc.boolean(),
  });
  const property = fc.asyncProperty(
    tree,
    async ({ files, ignores, nested, exclude, global, ignoresCase, isSubfolder }) => {
      const base = isSubfolder ? "top/work/" : "top/";
      const disk = scratch({
        "home/git/ignore": global,
        ...Object.fromEntries(files.map((name) => [base + name, "text\n"])),
        ...Object.fromEntries(ignores.map(([at, text], index) => [`${index ? base + at : "top/"}.gitignore`, text])),
      });
      vi.stubEnv("XDG_CONFIG_HOME", disk.path("home"));
      const roots = ["top/", ...(nested ? [base + nested] : [])];
      for (const root of roots) {
        disk.write({ [`${root}.git/info/exclude`]: exclude ?? "" });
        git(disk.path(root), "init", "-q", "--template=");
        if (ignoresCase) git(disk.path(root), "config", "core.ignoreCase", "true");
      }
      for (const name of files.slice(0, 3)) {
        const root = roots.findLast((each) => (base + name).startsWith(each));
        git(disk.path(root), "add", "-f", disk.path(base + name));
      }
      const expected = seenByGit(disk.path(base));
      expect(await filesShownIn(disk.open(base))).toEqual({ listed: expected, searched: expected });
    },
  );
  await fc.assert(property, { seed: 15, numRuns: 60 });
}, 120_000);

test("a workspace that the repository above ignores goes by its own rules alone", async () => {
  const disk = scratch({
    ".gitignore": "*\n",
    "work/.gitignore": "*.log\n",
    "work/src/a.js": "a\n",
    "work/src/a.log": "a\n",
  });
  git(disk.root, "init", "-q");
  expect(await filesShownIn(disk.open("work"), "src")).toEqual({ listed: ["src/a.js"], searched: ["src/a.js"] });
});

test("with no repository, a .gitignore above the workspace does not count, and a named ignored folder opens", async () => {
  const disk = scratch({
    ".gitignore": "*.js\n",
    "work/.gitignore": "out\n*.map\n",
    "work/src/a.js": "a\n",
    "work/out/a.map": "a\n",
  });
  expect(await filesShownIn(disk.open("work"), "src")).toEqual({ listed: ["src/a.js"], searched: ["src/a.js"] });
  expect(await filesShownIn(disk.open("work"), "out")).toEqual({ listed: ["out/a.map"], searched: ["out/a.map"] });
});

test("a worktree has its repository's exclude file", async () => {
  const disk = scratch({ "main/a.txt": "a\n" });
  git(disk.path("main"), "init", "-q");
  git(disk.path("main"), "commit", "-qm", "first", "--allow-empty");
  git(disk.path("main"), "worktree", "add", "-q", "../other");
  disk.write({ "main/.git/info/exclude": "*.tmp\n", "other/b.tmp": "b\n", "other/b.txt": "b\n" });
  expect(await filesShownIn(disk.open("other"))).toEqual({ listed: ["b.txt"], searched: ["b.txt"] });
});

test("a tracked link that the rules match does not lead a search out of the workspace", async () => {
  const disk = scratch({ "secret.txt": "s\n", "work/.gitignore": "link\n" }, { "work/link": "../secret.txt" });
  git(disk.path("work"), "init", "-q");
  git(disk.path("work"), "add", "-f", "link");
  expect((await filesShownIn(disk.open("work"))).searched).toEqual([".gitignore"]);
});

test("a snapshot holds a tracked file that the rules match", async () => {
  const w = diskWorld({
    files: { ".gitignore": "dist\n", "dist/app.js": "old\n" },
    script: [call("run_command", { command: "echo new > dist/app.js" })],
  });
  git(w.disk.root, "init", "-q");
  git(w.disk.root, "add", "-f", "dist");
  expect((await w.run()).report.sideEffects).toEqual(["dist/app.js"]);
});

test("dependencies that use up the search's limit still leave the user's code in it", async () => {
  const script = [call("search_files", { pattern: "connect" }), call("list_files", { recursive: true })];
  const w = diskWorld({ files: { "src/db.py": "connect\n", "zz/go.mod": "" }, script });
  for (const name of ["env/lib/site-packages", "node_modules/a", "zz/vendor"])
    w.disk.write({ [`${name}/p.py`]: "connect\n".repeat(6000) });
  await w.run();
  expect(w.results()[0]).toMatch(/^src\/db\.py:1: connect\n\[Matches in dependencies are left out/);
  expect(w.results()[1]).not.toContain("p.py");
});

test.each([
  [
    "a Shift_JIS comment",
    Buffer.concat([Buffer.from("out/\n*.json\n# "), Buffer.from([0x90, 0xdd]), Buffer.from("\n!a.json\n")]),
  ],
  ["braces", "out/\n*.{json,log}\n"],
  ["a tab at a line's end", "out/\n*.json\t\n"],
])("a .gitignore with %s means to a search what it means to git", async (_, rules) => {
  const disk = scratch({
    ".gitignore": rules,
    "a.json": "a\n",
    "src/b.json": "b\n",
    "out/c": "c\n",
    "src/out/d": "d\n",
  });
  git(disk.root, "init", "-q");
  const expected = seenByGit(disk.root);
  expect(expected).toContain("a.json");
  expect(await filesShownIn(disk.open("."))).toEqual({ listed: expected, searched: expected });
});

test("a folder named vendor is the user's own, unless a package manager's file is beside it", async () => {
  const six = "connect\n".repeat(6);
  const files = { "a.py": "connect\n", "app/vendor/m.py": six, "cli/go.mod": "", "cli/vendor/p.go": six };
  const script = [
    call("search_files", { pattern: "connect", files_only: true }),
    call("list_files", { recursive: true }),
  ];
  const w = diskWorld({ files, script });
  await w.run();
  expect(w.results()[0]).toMatch(/^a\.py \(1\)\napp\/vendor\/m\.py \(6\)\n.*left out: cli\/vendor\./);
  expect(w.results()[1].match(/vendor\/\w.*/g)).toEqual(["vendor/m.py"]);
});
