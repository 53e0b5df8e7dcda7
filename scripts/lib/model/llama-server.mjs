import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { fromCondaForge } from "../conda.mjs";
import { findProgram, startServer } from "../programs.mjs";
import { obtainWeights } from "./weights.mjs";

const SMOLLM2_TEMPLATE = fileURLToPath(new URL("smollm2.jinja", import.meta.url));

function argumentsFor(model) {
  // Warmer, it talks where it should call. Colder, it repeats itself.
  if (/smollm3/i.test(model)) return ["--ctx-size", "16384", "--temp", "0.4"];
  if (!/smollm2/i.test(model)) return ["--ctx-size", "16384"];
  // Its calls arrive as text, from which MyAgent recovers them.
  return ["--ctx-size", "8192", "--temp", "0.2", "--chat-template-file", SMOLLM2_TEMPLATE, "--skip-chat-parsing"];
}

// On a CPU, thinking would take minutes a turn.
const NO_THINKING = {
  LLAMA_CHAT_TEMPLATE_KWARGS: JSON.stringify({ enable_thinking: false }),
  LLAMA_ARG_REASONING: "off",
};

function findLlamaProgram(program) {
  // Left to itself conda takes a CUDA build of several GB. On macOS it takes Metal, which is small and fast.
  const spec = process.platform === "darwin" ? "llama.cpp" : "llama.cpp=*=cpu*";
  return findProgram(program) ?? fromCondaForge({ spec, folder: "llama.cpp", program });
}

/** Serves a GGUF file, or by default a small downloaded model, until `stop()` or until this process ends. */
export async function startLlamaServer(modelFile) {
  if (modelFile && !fs.existsSync(modelFile)) throw new Error(`The model file ${modelFile} does not exist.`);
  const program = findLlamaProgram("llama-server");
  const file = modelFile ?? (await obtainWeights(() => findLlamaProgram("llama-quantize")));
  const model = path.basename(file, ".gguf");
  const port = await freePort();
  // llama-server answers any web page that asks, unless it has a key.
  const apiKey = randomBytes(16).toString("hex");

  console.log(`Starting llama-server with ${model}`);
  const args = ["--model", file, "--alias", model, "--host", "127.0.0.1", "--port", String(port)];
  args.push("--jinja", "--parallel", "1", "--n-predict", "2048");
  // It counts physical cores, and so uses half of a small virtual machine.
  if (os.availableParallelism() <= 4) args.push("--threads", String(os.availableParallelism()));
  args.push(...argumentsFor(model));
  const server = startServer(program, args, { env: { ...NO_THINKING, ...process.env, LLAMA_API_KEY: apiKey } });

  const origin = `http://127.0.0.1:${port}`;
  await server.ready(async () => (await fetch(`${origin}/health`).catch(() => undefined))?.ok, 300_000);
  return { source: "llama-server", baseUrl: `${origin}/v1`, model, apiKey, stop: server.stop };
}

async function freePort() {
  const probe = net.createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}
