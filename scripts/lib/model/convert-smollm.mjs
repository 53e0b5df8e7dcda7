// Turns the safetensors of SmolLM2 or SmolLM3 into GGUF. llama.cpp's own converter needs Python and PyTorch, and for
// these models the job is only to rename tensors and reorder some rows.
import fs from "node:fs";
import path from "node:path";
import { writeGguf } from "./gguf.mjs";

/** llama.cpp's name for the way text is split, by the config's `model_type`, which is also its architecture there. */
const PRE_TOKENIZERS = { llama: "smollm", smollm3: "smaug-bpe" };

const TENSOR_NAMES = {
  embed_tokens: "token_embd",
  norm: "output_norm",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  q_proj: "attn_q",
  k_proj: "attn_k",
  v_proj: "attn_v",
  o_proj: "attn_output",
  gate_proj: "ffn_gate",
  up_proj: "ffn_up",
  down_proj: "ffn_down",
};
const NORMAL_TOKEN = 1;
const CONTROL_TOKEN = 3;
const ADDED_TOKEN = 4;

export function convertSmolLM(folder, target) {
  const [config, tokenizer] = ["config.json", "tokenizer.json"].map((name) =>
    JSON.parse(fs.readFileSync(path.join(folder, name), "utf8")),
  );
  const weights = fs
    .readdirSync(folder)
    .filter((name) => name.endsWith(".safetensors"))
    .map((name) => fs.openSync(path.join(folder, name)));
  try {
    const tensors = weights.flatMap(listSafetensors).map((tensor) => toLlamaTensor(tensor, config));
    const fields = [...modelFields(config), ...tokenizerFields(tokenizer, config), ...templateFields(folder)];
    writeGguf(target, fields, tensors);
  } finally {
    for (const descriptor of weights) fs.closeSync(descriptor);
  }
}

function listSafetensors(descriptor) {
  const read = (position, length) => {
    const bytes = Buffer.alloc(length);
    if (fs.readSync(descriptor, bytes, 0, length, position) < length) throw new Error("The weights are cut short");
    return bytes;
  };
  const headerSize = Number(read(0, 8).readBigUInt64LE());
  return Object.entries(JSON.parse(read(8, headerSize)))
    .filter(([name]) => name !== "__metadata__")
    .map(([name, { dtype, shape, data_offsets }]) => {
      const [start, end] = data_offsets;
      return { name, shape, type: dtype, size: end - start, read: () => read(8 + headerSize + start, end - start) };
    });
}

function toLlamaTensor(tensor, config) {
  const kind = TENSOR_NAMES[tensor.name.split(".").at(-2)];
  if (!kind || tensor.type !== "BF16") throw new Error(`Unexpected tensor ${tensor.name} (${tensor.type})`);
  const layer = tensor.name.match(/layers\.(\d+)/)?.[1];
  const renamed = { ...tensor, name: layer ? `blk.${layer}.${kind}.weight` : `${kind}.weight` };

  // llama.cpp wants its norms in 32 bits.
  if (tensor.shape.length === 1) {
    return { ...renamed, type: "F32", size: tensor.size * 2, read: () => widen(tensor.read()) };
  }
  const heads = { attn_q: config.num_attention_heads, attn_k: config.num_key_value_heads }[kind];
  return heads ? { ...renamed, read: () => interleaveHalves(tensor.read(), tensor.shape[0], heads) } : renamed;
}

/** A bfloat16 is the upper half of a float32. */
function widen(bytes) {
  const wide = Buffer.alloc(bytes.length * 2);
  for (let at = 0; at < bytes.length; at += 2) bytes.copy(wide, at * 2 + 2, at, at + 2);
  return wide;
}

/** Rotary embeddings pair a head's row i with row i + half in Transformers, and neighbouring rows in llama.cpp. */
function interleaveHalves(bytes, rows, heads) {
  const rowSize = bytes.length / rows;
  const headRows = rows / heads;
  const result = Buffer.alloc(bytes.length);
  for (let row = 0; row < rows; row++) {
    const inHead = row % headRows;
    const source = row - inHead + Math.floor(inHead / 2) + (inHead % 2) * (headRows / 2);
    bytes.copy(result, row * rowSize, source * rowSize, (source + 1) * rowSize);
  }
  return result;
}

function modelFields(config) {
  const architecture = config.model_type;
  return [
    ["general.architecture", "string", architecture],
    [`${architecture}.block_count`, "uint32", config.num_hidden_layers],
    [`${architecture}.context_length`, "uint32", config.max_position_embeddings],
    [`${architecture}.embedding_length`, "uint32", config.hidden_size],
    [`${architecture}.feed_forward_length`, "uint32", config.intermediate_size],
    [`${architecture}.attention.head_count`, "uint32", config.num_attention_heads],
    [`${architecture}.attention.head_count_kv`, "uint32", config.num_key_value_heads],
    [`${architecture}.attention.layer_norm_rms_epsilon`, "float32", config.rms_norm_eps],
    [`${architecture}.rope.freq_base`, "float32", config.rope_theta],
    [`${architecture}.rope.dimension_count`, "uint32", config.hidden_size / config.num_attention_heads],
    [`${architecture}.vocab_size`, "uint32", config.vocab_size],
  ];
}

function tokenizerFields({ model, added_tokens }, config) {
  const tokens = [];
  for (const [text, id] of Object.entries(model.vocab)) tokens[id] = text;
  const types = tokens.map(() => NORMAL_TOKEN);
  for (const { id, content, special } of added_tokens) {
    tokens[id] = content;
    types[id] = special ? CONTROL_TOKEN : ADDED_TOKEN;
  }
  const merges = model.merges.map((merge) => (Array.isArray(merge) ? merge.join(" ") : merge));
  return [
    ["tokenizer.ggml.model", "string", "gpt2"],
    ["tokenizer.ggml.pre", "string", PRE_TOKENIZERS[config.model_type]],
    ["tokenizer.ggml.tokens", "string", tokens],
    ["tokenizer.ggml.token_type", "int32", types],
    ["tokenizer.ggml.merges", "string", merges],
    ["tokenizer.ggml.bos_token_id", "uint32", config.bos_token_id],
    ["tokenizer.ggml.eos_token_id", "uint32", config.eos_token_id],
    ["tokenizer.ggml.add_bos_token", "bool", false],
  ];
}

/** Only SmolLM3 comes with a template that can be mended. SmolLM2 is given a whole one when it is served. */
function templateFields(folder) {
  const own = path.join(folder, "chat_template.jinja");
  if (!fs.existsSync(own)) return [];
  const parts = [new URL("smollm3-calls.jinja", import.meta.url), own];
  return [["tokenizer.chat_template", "string", parts.map((file) => fs.readFileSync(file, "utf8")).join("")]];
}
