import { sendRequest } from "../core/ask/send";
import type { Budget, Model } from "../core/ports";
import type { Settings } from "../core/settings";
import type { MonthlyUsage } from "../core/views/usage";
import { normaliseBaseUrl } from "../model/base-url";
import { type Memory, servedModel } from "../model/served-model";
import type { Ledger } from "../system/store/ledger";
import type { Host } from "./host";

const REFUSED = "refusedFields.v1";

/** Connects to the configured model, with what is remembered of it. */
export class Models {
  private readonly memory: Memory;

  constructor(
    private readonly host: Pick<Host, "apiKey" | "state">,
    private readonly ledger: Ledger,
  ) {
    const all = (): Record<string, string[]> => (host.state.get(REFUSED) ?? {}) as Record<string, string[]>;
    this.memory = {
      described: new Map(),
      refused: (origin) => all()[origin] ?? [],
      setRefused: (origin, fields) => void host.state.update(REFUSED, { ...all(), [origin]: fields }),
    };
  }

  async connect(settings: Settings): Promise<Model> {
    const baseUrl = baseUrlOf(settings);
    const { Endpoint } = await import("../model/endpoint");
    const endpoint = new Endpoint({ baseUrl, apiKey: await this.host.apiKey(baseUrl), timeout: settings.timeout });
    return servedModel(endpoint, settings, this.memory);
  }

  budget(settings: Settings): Budget {
    return this.ledger.budget(baseUrlOf(settings), settings.monthlyRequestLimit);
  }

  /** Undefined while no valid endpoint is set. */
  usage(baseUrl: string, limit: number): MonthlyUsage | undefined {
    try {
      return { ...this.ledger.totals(normaliseBaseUrl(baseUrl)), limit };
    } catch {
      return undefined;
    }
  }

  /** Forgets what was learnt, and makes one small request. Returns what went wrong, if anything. */
  async test(settings: Settings, signal: AbortSignal): Promise<string | undefined> {
    const model = await this.connect(settings);
    this.memory.described.clear();
    this.memory.setRefused(model.origin, []);
    // The first token proves the connection, and a slow model need not be waited for.
    const answered = new AbortController();
    const body = {
      model: settings.model,
      messages: [{ role: "user" as const, content: "Reply with OK." }],
      stream: true as const,
    };
    const reply = await sendRequest({ model, settings, budget: this.budget(settings) }, body, {
      signal: AbortSignal.any([signal, answered.signal]),
      onDelta: (delta) => (delta.text || delta.reasoning) && answered.abort(),
    });
    return "cure" in reply && !answered.signal.aborted ? `${reply.message} ${reply.advice}` : undefined;
  }
}

/** A dry run needs no server. */
function baseUrlOf({ baseUrl, dryRun }: Settings): string {
  return dryRun && !baseUrl ? "http://localhost" : normaliseBaseUrl(baseUrl);
}
