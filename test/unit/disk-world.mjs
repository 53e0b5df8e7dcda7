// A world whose files, searches, commands and snapshots are real. Only the model and the user are scripted.
import { rgPath } from "@vscode/ripgrep";
import { onTestFinished } from "vitest";
import { Snapshots } from "../../src/system/checkpoints/snapshots";
import { DiskWorkspace } from "../../src/system/files/workspace";
import { copiesOf } from "../../src/system/proof/copies";
import { Commands } from "../../src/system/shell/commands";
import { Virtualenvs } from "../../src/system/shell/virtualenv";
import { OutputFiles } from "../../src/system/store/outputs";
import { checkpointOn } from "./checkpoint-rig.mjs";
import { scratch } from "./scratch.mjs";
import { world } from "./world.mjs";

/** Takes `world`'s options. `disk` is the workspace, `searches` counts them, and `proofRuns` are the commands run on a copy. */
export function diskWorld({ files = {}, ...options } = {}) {
  const [disk, storage] = [scratch(files), scratch()];
  const folders = disk.open(".");
  const workspace = new DiskWorkspace(folders, rgPath);
  workspace.search = (query, signal) => {
    w.searches++;
    return DiskWorkspace.prototype.search.call(workspace, query, signal);
  };
  const outputs = new OutputFiles(storage.path("outputs"), (text) => text);
  const commands = new Commands();
  onTestFinished(() => commands.dispose());
  const real = commands.portFor(
    folders,
    outputs,
    () => ({ write() {}, end() {} }),
    undefined,
    new Virtualenvs(folders),
  );
  const shell = {
    ...real,
    run(request, signal, move) {
      (move ? w.proofRuns : w.commands).push(request.command);
      return real.run(request, signal, move);
    },
  };
  const snapshots = new Snapshots(storage.path("snapshots"));
  const ports = {
    workspace,
    outputs,
    shell,
    copies: copiesOf({ folders, blobs: snapshots.blobs, scratch: commands.scratch, shell }),
    get checkpoint() {
      return checkpointOn(snapshots, workspace);
    },
  };
  const w = world({
    ...options,
    disk,
    ports,
    searches: 0,
    proofRuns: [],
    scratch: commands.scratch.root,
    context: { folders: [""], warn() {} },
  });
  w.sent = (index = -1) =>
    w.requests
      .at(index)
      .messages.slice(1)
      .map(({ content }) => content)
      .join("\n");
  w.attached = () =>
    w
      .ofType("briefing")
      .at(-1)
      ?.attachments.map(({ label }) => label) ?? [];
  return w;
}

/** A project whose test fails because of a file two imports away. */
export const AREA = {
  "package.json": '{ "scripts": { "test": "node test/area.test.js" } }\n',
  "test/area.test.js": 'require("node:assert").equal(require("../src/area").area(3), 9, "WRONG-" + 6 * 7);\n',
  "src/area.js": 'const { times } = require("./maths");\nexports.area = (side) => times(side, side);\n',
  "src/maths.js": "exports.times = (a, b) => a + b;\n",
  "src/colour.js": 'exports.colour = "red";\n',
};

export const block = (path, body, language = "") => `${path}\n\`\`\`${language}\n${body}\`\`\``;
