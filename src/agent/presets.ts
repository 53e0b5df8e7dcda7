export interface Preset {
  label: string;
  baseUrl: string;
  /** As config.json names it. */
  provider: string;
  /** What a key looks like. Servers without one need none. */
  keyShape?: string;
  freeRequests?: number;
}

export const PRESETS: Preset[] = [
  {
    label: "Sakura AI Engine",
    provider: "sakura",
    baseUrl: "https://api.ai.sakura.ad.jp/v1",
    keyShape: "<UUID>:<secret>",
    freeRequests: 3000,
  },
  { label: "OpenAI", provider: "openai", baseUrl: "https://api.openai.com/v1", keyShape: "sk-…" },
  { label: "OpenRouter", provider: "openrouter", baseUrl: "https://openrouter.ai/api/v1", keyShape: "sk-or-…" },
  { label: "Ollama", provider: "ollama", baseUrl: "http://localhost:11434/v1" },
  { label: "LM Studio", provider: "lmstudio", baseUrl: "http://localhost:1234/v1" },
  { label: "llama.cpp", provider: "llamacpp", baseUrl: "http://localhost:8080/v1" },
  { label: "vLLM", provider: "vllm", baseUrl: "http://localhost:8000/v1" },
];

export const PROVIDER_URLS = Object.fromEntries(PRESETS.map(({ provider, baseUrl }) => [provider, baseUrl]));

/** Its default port has changed. */
const NEWER_LLAMA_CPP = { label: "llama.cpp", baseUrl: "http://localhost:9931/v1" };

/** The servers to look for on this machine. MYAGENT_LOCAL_SERVERS lists other base URLs, with commas between them. */
export function localServers(env: NodeJS.ProcessEnv): Pick<Preset, "label" | "baseUrl">[] {
  const listed = env.MYAGENT_LOCAL_SERVERS?.split(",").filter((url) => URL.canParse(url));
  return (
    listed?.map((url) => ({ label: new URL(url).host, baseUrl: url.trim() })) ?? [
      ...PRESETS.filter(({ keyShape }) => !keyShape),
      NEWER_LLAMA_CPP,
    ]
  );
}
