import { countTokens } from "gpt-tokenizer/encoding/o200k_base";

/**
 * The tokens that these exchanges cost. A server reports none for a reply that was ended early, by the agent or by the
 * time limit. Those are estimated, since leaving them out would favour an agent that hangs up. A refused request is free.
 */
export function tokensOf(exchanges) {
  const count = (text) => countTokens(text, { disallowedSpecial: new Set() });
  const served = exchanges.filter(({ status }) => !(status >= 400));
  const usages = served.map(
    ({ usage, request: { messages, tools }, reply }) =>
      usage ?? { prompt_tokens: count(JSON.stringify({ messages, tools })), completion_tokens: count(reply) },
  );
  const total = (field) => usages.reduce((sum, usage) => sum + (usage[field] ?? 0), 0);
  return {
    requestsWithoutUsage: served.filter(({ usage }) => !usage).length,
    tokensIn: total("prompt_tokens"),
    tokensOut: total("completion_tokens"),
  };
}
