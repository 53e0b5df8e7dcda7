// The loaded model, behind the little that the API needs of it.
import { randomInt } from "node:crypto";
import fs from "node:fs";
import { createDecoder } from "./decoder.mjs";
import { mendTemplate, promptTokenizer } from "./prompt.mjs";

/** llama.cpp's own defaults, so that a model behaves the same in both servers. */
const SAMPLING = { temperature: 0.8, topK: 40, topP: 0.95, minP: 0.05 };

/** Progress is reported, and a hang-up noticed, only between batches. Smaller ones read more slowly. */
const BATCH = { cpu: 64, gpu: 512 };

export async function loadEngine({ getLlama, Template }, file, settings) {
  const gpu = process.platform === "darwin" && process.arch === "arm64" ? "metal" : false;
  const { threads } = settings;
  const llama = await getLlama({ gpu, build: "never", skipDownload: true, logLevel: "error", maxThreads: threads });
  const model = await llama.loadModel({ modelPath: file });
  const { metadata } = model.fileInfo;
  const source = settings.templateFile ? fs.readFileSync(settings.templateFile, "utf8") : mendTemplate(metadata);
  const tokenize = promptTokenizer(model, new Template(source));

  const context = await model.createContext({
    contextSize: Math.min(settings.contextSize, model.trainContextSize),
    threads: threads ?? llama.cpuMathCores,
    // On a CPU it brings no gain.
    flashAttention: gpu ? "auto" : false,
    // Otherwise a model with sliding-window attention forgets the start of a prompt, and must read it again.
    swaFullCache: true,
  });
  const sequence = context.getSequence();
  const defaults = { ...SAMPLING, temperature: settings.temperature ?? SAMPLING.temperature };

  return {
    parameters: model.fileInsights.totalParameters,
    contextSize: context.contextSize,
    maxTokens: settings.maxTokens,
    tokenize,
    read: (prompt) => read(sequence, prompt, gpu ? BATCH.gpu : BATCH.cpu),
    write: (prompt, sampling) => write(sequence, prompt, { ...defaults, seed: randomInt(2 ** 31), ...sampling }),
  };
}

/** Reads what is not cached. Yields how many of the prompt's tokens are done: at first, and after each batch. */
export async function* read(sequence, prompt, batchSize) {
  // The last token is left for `write`: reading it is what gives the reply's first token, even if all was cached.
  const head = prompt.slice(0, -1);
  // False keeps only the common start. Tokens after a difference were computed from other text.
  await sequence.adaptStateToTokens(head, false);
  yield sequence.nextTokenIndex;
  for (let at = sequence.nextTokenIndex; at < head.length; at += batchSize) {
    await sequence.evaluateWithoutGeneratingNewTokens(head.slice(at, at + batchSize));
    yield sequence.nextTokenIndex;
  }
}

/** After `read`, yields the text of each token until the model ends its turn. Part of a character gives "". */
async function* write(sequence, prompt, sampling) {
  const decode = createDecoder(sequence.model);
  for await (const token of sequence.evaluate(prompt.slice(-1), sampling)) yield decode(token);
}
