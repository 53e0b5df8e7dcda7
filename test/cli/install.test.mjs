import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { projectRoot } from "../../scripts/lib/paths.mjs";
import { call } from "../rig/scripted-model.mjs";
import { scratch } from "../unit/scratch.mjs";
import { project } from "./rig.mjs";

test("installed from a git URL, it searches with the ripgrep that came with it", { timeout: 300_000 }, async () => {
  const place = scratch();
  const inPlace = (program, ...args) =>
    execFileSync(program, args, { cwd: place.root, encoding: "utf8", stdio: "pipe" });
  // A repository of the files as they are now, committed or not.
  const names = inPlace("git", "-C", projectRoot, "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  for (const name of names.split("\0").filter((each) => each && fs.existsSync(`${projectRoot}/${each}`)))
    fs.cpSync(`${projectRoot}/${name}`, place.path(`source/${name}`));
  const git = (...args) =>
    inPlace("git", "-C", "source", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", ...args);
  git("init");
  git("add", ".");
  git("commit", "-m", "Source");
  inPlace(
    "npm",
    "install",
    "--global",
    "--prefix",
    place.path("prefix"),
    "--no-audit",
    `git+file://${place.path("source")}`,
  );

  const { model, run } = await project({ "a.txt": "a needle\n" }, { program: place.path("prefix/bin/myagent") });
  model.queue(call("search_files", { pattern: "needle" }));
  expect((await run(["Look"], { env: { PATH: "" } })).code).toBe(0);
  expect(model.requests[1].results[0]).toContain("a needle");
});
