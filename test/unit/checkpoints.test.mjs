import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { integrityOf } from "../../src/core/loop/integrity";
import { lastTaskPlan, planBackTo } from "../../src/core/views/reverts";
import { TaskCheckpoint } from "../../src/system/checkpoints/checkpoint";
import { revert } from "../../src/system/checkpoints/revert";
import { Snapshots } from "../../src/system/checkpoints/snapshots";
import { sha256 } from "../../src/system/files/disk";
import { filesIn } from "../rig/files.mjs";
import { scratch } from "./scratch.mjs";

const posixTest = test.skipIf(process.platform === "win32");

function project(contents) {
  const outer = scratch();
  const files = filesIn(outer.path("project"));
  fs.mkdirSync(files.root);
  files.write(contents);
  const folders = outer.open("project");
  const snapshots = new Snapshots(outer.path("storage"));
  return {
    ...files,
    snapshots,
    /** The changes of a task in which a command does what `act` does. */
    async task(act) {
      const checkpoint = new TaskCheckpoint(snapshots, folders, { typedIn: () => [] }, { isHeld: true });
      await checkpoint.ready();
      act();
      const events = [{ type: "task" }, { type: "result", ran: true }];
      return (await integrityOf({ chat: { events }, checkpoint })).changes;
    },
    revert: (changes, unsaved = []) => revert(changes, { blobs: snapshots.blobs, folders, unsaved }),
    modeOf: (name) => fs.statSync(files.path(name)).mode & 0o777,
    hashes: () =>
      Object.fromEntries(
        fs
          .readdirSync(files.root, { recursive: true })
          .filter((name) => fs.lstatSync(files.path(name)).isFile())
          .map((name) => [name, sha256(files.bytes(name))]),
      ),
  };
}

test("for any files and changes, a revert restores every SHA-256, and so does undoing it", async () => {
  const tree = fc.dictionary(fc.constantFrom("a", "b c.txt", "d/e", "d/f/g", "日本語"), fc.uint8Array());
  const property = fc.asyncProperty(tree, tree, tree, async (start, written, removed) => {
    const p = project(start);
    const before = p.hashes();
    const changes = await p.task(() => {
      for (const name of Object.keys(removed)) fs.rmSync(p.path(name), { force: true });
      p.write(written);
    });
    const after = p.hashes();
    const reverted = p.revert(changes);
    expect([p.hashes(), reverted.left]).toEqual([before, []]);
    p.revert(reverted.changes);
    expect(p.hashes()).toEqual(after);
  });
  await fc.assert(property, { seed: 4, numRuns: 40 });
}, 30_000);

test("later work is merged, or left alone and named", async () => {
  const p = project({ merged: "a\nb\nc\n", collides: "a\n", unsaved: "a\n" });
  const changes = await p.task(() => p.write({ merged: "A\nb\nc\n", collides: "A\n", unsaved: "A\n", made: "A\n" }));
  p.write({ merged: "A\nb\nmine\n", collides: "mine\n", made: "mine\n" });
  const { merged, left } = p.revert(changes, ["unsaved"]);
  expect(["merged", "collides", "unsaved", "made"].map(p.read)).toEqual(["a\nb\nmine\n", "mine\n", "A\n", "mine\n"]);
  expect([merged, left.map(({ path }) => path).sort()]).toEqual([["merged"], ["collides", "made", "unsaved"]]);
});

test("a changed .gitignore neither hides a change nor gets a file deleted, and .git is not touched", async () => {
  const p = project({ ".gitignore": "secret\n", secret: "kept", "src/a": "old", "src/b": "old", ".git/HEAD": "old" });
  const changes = await p.task(() => {
    p.write({ ".gitignore": "src/\n", "src/a": "new", ".git/HEAD": "new" });
    fs.rmSync(p.path("src/b"));
  });
  p.revert(changes);
  expect(["secret", "src/a", "src/b", ".git/HEAD"].map(p.read)).toEqual(["kept", "old", "old", "new"]);
});

posixTest("a folder that was moved and replaced by a link comes back, and goes again", async () => {
  const p = project({ "src/a": "precious" });
  const changes = await p.task(() => {
    fs.renameSync(p.path("src"), p.path("lib"));
    fs.symlinkSync("lib", p.path("src"));
  });
  const reverted = p.revert(changes);
  expect([fs.readdirSync(p.root), p.read("src/a")]).toEqual([["src"], "precious"]);
  expect(p.revert(reverted.changes).left).toEqual([]);
  expect([fs.readlinkSync(p.path("src")), p.read("lib/a")]).toEqual(["lib", "precious"]);
});

posixTest("the task's mode changes are taken back, and the user's stand", async () => {
  const p = project({ deleted: "x", chmodded: "x", edited: "x" });
  for (const name of ["deleted", "chmodded", "edited"]) fs.chmodSync(p.path(name), 0o750);
  const changes = await p.task(() => {
    fs.rmSync(p.path("deleted"));
    fs.chmodSync(p.path("chmodded"), 0o444);
    p.write({ edited: "y" });
  });
  fs.chmodSync(p.path("edited"), 0o600);
  p.revert(changes);
  expect(["deleted", "chmodded", "edited"].map(p.modeOf)).toEqual([0o750, 0o750, 0o600]);
});

test("once clean-up has removed a content, its file is named and left", async () => {
  const p = project({ a: "old" });
  const changes = await p.task(() => p.write({ a: "new" }));
  await p.snapshots.blobs.cleanUp(new Set(), Date.now() + 31 * 24 * 3600 * 1000);
  expect(p.revert(changes).left).toMatchObject([{ path: "a", reason: expect.stringContaining("gone") }]);
  expect(p.read("a")).toBe("new");
});

test("plans follow reverts and their undoing", () => {
  const changes = [{ path: "a", before: "1", after: "2" }];
  const end = { type: "end", changes };
  const undo = (...undid) => ({ type: "revert", undid, changes, left: [] });
  expect(lastTaskPlan([end, end, undo(1)]).undid).toEqual([0]);
  expect(lastTaskPlan([end, end, undo(1), undo(2)]).undid).toEqual([1]);
  expect(planBackTo([end, { type: "task" }, end, undo(2)], 1).undid).toEqual([2, 3]);
});
