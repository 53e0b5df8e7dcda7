/** `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`, which Node does not read. In the editor, VS Code does. */
import { EnvHttpProxyAgent, request, setGlobalDispatcher } from "undici";
import { t } from "../core/l10n";
import type { Send } from "../model/transport";

/** A model on this machine is never sent through a proxy, which would see the code and could not reach it anyway. */
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]", "0.0.0.0"];

/** Sends `fetch` through the proxy, and returns the same way for the model's requests. Undefined without a proxy. */
export function useProxy(env: NodeJS.ProcessEnv): Send | undefined {
  const variable = (name: string): string => (env[name.toLowerCase()] || env[name] || "").trim();
  const proxyIn = (name: string): string => {
    const value = variable(name).replace(/^socks5h:/i, "socks5:");
    const url = !value || value.includes("://") ? value : `http://${value}`;
    // The value is not shown, since it may hold a password.
    if (url && !(URL.canParse(url) && /^(https?|socks5):/i.test(url)))
      throw new Error(t("{0} must be a proxy's address, such as http://proxy:8080.", name));
    return url;
  };
  const bypassed = variable("NO_PROXY");
  if (bypassed === "*") return undefined;
  const [httpProxy, httpsProxy] = [proxyIn("HTTP_PROXY"), proxyIn("HTTPS_PROXY")];
  if (!httpProxy && !httpsProxy) return undefined;

  const noProxy = [bypassed, ...LOOPBACK].join(",");
  // Many proxies tunnel only to port 443, so a plain http request is handed over as it is.
  const dispatcher = new EnvHttpProxyAgent({ httpProxy, httpsProxy, noProxy, proxyTunnel: false });
  setGlobalDispatcher(dispatcher);
  // A local model may read for longer than the library's five minutes.
  return (url, options) => request(url, { ...options, dispatcher, headersTimeout: 0, bodyTimeout: 0 });
}
