/** Fetches one page that the user has named, as text. */
import { convert } from "html-to-text";
import { t } from "../core/l10n";
import { certificateAdvice } from "../core/settings/certificates";
import { messageOf } from "../core/util";
import { decode } from "./files/encoding";
import { readAtMost } from "./files/streams";

const MAX_BYTES = 5 * 1024 * 1024;
const MAX_SECONDS = 15;
const MAX_REDIRECTS = 5;
/** Deeper markup would overflow the converter's stack. */
const MAX_DEPTH = 500;

export async function fetchPage(address: string, stop: AbortSignal, seconds = MAX_SECONDS): Promise<string> {
  const deadline = AbortSignal.timeout(seconds * 1000);
  try {
    const response = await follow(new URL(address), AbortSignal.any([stop, deadline]));
    const bytes = response.body ? await readAtMost(response.body, MAX_BYTES) : Buffer.alloc(0);
    if (!bytes) throw new Error(t("The page is larger than 5 MB."));
    return await textOf(bytes, response.headers.get("content-type") ?? "");
  } catch (error) {
    if (deadline.aborted) throw new Error(t("The page did not arrive within {0} s.", seconds));
    // "fetch failed" keeps its reason in `cause`.
    const cause = error instanceof Error && error.cause ? error.cause : error;
    const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
    throw new Error(certificateAdvice(reason) ?? reason);
  }
}

/** A redirect stays on the typed site. Otherwise a page could have MyAgent read an address inside the user's network. */
async function follow(typed: URL, signal: AbortSignal): Promise<Response> {
  if (typed.username || typed.password) throw new Error(t("It must not hold a password."));
  const siteOf = ({ host }: URL): string => host.replace(/^www\./, "");
  const headers = { "user-agent": "MyAgent", accept: "text/markdown, text/html, text/plain, */*;q=0.5" };
  let url = typed;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const response = await fetch(url, { headers, signal, redirect: "manual" });
    if (response.ok) return response;
    await response.body?.cancel();
    const location = response.status < 400 && response.headers.get("location");
    if (!location) throw new Error(t("The server answered with HTTP {0}.", response.status));
    const next = new URL(location, url);
    if (siteOf(next) !== siteOf(typed) || ![url.protocol, "https:"].includes(next.protocol))
      throw new Error(t("It leads to {0}. Name that address, if you want it.", next.href));
    url = next;
  }
  throw new Error(t("It redirects more than {0} times.", MAX_REDIRECTS));
}

async function textOf(bytes: Buffer, type: string): Promise<string> {
  const isText = !type || /^text\/|json|xml|javascript|yaml|toml/i.test(type);
  const decoded = isText ? await decode(bytes) : undefined;
  if (!decoded) throw new Error(t("It is not text, but {0}.", type || "application/octet-stream"));
  const text = /html/i.test(type) ? withoutMarkup(decoded.text) : decoded.text;
  if (!text.trim()) throw new Error(t("The page holds no text. It may need a browser to run its scripts."));
  return text;
}

/** Menus and the targets of links would cost more tokens than the page's own words. */
function withoutMarkup(html: string): string {
  const headings = ["h1", "h2", "h3", "h4", "h5", "h6"];
  return convert(html, {
    wordwrap: false,
    limits: { maxDepth: MAX_DEPTH },
    baseElements: { selectors: [/<main[\s>]/i.test(html) ? "main" : "body"] },
    selectors: [
      ...["nav", "img", "svg", "template"].map((selector) => ({ selector, format: "skip" })),
      ...headings.map((selector) => ({ selector, options: { uppercase: false } })),
      { selector: "a", options: { ignoreHref: true } },
      { selector: "tr", format: "block", options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      ...["td", "th"].map((selector) => ({ selector, format: "inlineSurround", options: { suffix: " | " } })),
    ],
  });
}
