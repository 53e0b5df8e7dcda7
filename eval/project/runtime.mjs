// The parts of MyAgent that the eval must agree with. They are TypeScript, so they are bundled as they are loaded.
import { createRequire } from "node:module";
import { buildSync } from "esbuild";
import { projectRoot } from "../../scripts/lib/paths.mjs";

const contents = `
  export { isTestFile } from "./src/core/paths/file-kinds";
  export { Projects } from "./src/core/check/projects";
  export { isCode, languageOf } from "./src/core/syntax/languages";
  export { DEPENDENCY_FOLDERS, isDependency } from "./src/core/paths/dependencies";
  export { Folders } from "./src/system/files/folders";
  export { DiskWorkspace } from "./src/system/files/workspace";
  export { Virtualenvs } from "./src/system/shell/virtualenv";`;

const { outputFiles } = buildSync({
  stdin: { contents, resolveDir: projectRoot, loader: "ts" },
  bundle: true,
  platform: "node",
  mainFields: ["module", "main"],
  write: false,
});
const bundle = {};
new Function("module", "require", outputFiles[0].text)(bundle, createRequire(import.meta.url));

export const { DEPENDENCY_FOLDERS, DiskWorkspace, Folders, Virtualenvs } = bundle.exports;
export const { Projects, isCode, isDependency, isTestFile, languageOf } = bundle.exports;
