// `node scripts/serve-model.mjs [FILE.gguf]`: keeps one model loaded for many runs of `npm start` or the eval.
import path from "node:path";
import { parseArgs } from "node:util";
import { runScript } from "./lib/exit.mjs";
import { startModelServer } from "./lib/model/launch.mjs";

const USAGE = "Usage: node scripts/serve-model.mjs [FILE.gguf]";

await runScript(async () => {
  const { values, positionals } = parseArgs({ options: { help: { type: "boolean" } }, allowPositionals: true });
  if (values.help) return console.log(USAGE);
  if (positionals.length > 1) throw new Error(USAGE);
  const modelFile = positionals[0] && path.resolve(positionals[0]);
  const { baseUrl, model, apiKey } = await startModelServer({ modelFile, showProgress: true });
  console.log("Press Ctrl+C to finish. To use the model from another terminal:\n");
  console.log(`export MYAGENT_BASE_URL=${baseUrl} MYAGENT_MODEL=${JSON.stringify(model)} MYAGENT_API_KEY=${apiKey}\n`);
  // The server keeps this process alive.
  await new Promise(() => {});
});
