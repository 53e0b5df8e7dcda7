// Starts a model server as a child process: the user's llama-server if there is one, else the one in server/.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { fromCondaForge } from "../conda.mjs";
import { findProgram, startServer } from "../programs.mjs";
import { llamaServerCommand } from "./llama-server.mjs";
import { installRuntime } from "./runtime.mjs";
import { obtainWeights } from "./weights.mjs";

const EMBEDDED_SERVER = fileURLToPath(new URL("server/main.mjs", import.meta.url));

/** Serves a GGUF file, or by default a small downloaded model, until `stop()` or until this process ends. */
export async function startModelServer({ modelFile, showProgress = false } = {}) {
  if (modelFile && !fs.statSync(modelFile, { throwIfNoEntry: false })?.isFile()) {
    throw new Error(`The model file ${modelFile} does not exist, or is not a file.`);
  }
  const llamaServer = findProgram("llama-server");
  // Installed first, so that gigabytes are not downloaded in vain.
  const runtime = llamaServer ? undefined : installRuntime();
  const file = modelFile ?? (await obtainWeights(findQuantizer));
  const model = path.basename(file, ".gguf");
  const port = await freePort();
  // Without a key, any web page or local user could use the server.
  const apiKey = randomBytes(16).toString("hex");

  const served = { file, model, port };
  const { name, program, args, env } = runtime
    ? embeddedCommand(runtime, served)
    : llamaServerCommand(llamaServer, served);
  console.log(`Starting ${name} with ${model}`);
  const server = startServer(program, args, { name, env: { ...env, ...process.env, LLAMA_API_KEY: apiKey } });
  if (runtime && showProgress) server.stdout.pipe(process.stdout);

  const origin = `http://127.0.0.1:${port}`;
  await server.ready(async () => (await fetch(`${origin}/health`).catch(() => undefined))?.ok, 300_000);
  return { source: name, baseUrl: `${origin}/v1`, model, apiKey, stop: server.stop };
}

function embeddedCommand(runtime, served) {
  const args = [EMBEDDED_SERVER, JSON.stringify({ runtime, ...served })];
  return { name: "the embedded server", program: process.execPath, args };
}

function findQuantizer() {
  // Left to itself conda takes a CUDA build of several GB. On macOS it takes Metal, which is small.
  const spec = process.platform === "darwin" ? "llama.cpp" : "llama.cpp=*=cpu*";
  const program = "llama-quantize";
  return findProgram(program) ?? fromCondaForge({ spec, folder: "llama.cpp", program });
}

async function freePort() {
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}
