import fs from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { renamePatiently } from "../../../src/system/files/disk";
import { windowsTroubleWith } from "../../../src/system/files/windows-names";
import { variableIn } from "../../../src/system/shell/programs";
import { scratch } from "../scratch.mjs";

afterEach(() => vi.restoreAllMocks());

const failWith = (code) => () => {
  throw Object.assign(new Error(code), { code });
};

test("a rename that fails for a moment is tried again, and no other", () => {
  const files = scratch({ a: "A" });
  const rename = vi
    .spyOn(fs, "renameSync")
    .mockImplementationOnce(failWith("EPERM"))
    .mockImplementationOnce(failWith("EBUSY"));
  renamePatiently(files.path("a"), files.path("b"));
  rename.mockImplementationOnce(failWith("ENOSPC"));
  expect(() => renamePatiently(files.path("b"), files.path("c"))).toThrow("ENOSPC");
  expect(files.read("b")).toBe("A");
});

test("names that Windows takes for something else", () => {
  const odd = ["nul", "NUL.txt", "com1", ".env::$DATA", ".env.", ".env "];
  expect([...odd, "null.js", "console.log", ".env"].filter(windowsTroubleWith)).toEqual(odd);
});

test("a variable's name has any case on Windows alone", () => {
  expect(["win32", "linux"].map((platform) => variableIn({ Path: "p" }, "PATH", platform))).toEqual(["p", undefined]);
});
