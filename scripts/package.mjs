// `npm run package` builds myagent.vsix. Its arguments go to `vsce package`.
import fs from "node:fs";
import { onePage } from "./lib/build/one-page.mjs";
import { runScript } from "./lib/exit.mjs";
import { packagedExtension, projectRoot } from "./lib/paths.mjs";
import { run } from "./lib/programs.mjs";

const VSCE = "node_modules/@vscode/vsce/vsce";
const ONE_PAGE = "dist/README.md";

/** Given the project's place on the web, vsce itself points the README's links and images there. */
function readmeFlags(args) {
  const { repository } = JSON.parse(fs.readFileSync("package.json", "utf8"));
  if (repository || args.some((arg) => arg.startsWith("--baseContentUrl"))) return [];
  fs.writeFileSync(ONE_PAGE, onePage(projectRoot));
  return ["--readme-path", ONE_PAGE, "--no-rewrite-relative-links"];
}

await runScript(() => {
  const args = process.argv.slice(2);
  run(process.execPath, ["scripts/build.mjs", "--release"]);
  const flags = ["--no-dependencies", "--allow-missing-repository", "--out", packagedExtension, ...readmeFlags(args)];
  run(process.execPath, [VSCE, "package", ...flags, ...args]);
});
