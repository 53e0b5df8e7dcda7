// The command line for a llama-server that the user has installed.
import { settingsFor } from "./settings.mjs";

// On a CPU, thinking would take minutes a turn.
const NO_THINKING = {
  LLAMA_CHAT_TEMPLATE_KWARGS: JSON.stringify({ enable_thinking: false }),
  LLAMA_ARG_REASONING: "off",
};

export function llamaServerCommand(program, { file, model, port }) {
  const { contextSize, maxTokens, threads, temperature, templateFile } = settingsFor(model);
  const args = ["--model", file, "--alias", model, "--host", "127.0.0.1", "--port", port];
  args.push("--jinja", "--parallel", 1, "--n-predict", maxTokens, "--ctx-size", contextSize);
  if (threads) args.push("--threads", threads);
  if (temperature) args.push("--temp", temperature);
  // llama-server cannot parse this template's calls. They arrive as text, from which MyAgent recovers them.
  if (templateFile) args.push("--chat-template-file", templateFile, "--skip-chat-parsing");
  return { name: "llama-server", program, args: args.map(String), env: NO_THINKING };
}
