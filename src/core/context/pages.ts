/** `@https://…`: a web page that goes with a message. No tool of the model fetches anything. */

import { t } from "../l10n";
import type { Attachment, UserMessage } from "../log/events";
import { messageOf, unique } from "../util";
import { cut, isAddress, mentionsInProse, type Sources } from "./attachments";

/** Gives a page as text, or throws with the reason. */
export type FetchPage = (url: string) => Promise<string>;

const MAX_PAGES = 5;
/** Of the window, for all of a message's pages. */
const PAGES_SHARE = 0.3;

export async function pagesNamedIn(
  { text, isUntyped }: UserMessage,
  fetchPage: FetchPage,
  sources: Pick<Sources, "limit" | "outputs" | "warn">,
): Promise<Attachment[]> {
  const named = mentionsInProse(text).filter(({ written }) => isAddress(written));
  const urls = unique(named.map(({ written, quoted }) => (quoted ? written : withoutSentence(written))));
  const share = PAGES_SHARE / Math.min(urls.length, MAX_PAGES);
  const pages = urls.map(async (url, index): Promise<Attachment[]> => {
    try {
      if (isUntyped) throw new Error(t("Only an address that you typed is fetched."));
      if (index >= MAX_PAGES) throw new Error(t("A message takes at most {0} pages.", MAX_PAGES));
      return [{ label: url, text: cut({ text: await fetchPage(url) }, share, sources) }];
    } catch (error) {
      sources.warn(t("@{0} was not attached: {1}", url, messageOf(error)));
      return [];
    }
  });
  return (await Promise.all(pages)).flat();
}

/**
 * An address may run into punctuation or, in Japanese, straight into the next word. Letters of another script that
 * begin a part of the address, as in Wikipedia's, belong to it.
 */
function withoutSentence(written: string): string {
  const url = written
    .replace(/[、。「」（），？！].*/, "")
    .replace(/(?<=[a-z\d])[\p{sc=Hiragana}][^/]*$/iu, "")
    .replace(/[.,;:!?'»]+$/, "");
  return url.includes("(") ? url : url.replace(/\)$/, "");
}
