// Installs node-llama-cpp, whose prebuilt llama.cpp picks the vector instructions of the CPU that it finds itself on.
// It goes into the cache, because most work on this project never needs it.
import fs from "node:fs";
import path from "node:path";
import { cacheFolder } from "../paths.mjs";
import { npm } from "../programs.mjs";

const VERSION = "3.22.3";

/** The CUDA and Vulkan builds are left out: they are large, and depend on drivers. */
const BINARIES = {
  "linux-x64": "linux-x64",
  "linux-arm64": "linux-arm64",
  "darwin-arm64": "mac-arm64-metal",
  "darwin-x64": "mac-x64",
  "win32-x64": "win-x64",
  "win32-arm64": "win-arm64",
};

/** Installs it once, and returns the folder that holds its node_modules. */
export function installRuntime(platform = `${process.platform}-${process.arch}`) {
  const binaries = BINARIES[platform];
  if (!binaries) throw new Error(`There is no prebuilt llama.cpp for ${platform}. Put a llama-server on PATH.`);
  const folder = path.join(cacheFolder, `node-llama-cpp-${VERSION}-${binaries}`);
  const finished = path.join(folder, ".installed");
  if (fs.existsSync(finished)) return folder;

  console.log(`Installing node-llama-cpp ${VERSION} into ${folder}`);
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  const dependencies = { "node-llama-cpp": VERSION, [`@node-llama-cpp/${binaries}`]: VERSION };
  fs.writeFileSync(path.join(folder, "package.json"), JSON.stringify({ private: true, dependencies }));
  // Its install script may start a compiler, and its optional dependencies are the other builds.
  npm(["install", "--ignore-scripts", "--omit=optional", "--no-audit", "--no-fund"], { cwd: folder, quiet: true });
  fs.writeFileSync(finished, "");
  return folder;
}
