// Linux tells case apart, so these tests imitate the answers that Windows and macOS give.
import fs from "node:fs";
import path from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { OutsideWorkspace } from "../../../src/core/paths/outside";
import { protectedBy } from "../../../src/core/paths/protected-paths";
import { scratch } from "../scratch.mjs";

afterEach(() => {
  vi.restoreAllMocks();
  vi.doUnmock("node:path");
});

describe.runIf(process.platform === "linux")("macOS", () => {
  function workspace(links) {
    const disk = scratch({ "app/src/a.js": "" }, links);
    vi.spyOn(process, "platform", "get").mockReturnValue("darwin");
    return { disk, folders: disk.open("app") };
  }

  test("another spelling of a file or its workspace folder is the same place", () => {
    const { disk, folders } = workspace();
    const { native } = fs.realpathSync;
    vi.spyOn(fs.realpathSync, "native").mockImplementation((file) =>
      native(disk.path(path.relative(disk.root, file).toLowerCase())),
    );
    for (const named of ["SRC/A.js", disk.path("APP/src/a.js")])
      expect(folders.resolve(named)).toEqual({ path: "src/a.js", named: "src/a.js" });
    expect(folders.relative(disk.path("App/src/a.js"))).toBe("src/a.js");
  });

  test("on a volume that tells case apart, a link stays a link and a sibling stays outside", () => {
    const { disk, folders } = workspace({ "app/SRC": "src" });
    disk.write({ "APP/secret": "" });
    expect(folders.resolve("SRC/a.js")).toEqual({ path: "src/a.js", named: "SRC/a.js" });
    expect(() => folders.resolve(disk.path("APP/secret"))).toThrow(OutsideWorkspace);
  });

  test("a protected name holds however its accent is written", () => {
    expect(protectedBy(["caf\u00e9/**"])("cafe\u0301/a")).toBe(true);
    expect(protectedBy(["cafe\u0301/**"])("caf\u00e9/a")).toBe(true);
  });
});

test("on Windows, a drive's letter may come in either case", async () => {
  vi.resetModules();
  vi.doMock("node:path", () => ({ default: path.win32 }));
  const { Folders } = await import("../../../src/system/files/folders");
  vi.spyOn(fs.realpathSync, "native").mockImplementation((file) => file.replace(/^c:/, "C:"));
  const folders = new Folders([{ name: "app", path: String.raw`c:\app` }]);
  for (const named of [String.raw`C:\app\src\a.js`, "c:/APP/src/a.js", String.raw`src\a.js`])
    expect(folders.resolve(named)).toEqual({ path: "src/a.js", named: "src/a.js" });
  expect(() => folders.resolve(String.raw`D:\app\src\a.js`)).toThrow(/escapes workspace/);
});
