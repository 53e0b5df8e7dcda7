import fs from "node:fs";
import path from "node:path";
import { cacheFolder } from "./paths.mjs";
import { findProgram, isWindows, run } from "./programs.mjs";

/** Installs conda-forge's package `spec` into the cache's `folder`, once, and returns the path of its `program`. */
export function fromCondaForge({ spec, folder, program }) {
  const prefix = installFromCondaForge([spec], folder);
  const installed = findProgram(path.join(prefix, isWindows ? "Library/bin" : "bin", program));
  if (!installed) throw new Error(`conda-forge's ${spec} did not provide ${program}. Delete ${prefix}, and try again`);
  return installed;
}

/** Returns the folder's full path. `platform` is conda's name for another system than this one. */
export function installFromCondaForge(specs, folder, platform) {
  const prefix = path.join(cacheFolder, folder);
  // A program appears before its libraries do, so its presence does not show that an install was finished.
  const finished = path.join(prefix, ".installed");
  if (fs.existsSync(finished)) return prefix;

  const conda = findProgram("micromamba", "mamba", "conda");
  const names = specs.join(", ");
  if (!conda) throw new Error(`${names} is not on PATH, nor is micromamba, mamba or conda, which could install it`);
  console.log(`Installing ${names} from conda-forge into ${prefix}`);
  fs.rmSync(prefix, { recursive: true, force: true });
  const from = ["--override-channels", "-c", "conda-forge", ...(platform ? ["--platform", platform] : [])];
  run(conda, ["create", "--yes", "--quiet", "--prefix", prefix, ...from, ...specs]);
  fs.writeFileSync(finished, "");
  return prefix;
}
