// Bundles the extension, the webview and the command line into dist/.

import fs from "node:fs";
import { createRequire } from "node:module";
import * as esbuild from "esbuild";
import { copyGrammars } from "./lib/build/grammars.mjs";
import { noticesFor } from "./lib/build/notices.mjs";
import { smallerDetector } from "./lib/build/smaller-detector.mjs";

const require = createRequire(import.meta.url);
const release = process.argv.includes("--release");
const common = {
  bundle: true,
  // The code pages' tables are smaller when their characters are not escaped.
  charset: "utf8",
  minify: release && !process.env.MYAGENT_KEEP_NAMES,
  sourcemap: !release,
  logLevel: "warning",
  metafile: true,
};
const bundles = [];
/** Their ES module builds need import.meta, which CommonJS lacks. */
const WASM_LOADERS = ["@jitl/quickjs-wasmfile-release-sync/emscripten-module", "web-tree-sitter"];

/** Desktop VS Code runs on Electron, whose `fs` takes an .asar file for a folder. It keeps the real one under this name. */
const PLAIN_FS = 'export default process.versions.electron ? require("original-fs") : require("node:fs");';

/**
 * esbuild copies all of an external module for each file that imports it. Through one module, it does so once.
 * So the source imports `fs`, `os` and `path` whole, and never by their members.
 */
const sharedExternals = {
  name: "shared-externals",
  setup(build) {
    const namespace = "shared";
    build.onResolve({ filter: /^(vscode|node:(fs|os|path))$/ }, ({ path, importer, ...from }) =>
      from.namespace === namespace || importer.includes("node_modules") ? { external: true } : { path, namespace },
    );
    build.onLoad({ filter: /^/, namespace }, ({ path }) => ({
      contents: path === "node:fs" ? PLAIN_FS : `export ${path === "vscode" ? "*" : "{ default }"} from "${path}";`,
    }));
  },
};

/** What the source imports with `import()` goes into files of its own, which activation never reads. */
async function bundleForNode(entry, { target = "node22", outdir = "dist" } = {}) {
  const node = { platform: "node", target, outdir };
  const result = await esbuild.build({
    ...common,
    ...node,
    entryPoints: [entry],
    format: "esm",
    splitting: true,
    mainFields: ["module", "main"],
    external: ["original-fs"],
    alias: Object.fromEntries(WASM_LOADERS.map((name) => [name, require.resolve(name)])),
    plugins: [sharedExternals, smallerDetector],
  });
  bundles.push(result);
  // esbuild splits only ES modules, and VS Code loads CommonJS.
  await esbuild.build({
    ...common,
    ...node,
    entryPoints: Object.keys(result.metafile.outputs).filter((file) => file.endsWith(".js")),
    bundle: false,
    format: "cjs",
    supported: { "dynamic-import": false },
    // The terminal library asks for its own file's address, which CommonJS knows under another name.
    define: { "import.meta.url": "__filename" },
    allowOverwrite: true,
  });
}

fs.rmSync("dist", { recursive: true, force: true });
await bundleForNode("src/extension.ts");
await bundleForNode("src/system/interpreter/code-worker.ts", { target: "node20", outdir: "dist/interpreter" });
await bundleForNode("src/cli/main.ts", { target: "node20", outdir: "dist/cli" });
fs.copyFileSync(require.resolve("@jitl/quickjs-wasmfile-release-sync/wasm"), "dist/interpreter/quickjs.wasm");
bundles.push(
  await esbuild.build({
    ...common,
    entryPoints: { webview: "src/webview/main.tsx" },
    outdir: "dist",
    target: "chrome120",
    loader: { ".ttf": "file" },
  }),
);
const inputs = new Set(bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs)));
fs.writeFileSync("dist/THIRD-PARTY-NOTICES.txt", noticesFor([...inputs, ...copyGrammars("dist/grammars")]));
