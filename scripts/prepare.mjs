// npm runs this after installing in a checkout, before packing, and in its own clone when it installs from a git URL.
import fs from "node:fs";
import path from "node:path";
import { installDependencies } from "./lib/dependencies.mjs";
import { projectRoot } from "./lib/paths.mjs";
import { isWindows, run } from "./lib/programs.mjs";

/**
 * For `npm install --global GIT-URL`, npm prepares its temporary clone with an install that is global too. That
 * installs no build tools. It also replaces the package's folder, ripgrep and all, with a link to the clone.
 */
function mendGlobalInstall() {
  installDependencies(["--global=false", "--ignore-scripts", "--prefix", projectRoot]);
  // npm sets this for the inner install, which still needs its link. It runs this script again afterwards.
  if (process.env._PACOTE_NO_PREPARE_) return;
  const target = path.join(process.env.npm_config_global_prefix, isWindows ? "" : "lib", "node_modules/myagent");
  if (!fs.lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  fs.unlinkSync(target);
  for (const name of fs.readdirSync("node_modules/@vscode").filter((each) => each.startsWith("ripgrep"))) {
    const folder = path.join("node_modules/@vscode", name);
    fs.cpSync(folder, path.join(target, folder), { recursive: true });
  }
}

if (process.env.npm_config_global === "true" && path.basename(projectRoot).startsWith("git-clone")) mendGlobalInstall();
run(process.execPath, ["scripts/build.mjs", "--release"]);
