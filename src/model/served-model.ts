import type { Model, Traits } from "../core/ports";
import { unique } from "../core/util";
import type { Endpoint } from "./endpoint";

/** What has been learnt of each origin. A window changes when a local server restarts, so only refusals are kept for good. */
export interface Memory {
  windows: Map<string, number | undefined>;
  refused(origin: string): string[];
  setRefused(origin: string, fields: string[]): void;
}

interface Choice {
  model: string;
  contextWindow: number;
  dryRun: boolean;
}

/** The Model port for one model on one endpoint. */
export function servedModel(endpoint: Endpoint, { model, contextWindow, dryRun }: Choice, memory: Memory): Model {
  const origin = `${endpoint.connection.baseUrl} ${model}`;
  // A changed setting is news about the server, so it starts afresh.
  const key = `${origin} ${contextWindow}`;
  let refused = memory.refused(origin);
  return {
    origin,
    async complete(body, onDelta, signal) {
      const answer = await endpoint.complete(body, onDelta, signal);
      // A server that was down, or refused the key, could not state its window either. The next task asks again.
      const wasShut = "cure" in answer && (answer.remedy === "setUp" || answer.remedy === "setApiKey");
      if (wasShut && !signal.aborted && !memory.windows.get(key)) memory.windows.delete(key);
      return answer;
    },
    async traits(): Promise<Traits> {
      if (!memory.windows.has(key) && !dryRun)
        memory.windows.set(key, contextWindow || (await endpoint.findWindow(model)));
      return { window: memory.windows.get(key), refused };
    },
    learn(traits) {
      if (traits.window) memory.windows.set(key, traits.window);
      if (!traits.refused) return;
      refused = unique([...refused, ...traits.refused]);
      memory.setRefused(origin, refused);
    },
  };
}
