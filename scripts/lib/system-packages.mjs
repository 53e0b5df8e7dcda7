// Installs what only the system's package manager can provide. It works before `npm ci`, so it imports no package.
import { spawnSync } from "node:child_process";
import { findChromium } from "./editor/chromium.mjs";
import { findProgram, run } from "./programs.mjs";

/** By Debian's name for each. A program counts however it was installed. */
const IS_PRESENT = {
  bubblewrap: () => process.platform !== "linux" || findProgram("bwrap"),
  chromium: findChromium,
  git: () => findProgram("git"),
  procps: () => process.platform !== "linux" || findProgram("ps"),
  wine: () => findProgram("wine"),
  wine64: () => findProgram("wine"),
  zsh: () => process.platform === "win32" || findProgram("zsh"),
  // Other systems name their fonts differently, and mostly come with Japanese ones.
  "fonts-noto-cjk": () => !findProgram("apt-get") || isInstalled("fonts-noto-cjk"),
};

const INSTALL = ["install", "-y", "--no-install-recommends"];

/** Installs those of these Debian packages that are missing. Without the rights, it throws the line to run. */
export function installSystemPackages(names, { isRoot = process.getuid?.() === 0 } = {}) {
  const missing = names.filter((name) => !IS_PRESENT[name]());
  if (missing.length === 0) return;
  const list = missing.join(", ");
  if (!findProgram("apt-get")) {
    const hint = missing.includes("chromium") ? " Chrome will do for Chromium, and MYAGENT_CHROMIUM can name it." : "";
    throw new Error(`This needs ${list}. Install that with your system's package manager.${hint}`);
  }
  if (!isRoot && !succeeds("sudo", ["-n", "apt-get", "--version"])) {
    const [who, sudo] = findProgram("sudo") ? ["", "sudo "] : [" as root", ""];
    const line = `${sudo}apt-get update && ${sudo}apt-get ${[...INSTALL, ...missing].join(" ")}`;
    throw new Error(`This needs ${list}. Run this line${who}, then try again:\n\n  ${line}`);
  }

  console.log(`Installing ${list} with apt-get`);
  const [program, ...first] = isRoot ? ["apt-get"] : ["sudo", "-n", "apt-get"];
  // With no input and this variable, a package that has a question takes its default answer.
  const options = { quiet: true, input: "", env: { ...process.env, DEBIAN_FRONTEND: "noninteractive" } };
  run(program, [...first, "update", "-qq"], options);
  run(program, [...first, ...INSTALL, "-qq", ...missing], options);
}

function isInstalled(name) {
  const { stdout } = spawnSync("dpkg-query", ["--status", name], { encoding: "utf8" });
  return /^Status: .* installed$/m.test(stdout ?? "");
}

const succeeds = (program, args) => spawnSync(program, args, { stdio: "ignore" }).status === 0;
