// Chooses the model for `npm start`.
import { startModelServer } from "./model/launch.mjs";

const LOCAL_SERVERS = {
  Ollama: "http://127.0.0.1:11434/v1",
  "LM Studio": "http://127.0.0.1:1234/v1",
  "llama.cpp": "http://127.0.0.1:8080/v1",
  "llama.cpp on its newer port": "http://127.0.0.1:9931/v1",
};

// A server lists its models in no useful order, and some of them cannot chat.
const CANNOT_CHAT = /embed|rerank|whisper|tts|bge-|minilm/i;
const CALLS_TOOLS = /qwen|coder|devstral|gpt-oss|mistral|llama-?3\.[1-3]/i;

/**
 * Resolves to { source, baseUrl, model, apiKey? }: from a model file if one is given, else the environment, else a
 * local server that is running, else a server of our own, which ends when this process does. With `showProgress`, that
 * one prints how far it has read.
 */
export async function chooseEndpoint({
  modelFile,
  showProgress,
  env = process.env,
  localServers = LOCAL_SERVERS,
} = {}) {
  if (modelFile) return startModelServer({ modelFile, showProgress });
  if (env.MYAGENT_BASE_URL) return fromEnvironment(env);
  return (await findRunningServer(localServers, env.MYAGENT_MODEL)) ?? startModelServer({ showProgress });
}

async function fromEnvironment({ MYAGENT_BASE_URL: baseUrl, MYAGENT_MODEL, MYAGENT_API_KEY: apiKey }) {
  const model = MYAGENT_MODEL || pick(await listModels(baseUrl, { apiKey, timeout: 10_000 }));
  if (!model) throw new Error(`${baseUrl} (MYAGENT_BASE_URL) gave no list of models. Check it, or set MYAGENT_MODEL.`);
  return { source: "MYAGENT_BASE_URL", baseUrl, model, apiKey };
}

async function findRunningServer(servers, wanted) {
  for (const [source, baseUrl] of Object.entries(servers)) {
    const models = await listModels(baseUrl, { timeout: 1000 });
    const model = models.length > 0 && (wanted || pick(models));
    if (model) return { source, baseUrl, model };
  }
}

function pick(models) {
  const chatting = models.filter((id) => !CANNOT_CHAT.test(id));
  return chatting.find((id) => CALLS_TOOLS.test(id)) ?? chatting[0];
}

/** Empty if nothing answers there, or something that is not a model server. */
async function listModels(baseUrl, { apiKey, timeout }) {
  const headers = apiKey ? { authorization: `Bearer ${apiKey}` } : {};
  const url = `${baseUrl.replace(/\/+$/, "")}/models`;
  try {
    const response = await fetch(url, { headers, signal: AbortSignal.timeout(timeout) });
    return (await response.json()).data.map(({ id }) => id);
  } catch {
    return [];
  }
}
