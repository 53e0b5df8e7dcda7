/** The models that MyAgent offers to download, and which model suits this computer. */
import type { LocalModel } from "./server";

export interface Download {
  name: string;
  /** Roughly, since each server has a file of its own. */
  bytes: number;
  ollama: string;
  /** A repository on Hugging Face, and the quantisation to take from it. */
  repository: string;
  quantisation: string;
}

/** Smallest first. */
export const DOWNLOADS: Download[] = [
  {
    name: "Qwen3-4B-Instruct-2507",
    bytes: 2.5e9,
    ollama: "qwen3:4b-instruct-2507-q4_K_M",
    repository: "unsloth/Qwen3-4B-Instruct-2507-GGUF",
    quantisation: "Q4_K_M",
  },
  {
    name: "gpt-oss-20b",
    bytes: 14e9,
    ollama: "gpt-oss:20b",
    repository: "ggml-org/gpt-oss-20b-GGUF",
    quantisation: "MXFP4",
  },
];

/** The rest is for the model's window, the editor and the project's tests. */
const MEMORY_SHARE = 0.5;

export const fits = ({ bytes = 0 }: Pick<LocalModel, "bytes">, memory: number): boolean =>
  bytes <= memory * MEMORY_SHARE;

/** The largest that fits. Undefined if none does. */
export function bestFor<Model extends Pick<LocalModel, "bytes">>(models: Model[], memory: number): Model | undefined {
  return models.filter((model) => fits(model, memory)).sort((a, b) => (b.bytes ?? 0) - (a.bytes ?? 0))[0];
}

export const hubName = ({ repository, quantisation }: Download): string => `${repository}:${quantisation}`;
