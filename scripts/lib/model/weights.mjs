// Gets a model file to serve: the best of a few that can be downloaded.
import fs from "node:fs";
import path from "node:path";
import { cacheFolder } from "../paths.mjs";
import { run } from "../programs.mjs";
import { convertSmolLM } from "./convert-smollm.mjs";
import { download, formatSize } from "./download.mjs";

const folder = path.join(cacheFolder, "models");

/** Best first, all Apache-2.0. One with `shards` is published as safetensors, and is converted here. */
const MODELS = [
  // Small enough (2.5 GB) for a laptop without a GPU, and trained to answer without thinking first.
  // docs/dev/embedded-model.md says why it comes first.
  { repository: "unsloth/Qwen3-4B-Instruct-2507-GGUF", name: "Qwen3-4B-Instruct-2507-Q4_K_M.gguf" },
  // Its predecessor, in a repository of Qwen's own.
  { repository: "Qwen/Qwen3-4B-GGUF", name: "Qwen3-4B-Q4_K_M.gguf" },
  // Weaker, but offered by some mirrors that lack Qwen.
  { repository: "ggml-org/SmolLM3-3B-GGUF", name: "SmolLM3-Q4_K_M.gguf" },
  {
    repository: "HuggingFaceTB/SmolLM3-3B",
    name: "SmolLM3-3B-Q4_K_M.gguf",
    extras: ["chat_template.jinja"],
    shards: ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"],
    quantization: "Q4_K_M",
  },
  {
    repository: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    name: "SmolLM2-1.7B-Instruct-Q8_0.gguf",
    shards: ["model.safetensors"],
    quantization: "Q8_0",
  },
];

/** Returns the path of a GGUF file. `findQuantizer()` is asked for llama-quantize only if that is needed. */
export async function obtainWeights(findQuantizer) {
  const files = MODELS.map(({ name }) => path.join(folder, name));
  const cached = files.find((file) => fs.existsSync(file));
  if (cached && cached !== files[0]) console.log(`Using a fallback model. To try for a better one, delete ${cached}`);
  if (cached) return cached;

  for (const [index, model] of MODELS.entries()) {
    const file = files[index];
    try {
      await (model.shards ? build(model, file, findQuantizer) : download(model.repository, model.name, file));
      return file;
    } catch (error) {
      // A download that began can be finished, and that is better than a larger one of a worse model.
      if ([`${file}.partial`, sourceOf(file)].some((begun) => fs.existsSync(begun))) {
        throw new Error(`${error.message}. Run again to resume.`);
      }
      console.log(`${error.message}.${model === MODELS.at(-1) ? "" : " Trying the next model."}`);
    }
  }
  throw new Error(
    "No model can be had. Pass --model-file FILE.gguf, start Ollama or LM Studio, or set MYAGENT_BASE_URL and MYAGENT_MODEL.",
  );
}

const sourceOf = (file) => `${file}.source`;

async function build({ repository, extras = [], shards, quantization }, target, findQuantizer) {
  const source = sourceOf(target);
  const inSource = (name) => path.join(source, name);
  for (const name of ["config.json", "tokenizer.json", ...extras]) await download(repository, name, inSource(name));
  // Looked for now, so that gigabytes are not downloaded in vain.
  const quantizer = findQuantizer();
  for (const name of shards) await download(repository, name, inSource(name));
  const size = shards.reduce((sum, name) => sum + fs.statSync(inSource(name)).size, 0);
  console.log(`Converting it for llama.cpp, which needs up to ${formatSize(size * 1.6)} more for a few minutes.`);
  convertSmolLM(source, inSource("full.gguf"));
  run(quantizer, [inSource("full.gguf"), inSource("quantized.gguf"), quantization], { quiet: true });
  fs.renameSync(inSource("quantized.gguf"), target);
  fs.rmSync(source, { recursive: true });
}
