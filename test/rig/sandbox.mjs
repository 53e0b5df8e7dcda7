import { spawnSync } from "node:child_process";

const trial = spawnSync("bwrap", ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]);
if (trial.status) console.warn(`The sandbox tests are skipped: ${trial.stderr}`);

/** On Linux, a missing bubblewrap fails the tests. Only a machine that forbids user namespaces skips them, and says so. */
export const canConfine = process.platform === "linux" && !trial.status;
