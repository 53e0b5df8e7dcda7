import { REFUSED } from "../core/log/events";
import type { Model, Traits } from "../core/ports/model";
import type { Settings } from "../core/settings/settings";
import { unique } from "../core/util";
import type { Description } from "./describe";
import type { Wire } from "./wire";

/** Where models run: an endpoint, or the editor. */
export interface Server extends Pick<Model, "complete"> {
  readonly address: string;
  describe(model: string): Promise<Description>;
}

/** What has been learnt of each origin. A window changes when a local server restarts, so only refusals are kept for good. */
export interface Memory {
  described: Map<string, Description>;
  refused(origin: string): string[];
  setRefused(origin: string, fields: string[]): void;
}

type Choice = Pick<Settings, "model" | "contextWindow" | "dryRun" | "api" | "requestBody" | "reasoningEffort">;

/** The Model port for one model on one server, for the length of one task. */
export function servedModel(server: Server, choice: Choice, memory: Memory): Model {
  const { model, contextWindow, dryRun, api, requestBody, reasoningEffort } = choice;
  const origin = `${server.address} ${model}`;
  // When the user changes the setting, the server is asked again.
  const key = `${origin} ${contextWindow}`;
  const { described } = memory;
  const earlier = described.get(key);
  if (earlier?.isLoadedOnDemand || earlier?.mayChange) described.delete(key);
  let refused = memory.refused(origin);
  let hasAnswered = false;
  const wire: Wire = {
    api,
    fields: Object.keys(requestBody).length ? requestBody : undefined,
    effort: reasoningEffort || undefined,
  };
  return {
    origin,
    get wire(): Wire {
      return { ...wire, asksProgress: described.get(key)?.reportsProgress };
    },
    async complete(prompt, onDelta, signal) {
      const answer = await server.complete(prompt, onDelta, signal);
      const known = described.get(key);
      if ("cure" in answer) {
        // A server that was down, or refused the key, could not state its window either. The next task asks again.
        const wasUnavailable = answer.remedy === "setUp" || answer.remedy === "setApiKey";
        if (wasUnavailable && !signal.aborted && !known?.window) described.delete(key);
      } else if (!hasAnswered) {
        hasAnswered = true;
        if (known?.isProvisional) described.delete(key);
      }
      return answer;
    },
    async traits(): Promise<Traits> {
      if (!described.has(key) && !dryRun) {
        const found = await server.describe(model);
        // The setting corrects what a list claims, but cannot enlarge a model that is loaded.
        const loaded = found.isLoadedOnDemand && !found.isProvisional ? found.window : undefined;
        const window = contextWindow ? Math.min(contextWindow, loaded ?? contextWindow) : found.window;
        described.set(key, { ...found, window });
      }
      const { window, windowAdvice, parameters, continuesReplies, isLocal, isLoadedOnDemand } =
        described.get(key) ?? {};
      // The oldest VS Code that we support cannot pass images to a model.
      const all = api === "vscode" ? [...refused, REFUSED.images] : refused;
      return {
        window,
        windowAdvice,
        parameters: parameters ?? sizeInName(model),
        continuesReplies: api === "responses" ? undefined : continuesReplies,
        isLocal,
        cutsSilently: isLoadedOnDemand,
        refused: all,
      };
    },
    forgetWindow: () => void described.delete(key),
    learn(traits) {
      // Without a description, the server is about to be asked again.
      if (traits.window && described.has(key)) described.set(key, { ...described.get(key), window: traits.window });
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
