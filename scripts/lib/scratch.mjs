import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { atExit } from "./exit.mjs";

/** A private temporary folder that goes on `remove()`, or at exit. Its path holds no links, so it can be compared. */
export function scratchFolder(purpose) {
  const folder = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), `myagent-${purpose}-`)));
  return { folder, remove: atExit(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 })) };
}
