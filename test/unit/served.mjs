// A world whose model is the real adapter, talking to a scripted server.
import { onTestFinished } from "vitest";
import { Models } from "../../src/agent/models";
import { parseSettings } from "../../src/core/settings/settings";
import { startScriptedModel } from "../rig/scripted-model.mjs";
import { world } from "./world.mjs";

/** `chat()` starts a new chat. All chats share what is learnt of the server, and `ledger`. */
export async function served(values = {}) {
  const server = await startScriptedModel();
  onTestFinished(() => server.close());
  const state = new Map();
  const ledger = { requests: 0, usage: [] };
  const budget = {
    take: () => ++ledger.requests,
    giveBack: () => ledger.requests--,
    record: (usage) => ledger.usage.push(usage),
  };
  const host = {
    apiKey: async () => undefined,
    state: { get: (key) => state.get(key), update: state.set.bind(state) },
  };
  const models = new Models(host, { budget: () => budget });
  const settings = (more) => parseSettings({ baseUrl: server.url, model: "scripted", ...values, ...more });

  function chat(options = {}) {
    const w = world({ budget, ...options, settings: { model: settings().model, ...options.settings } });
    const { run } = w;
    w.run = async (...args) => {
      w.model = await models.connect(settings(options.settings));
      return run(...args);
    };
    w.notices = () =>
      w
        .ofType("notice")
        .map(({ text }) => text)
        .join("\n");
    return w;
  }
  const test = (more) => models.test(settings(more), new AbortController().signal);
  return { server, ledger, chat, test, last: () => server.requests.at(-1).body };
}
