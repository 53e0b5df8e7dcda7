import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const projectRoot = path.resolve(fileURLToPath(import.meta.url), "../../..");

export const packagedExtension = path.join(projectRoot, "myagent.vsix");

/** Editors and models are large, so every clone shares them. */
export const cacheFolder = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache"), "myagent");
