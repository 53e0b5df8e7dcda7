import fs from "node:fs";
import path from "node:path";
import { projectRoot } from "./paths.mjs";
import { npm } from "./programs.mjs";

function readJson(file) {
  const absolute = path.join(projectRoot, file);
  return fs.existsSync(absolute) ? JSON.parse(fs.readFileSync(absolute, "utf8")) : undefined;
}

/** Runs `npm ci` unless every direct dependency is there in its locked version. */
export function installDependencies(flags = []) {
  const { dependencies, devDependencies } = readJson("package.json");
  const { packages } = readJson("package-lock.json");
  const isCurrent = (name) => {
    const installed = readJson(`node_modules/${name}/package.json`);
    return installed && installed.version === packages[`node_modules/${name}`]?.version;
  };
  if (Object.keys({ ...dependencies, ...devDependencies }).every(isCurrent)) return;
  console.log("Installing dependencies");
  npm(["ci", "--include=dev", "--no-audit", "--no-fund", ...flags]);
}
