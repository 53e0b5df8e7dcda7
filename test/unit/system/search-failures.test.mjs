import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { DiskWorkspace } from "../../../src/system/files/workspace";
import { diskWorld } from "../disk-world.mjs";
import { scratch } from "../scratch.mjs";
import { call } from "../world.mjs";

describe.skipIf(process.platform === "win32")("invariant 2: a search finds what is there, or is an error", () => {
  test.each(["exit 127", "kill -9 $$", "echo no library >&2; exit 1"])("where ripgrep does: %s", async (script) => {
    const w = diskWorld({ files: { "a.txt": "x\n" }, script: [call("search_files", { pattern: "x" })] });
    const program = scratch().path("rg");
    fs.writeFileSync(program, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    w.ports.workspace = new DiskWorkspace(w.disk.open("."), program);
    await w.run();
    expect(w.results()).toEqual(["a.txt:1: x"]);
  });

  test("of a FIFO", async () => {
    const w = diskWorld({ script: [call("search_files", { pattern: "x", path: "pipe" })] });
    execFileSync("mkfifo", [w.disk.path("pipe")]);
    await w.run();
    expect(w.results()).toEqual(["ERROR: pipe is not a regular file."]);
  });
});

test.each([String.raw`\bмир\b`, "[[:upper:]]+"])("without ripgrep, %s is refused and not misread", async (pattern) => {
  const w = diskWorld({ files: { "a.txt": "A мир\n" }, script: [call("search_files", { pattern, regex: true })] });
  w.ports.workspace = new DiskWorkspace(w.disk.open("."), undefined);
  await w.run();
  expect(w.results()).toEqual([expect.stringMatching(/^ERROR: Without ripgrep/)]);
});
