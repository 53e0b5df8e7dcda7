// Windows' own Node and PowerShell 7: under Wine, or as they are on Windows itself.
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { installFromCondaForge } from "../../scripts/lib/conda.mjs";
import { cacheFolder } from "../../scripts/lib/paths.mjs";
import { isWindows, run } from "../../scripts/lib/programs.mjs";
import { installSystemPackages } from "../../scripts/lib/system-packages.mjs";

const FOLDER = "windows-programs";
const PROGRAMS = path.join(cacheFolder, FOLDER);

/** Wine shows the whole disk as drive Z. */
export const windowsPath = (file) => (isWindows ? file : path.win32.join("Z:", file));

const WINE = {
  WINEPREFIX: path.join(cacheFolder, "wine"),
  WINEDEBUG: "-all",
  WINEPATH: [PROGRAMS, path.join(PROGRAMS, "powershell")].map(windowsPath).join(";"),
};

/** Installs what is missing, runs `work`, and ends what it left running under Wine. */
export async function withWindows(work) {
  if (isWindows) return work();
  installSystemPackages(["wine", "wine64"]);
  installFromCondaForge(["nodejs=20", "powershell=7"], FOLDER, "win-64");
  const options = { stdio: "ignore", env: { ...process.env, ...WINE } };
  // Without the override, a new prefix offers to download Mono and Gecko, and waits for an answer.
  if (!fs.existsSync(WINE.WINEPREFIX))
    run("wine", ["winecfg", "-v", "win10"], {
      ...options,
      env: { ...options.env, WINEDLLOVERRIDES: "mscoree,mshtml=" },
    });
  spawnSync("wineserver", ["--wait"], options);
  // A server that ended with its last program would hide a process that we failed to end.
  spawnSync("wineserver", ["--persistent"], options);
  try {
    return await work();
  } finally {
    spawnSync("wineserver", ["--kill"], options);
  }
}

/** Output goes to the file `log`, since Node under Wine cannot write to a Unix pipe. */
export function startNode(args, { cwd, env, log }) {
  const output = fs.openSync(log, "w");
  const [program, ...first] = isWindows ? [process.execPath] : ["wine", path.join(PROGRAMS, "node.exe")];
  const inherited = isWindows
    ? process.env
    : { PATH: process.env.PATH, HOME: process.env.HOME, LANG: "C.UTF-8", ...WINE };
  const child = spawn(program, [...first, ...args], {
    cwd,
    env: { ...inherited, ...env },
    stdio: ["ignore", output, output],
  });
  fs.closeSync(output);
  return child;
}
