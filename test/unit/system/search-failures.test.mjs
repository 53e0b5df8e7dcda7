import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { DiskWorkspace } from "../../../src/system/files/workspace";
import { diskWorld } from "../disk-world.mjs";
import { call } from "../world.mjs";

describe.skipIf(process.platform === "win32")("invariant 2: a search that could not run is an error", () => {
  test.each(["exit 127", "kill -9 $$", "echo no library >&2; exit 1"])("where ripgrep does: %s", async (script) => {
    const w = diskWorld({ files: { "a.txt": "x\n" }, script: [call("search_files", { pattern: "x" })] });
    fs.writeFileSync(w.disk.path("rg"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    w.ports.workspace = new DiskWorkspace(w.disk.open("."), w.disk.path("rg"));
    await w.run();
    expect(w.results()).toEqual([expect.stringMatching(/^ERROR: The search could not run/)]);
  });

  test("of a FIFO", async () => {
    const w = diskWorld({ script: [call("search_files", { pattern: "x", path: "pipe" })] });
    execFileSync("mkfifo", [w.disk.path("pipe")]);
    await w.run();
    expect(w.results()).toEqual(["ERROR: pipe is not a regular file."]);
  });
});
