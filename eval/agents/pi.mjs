import { writeFiles } from "../workspace.mjs";
import { openPeer } from "./peer.mjs";

/** pi as it comes, in print mode and offline. It has no turn limit, so the proxy supplies one. */
export function openPi({ task, folder, home, url, model, options }) {
  const models = [{ id: model, contextWindow: options.contextWindow }];
  const provider = { baseUrl: url, api: "openai-completions", apiKey: "unused", models };
  writeFiles(home, {
    ".pi/agent/models.json": JSON.stringify({ providers: { eval: provider } }),
    ".pi/agent/settings.json": JSON.stringify({ enableAnalytics: false }),
  });
  const env = { PATH: process.env.PATH, HOME: home, PI_OFFLINE: "1", PI_SKIP_VERSION_CHECK: "1" };
  return openPeer(options.pi, ["--provider", "eval", "--model", model, "-p", task.prompt], { cwd: folder, env });
}
