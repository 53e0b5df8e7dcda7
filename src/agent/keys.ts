import type { Profile } from "../core/profiles";
import { HIDDEN_KEY, SHORTEST_SECRET } from "../core/util";

export interface Secrets {
  get(name: string): PromiseLike<string | undefined>;
  store(name: string, value: string): PromiseLike<void>;
  delete(name: string): PromiseLike<void>;
}

/** Hides keys in text. Everything that is stored or logged passes through one. */
export class Redactor {
  private readonly known = new Set<string>();

  constructor() {
    for (const name of ["MYAGENT_API_KEY", "OPENAI_API_KEY"]) this.add(process.env[name]);
  }

  add(text: string | undefined): void {
    const key = text?.trim() ?? "";
    // Events are redacted as JSON, where a quote or a backslash is spelt differently.
    if (key.length >= SHORTEST_SECRET) this.known.add(JSON.stringify(key).slice(1, -1)).add(key);
  }

  readonly redact = (text: string): string =>
    [...this.known].reduce((rest, key) => rest.replaceAll(key, HIDDEN_KEY), text);
}

/** MYAGENT_API_KEY is for the plain settings' server. `isElsewhere` is set for a profile on another. */
export function keyFromEnvironment(baseUrl: string, env: NodeJS.ProcessEnv, isElsewhere = false): string | undefined {
  const isOpenAi = URL.canParse(baseUrl) && new URL(baseUrl).origin === "https://api.openai.com";
  return ((!isElsewhere && env.MYAGENT_API_KEY) || (isOpenAi ? env.OPENAI_API_KEY : undefined))?.trim() || undefined;
}

/** Stored API keys, each bound to its endpoint, so that changing the base URL never sends one to another server. */
export class Keys {
  private readonly redactor = new Redactor();
  readonly redact = this.redactor.redact;

  constructor(private readonly secrets: Secrets) {}

  /** A profile without a key of its own shares that of its endpoint. */
  async get(baseUrl: string, profile?: Omit<Profile, "values">): Promise<string | undefined> {
    const candidates = [
      await this.ownedBy(profile?.name ?? "", baseUrl),
      profile?.keyVariable && process.env[profile.keyVariable],
      await this.secrets.get(secretName(baseUrl)),
    ];
    const key =
      candidates.map((each) => each?.trim()).find(Boolean) ??
      keyFromEnvironment(baseUrl, process.env, profile?.isElsewhere);
    this.redactor.add(key);
    return key;
  }

  /** The key that is stored for this profile alone. */
  async ownedBy(profile: string, baseUrl: string): Promise<string | undefined> {
    return profile ? this.secrets.get(secretName(baseUrl, profile)) : undefined;
  }

  /** An empty key removes the stored one. */
  async set(baseUrl: string, key: string, profile = ""): Promise<void> {
    this.redactor.add(key);
    if (key.trim()) await this.secrets.store(secretName(baseUrl, profile), key.trim());
    else await this.secrets.delete(secretName(baseUrl, profile));
  }
}

function secretName(baseUrl: string, profile = ""): string {
  return profile ? `apiKey ${baseUrl} ${profile}` : `apiKey ${baseUrl}`;
}
