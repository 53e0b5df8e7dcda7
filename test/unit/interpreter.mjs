import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { buildSync } from "esbuild";
import { afterAll, onTestFinished } from "vitest";
import { WorkerInterpreter } from "../../src/system/interpreter/interpreter";

const require = createRequire(import.meta.url);
const QUICKJS = "@jitl/quickjs-wasmfile-release-sync";
const dist = fs.mkdtempSync(path.join(os.tmpdir(), "myagent-worker-"));
afterAll(() => fs.rmSync(dist, { recursive: true, force: true, maxRetries: 5 }));

buildSync({
  entryPoints: ["src/system/interpreter/code-worker.ts"],
  outdir: dist,
  bundle: true,
  platform: "node",
  mainFields: ["module", "main"],
  supported: { "dynamic-import": false },
  alias: { [`${QUICKJS}/emscripten-module`]: require.resolve(`${QUICKJS}/emscripten-module`) },
});
fs.copyFileSync(require.resolve(`${QUICKJS}/wasm`), path.join(dist, "quickjs.wasm"));

/** The real interpreter, for one test. */
export function newInterpreter() {
  const interpreter = new WorkerInterpreter(dist);
  onTestFinished(() => interpreter.dispose());
  return interpreter;
}
