// Checkpoints on real folders. A "program" is a function, so that a test can play many tasks quickly.
import fs from "node:fs";
import { onTestFinished } from "vitest";
import { TaskCheckpoint } from "../../src/system/checkpoints/checkpoint";
import { revertKeepingCopies } from "../../src/system/checkpoints/kept-copies";
import { Snapshots } from "../../src/system/checkpoints/snapshots";
import { survey } from "../../src/system/checkpoints/survey";
import { DiskWorkspace } from "../../src/system/files/workspace";
import { filesIn } from "../rig/files.mjs";
import { scratch } from "./scratch.mjs";

export function checkpointOn(snapshots, workspace, stop = new AbortController().signal) {
  const over = new AbortController();
  onTestFinished(() => over.abort());
  const owner = () => ({ chatId: "chat", task: 0 });
  return new TaskCheckpoint({ snapshots, workspace, lock: { isHeld: true }, owner, stop, over: over.signal });
}

/** `room` is the bytes that a snapshot may hold. */
export function project(contents, { room, buffers } = {}) {
  const outer = scratch();
  const files = filesIn(outer.path("project"));
  fs.mkdirSync(files.root);
  files.write(contents);
  const folders = outer.open("project");
  const workspace = new DiskWorkspace(folders, undefined, buffers);
  const openStore = () => new Snapshots(outer.path("storage"), room);
  const snapshots = openStore();
  const p = {
    ...files,
    outer,
    folders,
    snapshots,
    move(from, to) {
      fs.mkdirSync(files.path(`${to}/..`), { recursive: true });
      fs.renameSync(files.path(from), files.path(to));
    },
    remove: (name) => fs.rmSync(files.path(name), { recursive: true, force: true }),
    async begin(stop) {
      const checkpoint = checkpointOn(snapshots, workspace, stop);
      await checkpoint.ready();
      return {
        checkpoint,
        async run(program) {
          const ended = await checkpoint.beforeProgram();
          await program();
          ended();
        },
        async edit(name, text) {
          const place = workspace.resolve(name);
          const before = (await workspace.read(place))?.text;
          await checkpoint.edit(place, text, () => workspace.write(place, before, text));
        },
        userSaves(name, text) {
          checkpoint.willChange(files.path(name));
          files.write({ [name]: text });
          checkpoint.didChange(files.path(name));
        },
        end: () => checkpoint.survey(),
      };
    },
    /** The survey of a task that runs one program. */
    async task(program) {
      const task = await p.begin();
      await task.run(program);
      return task.end();
    },
    /** The survey that a new process makes from what is on disk. Undefined if the task had not begun to write. */
    async afterCrash() {
      const store = openStore();
      return store.journals.has("chat")
        ? survey((await store.journals.read("chat")).record, { snapshots: store, folders })
        : undefined;
    },
    revert: ({ changes }, unsaved = []) =>
      revertKeepingCopies(changes, { blobs: snapshots.blobs, folders, unsaved }, outer.path("replaced")),
    modeOf: (name) => fs.statSync(files.path(name)).mode & 0o777,
    /** Every file's bytes, one character each. */
    all: () =>
      Object.fromEntries(
        fs
          .readdirSync(files.root, { recursive: true })
          .filter((name) => fs.lstatSync(files.path(name)).isFile())
          .map((name) => [name.replaceAll("\\", "/"), files.bytes(name).toString("latin1")]),
      ),
  };
  return p;
}

/** Long enough for a file's time to tell what came before it from what comes after. */
export const aMoment = () => new Promise((resolve) => setTimeout(resolve, 60));
