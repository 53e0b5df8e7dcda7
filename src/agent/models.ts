import { t } from "../core/l10n";
import type { Budget, Model } from "../core/ports/model";
import { normaliseBaseUrl } from "../core/settings/base-url";
import type { Profile } from "../core/settings/profiles";
import type { Settings } from "../core/settings/settings";
import type { MonthlyUsage } from "../core/views/usage";
import type { Endpoint } from "../model/endpoint";
import { type Memory, type Server, servedModel } from "../model/served-model";
import type { Ledger } from "../system/store/ledger";
import type { TestOutcome } from "./connection-test";
import type { Host } from "./host";

/** Stands where an endpoint has its base URL. */
export const EDITOR_ADDRESS = "vscode.lm";
const REFUSED = "refusedFields.v1";

/** Connects to the configured model, with what is remembered of it. */
export class Models {
  private readonly memory: Memory;

  constructor(
    private readonly host: Pick<Host, "apiKey" | "state" | "editorModels" | "send">,
    private readonly ledger: Ledger,
  ) {
    const all = (): Record<string, string[]> => (host.state.get(REFUSED) ?? {}) as Record<string, string[]>;
    this.memory = {
      described: new Map(),
      refused: (origin) => all()[origin] ?? [],
      setRefused: (origin, fields) => void host.state.update(REFUSED, { ...all(), [origin]: fields }),
    };
  }

  async connect(settings: Settings, profile?: Profile): Promise<Model> {
    return servedModel(await this.serverOf(settings, profile), settings, this.memory);
  }

  budget(settings: Settings): Budget {
    return this.ledger.budget(addressOf(settings), settings.monthlyRequestLimit);
  }

  /** Undefined while no valid endpoint is set. */
  usage({ baseUrl, api, monthlyRequestLimit: limit }: Settings): MonthlyUsage | undefined {
    try {
      return { ...this.ledger.totals(addressOf({ baseUrl, api, dryRun: false })), limit };
    } catch {
      return undefined;
    }
  }

  /** Forgets what was learnt, and tries the model out, even in a dry run. */
  async test(settings: Settings, signal: AbortSignal, profile?: Profile): Promise<TestOutcome> {
    const { testConnection } = await import("./connection-test");
    this.memory.described.clear();
    this.memory.setRefused(`${addressOf(settings)} ${settings.model}`, []);
    const model = await this.connect({ ...settings, dryRun: false }, profile);
    return testConnection({ model, settings, budget: this.budget(settings) }, signal);
  }

  async endpoint(settings: Settings, profile?: Profile): Promise<Endpoint> {
    const baseUrl = addressOf(settings);
    const { Endpoint } = await import("../model/endpoint");
    const apiKey = await this.host.apiKey(baseUrl, profile);
    const { requestHeaders: headers, timeout } = settings;
    return new Endpoint({ baseUrl, apiKey, headers, timeout, send: this.host.send });
  }

  private async serverOf(settings: Settings, profile?: Profile): Promise<Server> {
    if (settings.api !== "vscode") return this.endpoint(settings, profile);
    if (!this.host.editorModels) throw new Error(t("VS Code's language models can be used only inside VS Code."));
    return this.host.editorModels(settings.timeout);
  }
}

/** A dry run needs no server. */
function addressOf({ baseUrl, api, dryRun }: Pick<Settings, "baseUrl" | "api" | "dryRun">): string {
  if (api === "vscode") return EDITOR_ADDRESS;
  return dryRun && !baseUrl ? "http://localhost" : normaliseBaseUrl(baseUrl);
}
