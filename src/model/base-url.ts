import { t } from "../core/l10n";

/** Takes a base URL as people paste it. Throws if it cannot be one. */
export function normaliseBaseUrl(text: string): string {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Error(t("The base URL must start with http:// or https://, and “{0}” does not.", text));
  if (url.username || url.search)
    throw new Error(t("The base URL must not hold a key or a query. Use Set API Key for the key."));
  return url.origin + url.pathname.replace(/\/+$/, "").replace(/\/chat\/completions$/, "");
}

export function isSameServer(a: string, b: string): boolean {
  return URL.canParse(a) && URL.canParse(b) && normaliseBaseUrl(a) === normaliseBaseUrl(b);
}
