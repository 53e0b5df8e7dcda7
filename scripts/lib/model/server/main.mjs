// The embedded server's process. ../launch.mjs starts it, with its options as one JSON argument.
import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { runScript } from "../../exit.mjs";
import { settingsFor } from "../settings.mjs";
import { createApi } from "./api.mjs";
import { loadEngine } from "./engine.mjs";
import { progressPrinter } from "./progress.mjs";

await runScript(async () => {
  const { runtime, file, model, port } = JSON.parse(process.argv[2]);
  // Both packages live in the cache, where a plain import would not look.
  const llamaEntry = createRequire(path.join(runtime, "package.json")).resolve("node-llama-cpp");
  const library = await import(pathToFileURL(llamaEntry));
  const { Template } = createRequire(llamaEntry)("@huggingface/jinja");

  const engine = await loadEngine({ ...library, Template }, file, settingsFor(model));
  const api = createApi(engine, { model, apiKey: process.env.LLAMA_API_KEY, onProgress: progressPrinter() });
  // It serves until it is killed, or fails.
  await new Promise((_, reject) => api.on("error", reject).listen(port, "127.0.0.1"));
});
