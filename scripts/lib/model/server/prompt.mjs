// Turns a chat into the tokens of a prompt, with the model's own Jinja template.
import fs from "node:fs";

/** Marks where a prompt is cut before it is tokenized. Unicode sets this code point aside for a program's own use. */
const CUT = "\uFDD0";

/** The template in a GGUF's metadata, with what SmolLM3's needs in order to show tools and calls. */
export function mendTemplate({ general, tokenizer }) {
  const own = tokenizer.chat_template;
  if (!own) throw new Error("This model file has no chat template. Use an instruction-tuned model.");
  if (general.architecture !== "smollm3") return own;
  const calls = own.includes("tool_calls") ? "" : fs.readFileSync(new URL("../smollm3-calls.jinja", import.meta.url));
  // This Jinja library has no `string` filter for objects.
  return calls + own.replace(/\btool ?\| ?string\b/, "tool | tojson");
}

/** Returns a function from { messages, tools, opening } to tokens. The reply goes on from `opening`. */
export function promptTokenizer(model, template) {
  const { bos, bosString, eosString, shouldPrependBosToken } = model.tokens;
  const vocabulary = model.fileInfo.metadata.tokenizer.ggml.tokens;
  const controls = vocabulary.filter((text, token) => text.length > 1 && model.getTokenAttributes(token).control);

  // A file that quotes <|im_end|> must not end the turn. Cut in two, the marker is read as ordinary text.
  const defuse = (text) =>
    controls.reduce((rest, control) => rest.replaceAll(control, () => control[0] + CUT + control.slice(1)), text);

  return (chat) => {
    const { opening = "", ...defused } = JSON.parse(JSON.stringify(chat), (_, value) =>
      typeof value === "string" ? defuse(value) : value,
    );
    const text = template.render({
      ...defused,
      add_generation_prompt: true,
      // On a CPU, thinking would take minutes a turn.
      enable_thinking: false,
      bos_token: bosString ?? "",
      eos_token: eosString ?? "",
    });
    // Some tokenizers put a space before a text, which is right only at the very start.
    const tokens = (text + opening)
      .split(CUT)
      .flatMap((part, at) => model.tokenize(part, true, at ? "trimLeadingSpace" : undefined));
    return shouldPrependBosToken && tokens[0] !== bos ? [bos, ...tokens] : tokens;
  };
}
