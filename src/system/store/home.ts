import os from "node:os";
import path from "node:path";

/** What the editor and the command line share on one machine: the request ledger and the folder locks. */
export function homeFolder(): string {
  return path.resolve(process.env.MYAGENT_HOME || path.join(os.homedir(), ".myagent"));
}
