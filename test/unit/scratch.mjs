import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished } from "vitest";
import { Folders } from "../../src/system/files/folders";
import { filesIn } from "../rig/files.mjs";

/** A real folder that lasts for one test. `links` maps each link to its target. */
export function scratch(contents = {}, links = {}) {
  const files = filesIn(fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "myagent-unit-"))));
  onTestFinished(() => fs.rmSync(files.root, { recursive: true, force: true, maxRetries: 5 }));
  files.write(contents);
  for (const [link, target] of Object.entries(links)) fs.symlinkSync(target, files.path(link));
  /** A workspace made of the named subfolders. */
  const open = (...names) => new Folders(names.map((name) => ({ name: path.basename(name), path: files.path(name) })));
  return { ...files, open };
}

/** Runs git in a folder, as a user with no settings of their own. */
export function git(cwd, ...args) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"];
  return execFileSync("git", [...identity, ...args], { cwd, encoding: "utf8", stdio: "pipe" });
}
