import fs from "node:fs";
import path from "node:path";
import { cacheFolder } from "./paths.mjs";
import { findProgram, isWindows, run } from "./programs.mjs";

/** Installs conda-forge's package `spec` into the cache's `folder`, once, and returns the path of its `program`. */
export function fromCondaForge({ spec, folder, program }) {
  const prefix = path.join(cacheFolder, folder);
  const installed = () => findProgram(path.join(prefix, isWindows ? "Library/bin" : "bin", program));
  // The program appears before its libraries do, so its presence does not show that an install was finished.
  const finished = path.join(prefix, ".installed");
  if (fs.existsSync(finished) && installed()) return installed();

  const conda = findProgram("micromamba", "mamba", "conda");
  if (!conda) throw new Error(`${program} is not on PATH, nor is micromamba, mamba or conda, which could install it`);
  console.log(`Installing ${spec} from conda-forge into ${prefix}`);
  fs.rmSync(prefix, { recursive: true, force: true });
  run(conda, ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge", spec]);
  if (!installed()) throw new Error(`conda-forge's ${spec} did not provide ${program}`);
  fs.writeFileSync(finished, "");
  return installed();
}
