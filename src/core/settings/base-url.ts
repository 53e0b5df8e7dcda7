import { t } from "../l10n";

/** Takes a base URL as people paste it. Throws if it cannot be one. */
export function normaliseBaseUrl(text: string): string {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    const problem = t("The base URL must start with http:// or https://, and “{0}” does not.", text);
    const host = /^[\w.-]+(:\d+)?(\/\S*)?$/.exec(text.trim());
    throw new Error(host ? `${problem} ${tryInstead(`${host[1] ? "http" : "https"}://${host[0]}`)}` : problem);
  }
  if (url.searchParams.has("api-version"))
    throw new Error(`${t("This Azure address needs no api-version.")} ${tryInstead(`${url.origin}/openai/v1`)}`);
  if (url.username || url.search)
    throw new Error(t("The base URL must not hold a key or a query. Use Set API Key for the key."));
  const route = /\/(chat\/completions|completions|responses|(?<=\/v1\/)models)$/;
  return url.origin + url.pathname.replace(/\/+$/, "").replace(route, "");
}

export function tryInstead(baseUrl: string): string {
  return t("Use this base URL: {0}", baseUrl);
}

/** Where else on the same server its API may be. */
export function neighboursOf(baseUrl: string): string[] {
  const { origin } = new URL(baseUrl);
  const urls = [`${baseUrl}/v1`, `${origin}/v1`, `${origin}/api/v1`, `${origin}/openai/v1`, `${origin}/v1beta/openai`];
  return [...new Set(urls)].filter((url) => url !== baseUrl);
}

export function isSameServer(a: string, b: string): boolean {
  try {
    return normaliseBaseUrl(a) === normaliseBaseUrl(b);
  } catch {
    return false;
  }
}
