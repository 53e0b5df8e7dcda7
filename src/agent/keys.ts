import { normaliseBaseUrl } from "../core/settings/base-url";
import type { Profile } from "../core/settings/profiles";
import type { Settings } from "../core/settings/settings";
import { HIDDEN_KEY, isRecord, SHORTEST_SECRET } from "../core/util";
import type { Host } from "./host";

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

  /** A key from a `variable` is hidden with that name however short it is, which also keeps it from commands. */
  readonly add = (text: string | undefined, variable?: string): void => {
    const key = text?.trim() ?? "";
    if (key && variable && key.length < SHORTEST_SECRET) this.known.add(`${variable}=${text}`);
    // Events are redacted as JSON, where a quote or a backslash is spelt differently.
    if (key.length >= SHORTEST_SECRET) this.known.add(JSON.stringify(key).slice(1, -1)).add(key);
  };

  readonly redact = (text: string): string =>
    [...this.known].reduce((rest, key) => rest.replaceAll(key, HIDDEN_KEY), text);
}

/** MYAGENT_API_KEY is for the plain settings' server. `isElsewhere` is set for a profile on another. */
export function keyFromEnvironment(baseUrl: string, env: NodeJS.ProcessEnv, isElsewhere = false): string | undefined {
  const isOpenAi = URL.canParse(baseUrl) && new URL(baseUrl).origin === "https://api.openai.com";
  return ((!isElsewhere && env.MYAGENT_API_KEY) || (isOpenAi ? env.OPENAI_API_KEY : undefined))?.trim() || undefined;
}

/** The headers that say who is calling and how, and hold no secret. */
const PLAIN_HEADER = /referer|title|agent|content-|accept|version|beta|origin|organization|project|model|provider/i;

/** Hides the keys of every profile, in use or not, and what any header holds. */
export async function hideOtherKeys(settings: Settings, host: Pick<Host, "hide" | "apiKey">): Promise<void> {
  const profiles = Object.entries(settings.profiles).flatMap(([name, own]) => (isRecord(own) ? { name, own } : []));
  for (const headers of [settings.requestHeaders, ...profiles.map(({ own }) => own.requestHeaders)])
    for (const [name, value] of Object.entries(isRecord(headers) ? headers : {}))
      if (!PLAIN_HEADER.test(name)) host.hide(String(value).replace(/^(Bearer|Basic|Token) +/i, ""));
  for (const { own } of profiles)
    if (typeof own.keyVariable === "string") host.hide(process.env[own.keyVariable], own.keyVariable);
  // A stored key may be in the environment too, under any name.
  const stored = (profiles.length ? [{ name: "", own: settings }, ...profiles] : []).map(async ({ name, own }) => {
    const baseUrl = normaliseBaseUrl(String(own.baseUrl ?? settings.baseUrl));
    host.hide(await host.apiKey(baseUrl, { name, values: {}, isElsewhere: true }));
  });
  await Promise.allSettled(stored);
}

/** Stored API keys, each bound to its endpoint, so that changing the base URL never sends one to another server. */
export class Keys {
  private readonly redactor = new Redactor();
  readonly redact = this.redactor.redact;
  readonly hide = this.redactor.add;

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
