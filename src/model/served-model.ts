import type { Model, Traits } from "../core/ports";
import { unique } from "../core/util";
import type { Endpoint } from "./endpoint";

/** What has been learnt of each origin. A window changes when a local server restarts, so only refusals are kept for good. */
export interface Memory {
  described: Map<string, Pick<Traits, "window" | "parameters">>;
  refused(origin: string): string[];
  setRefused(origin: string, fields: string[]): void;
}

interface Choice {
  model: string;
  contextWindow: number;
  dryRun: boolean;
  actions?: string;
}

/** The Model port for one model on one endpoint. */
export function servedModel(
  endpoint: Endpoint,
  { model, contextWindow, dryRun, actions }: Choice,
  memory: Memory,
): Model {
  const origin = `${endpoint.connection.baseUrl} ${model}`;
  // When the user changes one of these settings, the server is asked again.
  const key = `${origin} ${contextWindow} ${actions}`;
  let refused = memory.refused(origin);
  return {
    origin,
    async complete(body, onDelta, signal) {
      const answer = await endpoint.complete(body, onDelta, signal);
      // A server that was down, or refused the key, could not state its window either. The next task asks again.
      const wasUnavailable = "cure" in answer && (answer.remedy === "setUp" || answer.remedy === "setApiKey");
      if (wasUnavailable && !signal.aborted && !memory.described.get(key)?.window) memory.described.delete(key);
      return answer;
    },
    async traits(): Promise<Traits> {
      if (!memory.described.has(key) && !dryRun) {
        const wantsSize = actions === "auto" && !sizeInName(model);
        const found = !contextWindow || wantsSize ? await endpoint.describe(model, !contextWindow) : {};
        memory.described.set(key, { ...found, window: contextWindow || found.window });
      }
      const { window, parameters = sizeInName(model) } = memory.described.get(key) ?? {};
      return { window, parameters, refused };
    },
    learn(traits) {
      if (traits.window) memory.described.set(key, { ...memory.described.get(key), window: traits.window });
      if (!traits.refused) return;
      refused = unique([...refused, ...traits.refused]);
      memory.setRefused(origin, refused);
    },
  };
}

/** `qwen3:4b`, `SmolLM2-135M`, `gemma-3n-E4B`. A mixture such as `8x7b` or `30B-A3B` counts with all of its experts. */
export function sizeInName(model: string): number | undefined {
  const sizes = [...model.matchAll(/(?<![a-z\d.])e?(?:(\d+)x)?(\d+(?:\.\d+)?(?=b)|\d{3}(?=m))([bm])(?![a-z\d])/gi)].map(
    ([, experts = 1, count, unit]) => Number(experts) * Number(count) * (unit?.toLowerCase() === "b" ? 1e9 : 1e6),
  );
  return sizes.length ? Math.max(...sizes) : undefined;
}
