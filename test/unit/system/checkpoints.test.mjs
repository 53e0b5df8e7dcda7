import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { sha256 } from "../../../src/system/files/disk";
import { walk } from "../../../src/system/files/tree";
import { aMoment, project } from "../checkpoint-rig.mjs";
import { withFailure } from "../failing-disk.mjs";

const posixTest = test.skipIf(process.platform === "win32");
const leftIn = ({ left }) => left.map(({ path }) => path).sort();

test("for any files and changes, a revert restores every byte, and so does undoing it", async () => {
  const tree = fc.dictionary(fc.constantFrom("a", "b c.txt", "d/e", "d/f/g", "日本語"), fc.uint8Array());
  const property = fc.asyncProperty(tree, tree, tree, async (start, written, removed) => {
    const p = project(start);
    const before = p.all();
    const survey = await p.task(() => {
      for (const name of Object.keys(removed)) fs.rmSync(p.path(name), { force: true });
      p.write(written);
    });
    const after = p.all();
    const reverted = await p.revert(survey);
    expect([p.all(), reverted.left]).toEqual([before, []]);
    await p.revert(reverted);
    expect(p.all()).toEqual(after);
  });
  await fc.assert(property, { seed: 4, numRuns: 40 });
}, 30_000);

test("later work is merged, or left alone and named", async () => {
  const p = project({ merged: "a\nb\nc\n", collides: "a\n", unsaved: "a\n" });
  const survey = await p.task(() => p.write({ merged: "A\nb\nc\n", collides: "A\n", unsaved: "A\n", made: "A\n" }));
  p.write({ merged: "A\nb\nmine\n", collides: "mine\n", made: "mine\n" });
  const { merged, left } = await p.revert(survey, ["unsaved"]);
  expect(["merged", "collides", "unsaved", "made"].map(p.read)).toEqual(["a\nb\nmine\n", "mine\n", "A\n", "mine\n"]);
  expect([merged, left.map(({ path }) => path).sort()]).toEqual([["merged"], ["collides", "made", "unsaved"]]);
});

test("a changed .gitignore neither hides a change nor gets a file deleted, and .git is not touched", async () => {
  const p = project({ ".gitignore": "secret\n", secret: "kept", "src/a": "old", "src/b": "old", ".git/HEAD": "old" });
  const survey = await p.task(() => {
    p.write({ ".gitignore": "src/\n", "src/a": "new", ".git/HEAD": "new" });
    fs.rmSync(p.path("src/b"));
  });
  await p.revert(survey);
  expect(["secret", "src/a", "src/b", ".git/HEAD"].map(p.read)).toEqual(["kept", "old", "old", "new"]);
});

posixTest("a folder that was moved and replaced by a link comes back, and goes again", async () => {
  const p = project({ "src/a": "precious" });
  const survey = await p.task(() => {
    fs.renameSync(p.path("src"), p.path("lib"));
    fs.symlinkSync("lib", p.path("src"));
  });
  const reverted = await p.revert(survey);
  expect([fs.readdirSync(p.root), p.read("src/a")]).toEqual([["src"], "precious"]);
  expect((await p.revert(reverted)).left).toEqual([]);
  expect([fs.readlinkSync(p.path("src")), p.read("lib/a")]).toEqual(["lib", "precious"]);
});

posixTest("the task's mode changes are taken back, and the user's stand", async () => {
  const p = project({ deleted: "x", chmodded: "x", edited: "x" });
  for (const name of ["deleted", "chmodded", "edited"]) fs.chmodSync(p.path(name), 0o750);
  const survey = await p.task(() => {
    fs.rmSync(p.path("deleted"));
    fs.chmodSync(p.path("chmodded"), 0o444);
    p.write({ edited: "y" });
  });
  fs.chmodSync(p.path("edited"), 0o600);
  await p.revert(survey);
  expect(["deleted", "chmodded", "edited"].map(p.modeOf)).toEqual([0o750, 0o750, 0o600]);
});

test("once clean-up has removed a content, its file is named and left", async () => {
  const p = project({ a: "old" });
  const survey = await p.task(() => p.write({ a: "new" }));
  await p.snapshots.blobs.cleanUp(new Set(), Date.now() + 31 * 24 * 3600 * 1000);
  expect((await p.revert(survey)).left).toMatchObject([{ path: "a", reason: expect.stringContaining("gone") }]);
  expect(p.read("a")).toBe("new");
});

describe("the last copy", () => {
  const IGNORED = {
    ".gitignore": "data/\n*.key\n",
    "data/a.csv": "only copy\n",
    "my.key": "secret\n",
    big: "x".repeat(500),
  };

  test.each([
    ["an ignored folder", "data", "datasets"],
    ["an ignored folder, into a new one", "data", "deep/er/data"],
    ["a file out of an ignored folder", "data/a.csv", "a.csv"],
    ["an ignored file", "my.key", "key.txt"],
    ["an ignored file, to another ignored name", "my.key", "old.key"],
    ["a file past the size limit", "big", "assets/big"],
    ["such a file, into an ignored folder", "big", "data/big"],
    ["such a file, over another", "big", ".gitignore"],
  ])("the move of %s is taken back, and made again by an undo", async (_, from, to) => {
    const p = project(IGNORED, { room: 100 });
    const survey = await p.task(() => p.move(from, to));
    const moved = p.all();
    expect(survey.sideEffects).toEqual(expect.arrayContaining([from, to]));
    expect(survey.unchecked.changedIgnored).toEqual([]);
    const reverted = await p.revert(survey);
    expect([p.all(), reverted.left, fs.readdirSync(p.root).length]).toEqual([IGNORED, [], 4]);
    await p.revert(reverted);
    expect(p.all()).toEqual(moved);
  });

  test.each([
    ["a copy of a deleted ignored file", { "b.txt": "only copy\n" }],
    ["a conversion of it", { "rows.json": "[]" }],
  ])("%s is left and named, and an empty new file goes", async (_, made) => {
    // Too large to be stored.
    const p = project(IGNORED);
    fs.truncateSync(p.path("data/a.csv"), 9 * 1024 * 1024);
    const survey = await p.task(() => {
      p.write({ ...made, "other.txt": "" });
      p.remove("data");
    });
    expect([leftIn(await p.revert(survey)), p.exists("other.txt")]).toEqual([Object.keys(made), false]);
    expect(survey.unchecked.changedIgnored).toEqual(["data"]);
  });

  test("so is an archive of a folder that was too crowded to list", async () => {
    const rows = Array.from({ length: 1001 }, (_, n) => [`data/raw/${n}`, "x"]);
    const p = project({ ...IGNORED, ...Object.fromEntries(rows) });
    const survey = await p.task(() => {
      p.write({ "raw.tgz": "packed" });
      p.remove("data/raw");
    });
    expect(leftIn(await p.revert(survey))).toEqual(["raw.tgz"]);
  });

  test("a rebuild or a new install keeps nothing from being reverted", async () => {
    const p = project({
      ".gitignore": "dist/\nnode_modules/\n",
      "v.js": "1.0",
      "dist/v.js": "1.0",
      "dist/a1.js": "a",
      "node_modules/x": "x",
    });
    const survey = await p.task(() => {
      for (const name of ["dist", "node_modules"]) p.remove(name);
      p.write({ "v.js": "1.1", "dist/v.js": "1.1", "yarn.lock": "new" });
    });
    expect([leftIn(await p.revert(survey)), p.read("v.js"), p.exists("yarn.lock")]).toEqual([[], "1.0", false]);
  });

  test("a file that was added to a moved folder is named, though both places are ignored", async () => {
    const p = project({ ".gitignore": "data/\nsets/\n", "data/a": "a" });
    const survey = await p.task(() => {
      p.move("data", "sets");
      p.write({ "sets/new": "new" });
    });
    expect(survey.unchecked.changedIgnored).toEqual(["data"]);
  });

  test("a nested repository moves back with its folder", async () => {
    const contents = { "lib/a": "a", "lib/.git/HEAD": "head" };
    const p = project(contents);
    const task = await p.begin();
    // The files are then from the very moment in which the task began, and long before its program.
    await aMoment();
    await task.run(() => p.move("lib", "other"));
    await p.revert(await task.end());
    expect(p.all()).toEqual(contents);
  });

  test("small ignored files come back, whether they were deleted or emptied", async () => {
    const contents = { ".gitignore": ".env\nvar/\n", ".env": "A=1\n", "var/dev.sqlite3": "rows" };
    const p = project(contents);
    const survey = await p.task(() => {
      p.remove(".env");
      p.write({ "var/dev.sqlite3": "" });
    });
    await p.revert(survey);
    expect([p.all(), survey.unchecked.changedIgnored, survey.unchecked.ignored]).toEqual([contents, [], ["var"]]);
  });

  test("a small file that grew past the limit comes back, and an undo brings back the large one", async () => {
    const p = project({ a: "small" });
    const reverted = await p.revert(await p.task(() => fs.truncateSync(p.path("a"), 17_000_000)));
    expect(p.read("a")).toBe("small");
    await p.revert(reverted);
    expect(fs.statSync(p.path("a")).size).toBe(17_000_000);
  });

  posixTest("a file that became a hard link is restored without the file that it links to", async () => {
    const p = project({ a: "A", b: "B" });
    const survey = await p.task(() => {
      p.remove("b");
      fs.linkSync(p.path("a"), p.path("b"));
    });
    await p.revert(survey);
    expect(p.all()).toEqual({ a: "A", b: "B" });
  });

  posixTest("a file that came from outside the workspace is left and named", async () => {
    const p = project({});
    p.outer.write({ "download.pdf": "only copy" });
    await aMoment();
    const survey = await p.task(() => fs.renameSync(p.outer.path("download.pdf"), p.path("download.pdf")));
    expect([leftIn(await p.revert(survey)), p.read("download.pdf")]).toEqual([["download.pdf"], "only copy"]);
  });

  test("a moved file stays while its old place cannot be restored", async () => {
    const p = project({ a: "precious\n" });
    const survey = await p.task(() => {
      p.move("a", "b");
      fs.appendFileSync(p.path("b"), "more\n");
    });
    p.write({ a: "the user's\n" });
    expect([leftIn(await p.revert(survey)), p.read("b")]).toEqual([["a", "b"], "precious\nmore\n"]);
  });
});

describe("whose change it is", () => {
  test("what the user saves between two edits is kept, and not counted", async () => {
    const p = project({ a: "1\n2\n3\n4\n5\n" });
    const task = await p.begin();
    await task.edit("a", "one\n2\n3\n4\n5\n");
    task.userSaves("a", "one\n2\nmine\nmine\n4\n5\n");
    task.userSaves("notes", "mine\n");
    await task.run(() => p.write({ a: p.read("a").replace("5", "five") }));
    const survey = await task.end();
    expect(survey).toMatchObject({ files: [{ path: "a", added: 2, removed: 2 }], leftAlone: { user: ["a", "notes"] } });
    await p.revert(survey);
    expect(p.all()).toEqual({ a: "1\n2\nmine\nmine\n4\n5\n", notes: "mine\n" });
  });

  test("what another program writes while none of the task's runs is named, and left", async () => {
    const p = project({ "src/a": "z" });
    await aMoment();
    const task = await p.begin();
    await task.run(() => p.write({ ours: "x" }));
    await aMoment();
    p.write({ theirs: "y" });
    p.move("src", "app");
    const survey = await task.end();
    expect(survey.leftAlone.others.sort()).toEqual(["app/a", "src/a", "theirs"]);
    await p.revert(survey);
    expect(p.all()).toEqual({ theirs: "y", "app/a": "z" });
  });

  test("a folder that the user moves stays where they put it", async () => {
    const p = project({ "old/a": "x" });
    const task = await p.begin();
    await task.run(() => {
      p.move("old", "new");
      for (const name of ["old", "new"]) task.checkpoint.didChange(p.path(name));
    });
    expect(await task.end()).toMatchObject({ changes: [], sideEffects: [] });
  });
});

describe("what is covered", () => {
  test("assets and dependencies are left out before any source, and are named", async () => {
    const contents = {
      "a.png": "p".repeat(600),
      "b.png": "q".repeat(300),
      "node_modules/x/i.js": "i",
      "z/deep/main.py": "x = 1\n",
    };
    const p = project(contents, { room: 400 });
    const survey = await p.task(() => p.remove("z"));
    expect(survey.unchecked.tooLarge.sort()).toEqual(["a.png", "node_modules/x/i.js"]);
    await p.revert(survey);
    expect(p.all()).toEqual(contents);
  });

  test.each(["node_modules", "assets"])("120,000 files in %s do not cost the source its place", async (crowded) => {
    const p = project({ [`${crowded}/pkg/a`]: "", "src/very/deep/main.py": "x" });
    const many = Array.from({ length: 120_000 }, (_, n) => ({
      name: `f${n}`,
      isDirectory: () => false,
      isSymbolicLink: () => false,
    }));
    const { readdirSync } = fs;
    const listing = vi
      .spyOn(fs, "readdirSync")
      .mockImplementation((folder, how) => (folder.endsWith("/pkg/") ? many : readdirSync(folder, how)));
    const tree = await walk(p.folders, { path: "." }, Infinity).finally(() => listing.mockRestore());
    expect(tree.items.some(({ path }) => path === "src/very/deep/main.py")).toBe(true);
    expect([tree.complete, tree.unlisted]).toEqual([false, [`${crowded}/pkg`]]);
  });

  test.runIf(process.platform === "linux")("a name that is not UTF-8 is reported", async () => {
    const p = project({});
    const name = Buffer.concat([Buffer.from(`${p.root}/`), Buffer.from([0x8e, 0x91])]);
    fs.writeFileSync(name, "x");
    const { unchecked } = await p.task(() => fs.rmSync(name));
    expect(unchecked).toMatchObject({ incomplete: true, unreadable: ["\ufffd\ufffd"] });
  });

  test("the files of a folder that can no longer be read are reported, not taken for deleted", async () => {
    const p = project({ "locked/a": "x" });
    const { readdirSync } = fs;
    const refusing = (folder, how) =>
      folder.endsWith("/locked/") ? fs.opendirSync("/no/such/folder") : readdirSync(folder, how);
    const survey = await p
      .task(() => vi.spyOn(fs, "readdirSync").mockImplementation(refusing))
      .finally(() => vi.restoreAllMocks());
    expect(survey).toMatchObject({ changes: [], unchecked: { unreadable: ["locked"], incomplete: true } });
  });

  test("clean-up runs again in a long-lived window, and spares what an interrupted task needs", async () => {
    const p = project({ a: "first" });
    const cleanUp = vi.spyOn(p.snapshots.blobs, "cleanUp");
    await p.task(() => p.write({ a: "second" }));
    await p.snapshots.tidy();
    await p.task(() => p.write({ a: "third" }));
    p.snapshots.blobs.added = 100e6;
    await p.snapshots.tidy();
    expect(cleanUp).toHaveBeenCalledTimes(2);
    await p.snapshots.blobs.cleanUp(cleanUp.mock.calls[1][0], Date.now(), 0);
    expect(["first", "second", "third"].map((text) => Boolean(p.snapshots.blobs.get(sha256(text))))).toEqual([
      false,
      true,
      true,
    ]);
  });

  test("Stop does not wait for a slow survey, and the journal still has it", async () => {
    const p = project({ a: "x" });
    const stop = new AbortController();
    const task = await p.begin(stop.signal);
    await task.run(() => p.remove("a"));
    p.snapshots.take = () => new Promise(() => {});
    stop.abort();
    expect(await task.end()).toBeUndefined();
    expect((await p.afterCrash()).sideEffects).toEqual(["a"]);
  });
});

describe("a write is whole or has not happened", () => {
  const [OLD, NEW] = ["old\n".repeat(50), "new text\n".repeat(50)];

  posixTest.each([false, true])("whichever change of an edit or its revert fails (hard link: %s)", async (isLinked) => {
    for (let at = 0, hasFailed = true; hasFailed; at++) {
      const p = project({ a: OLD });
      fs.chmodSync(p.path("a"), 0o751);
      if (isLinked) fs.linkSync(p.path("a"), p.outer.path("link"));
      const task = await p.begin();
      let isEdited = false;
      hasFailed = await withFailure({ at }, async () => {
        await task.edit("a", NEW);
        isEdited = true;
      });
      expect(p.all()).toEqual({ a: isEdited ? NEW : OLD });
      const survey = await task.end();
      let reverted;
      await withFailure({ at }, async () => {
        reverted = await p.revert(survey);
      });
      expect([p.all(), p.modeOf("a")]).toEqual([{ a: reverted.left.length ? NEW : OLD }, 0o751]);
      if (isLinked) expect(p.outer.read("link")).toBe(p.read("a"));
    }
  });

  test("no program starts before the baseline is on disk", async () => {
    const p = project({ a: "x" });
    const task = await p.begin();
    const program = vi.fn();
    await withFailure({ at: 0 }, () => expect(task.run(program)).rejects.toThrow("could not be stored"));
    expect(program).not.toHaveBeenCalled();
  });
});

test("an edit's snapshot, its journal entry and the file itself are each flushed before the file is replaced", async () => {
  const p = project({ a: "old" });
  const steps = [];
  for (const name of ["writeFileSync", "appendFileSync", "renameSync"]) {
    const real = fs[name];
    const spy = vi.spyOn(fs, name).mockImplementation((file, data, options) => {
      if (name === "renameSync" ? data === p.path("a") : options?.flush)
        steps.push(name === "renameSync" ? "rename" : (/objects|journals/.exec(file)?.[0] ?? "file"));
      return real(file, data, options);
    });
    onTestFinished(() => spy.mockRestore());
  }
  await (await p.begin()).edit("a", "new");
  expect([...new Set(steps)]).toEqual(["objects", "journals", "file", "rename"]);
});
