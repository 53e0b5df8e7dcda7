import type * as vscode from "vscode";
import { HIDDEN_KEY, SHORTEST_SECRET } from "../core/util";

/** API keys, each bound to its endpoint, so that changing the base URL never sends one to another server. */
export class Keys {
  private readonly known = new Set<string>();

  constructor(private readonly secrets: vscode.SecretStorage) {
    for (const name of ["MYAGENT_API_KEY", "OPENAI_API_KEY"]) this.remember(process.env[name]);
  }

  async get(baseUrl: string): Promise<string | undefined> {
    const isOpenAi = new URL(baseUrl).origin === "https://api.openai.com";
    const key =
      (await this.secrets.get(`apiKey ${baseUrl}`)) ||
      process.env.MYAGENT_API_KEY ||
      (isOpenAi ? process.env.OPENAI_API_KEY : undefined);
    return this.remember(key);
  }

  /** An empty key removes the stored one. */
  async set(baseUrl: string, key: string): Promise<void> {
    if (this.remember(key)) await this.secrets.store(`apiKey ${baseUrl}`, key.trim());
    else await this.secrets.delete(`apiKey ${baseUrl}`);
  }

  /** Everything that is stored or logged passes through here. */
  readonly redact = (text: string): string =>
    [...this.known].reduce((rest, key) => rest.replaceAll(key, HIDDEN_KEY), text);

  private remember(text: string | undefined): string | undefined {
    const key = text?.trim() || undefined;
    // Events are redacted as JSON, where a quote or a backslash is spelt differently.
    if (key && key.length >= SHORTEST_SECRET) this.known.add(JSON.stringify(key).slice(1, -1)).add(key);
    return key;
  }
}
